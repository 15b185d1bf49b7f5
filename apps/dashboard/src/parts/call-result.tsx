import { Image, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { t } from '../language';
import { Json } from './json';

/** A tool's result. Its text is never read as markup. */
export const CallResult = ({ result }: { result: Schemas['CallResult'] }): ReactNode => (
  <Stack gap="xs">
    {result.content.map((item, index) => {
      const source = `data:${String(item.mimeType)};base64,${String(item.data)}`;
      if (item.type === 'image')
        return (
          <Image
            key={index}
            src={source}
            alt={t('An image from the tool')}
            maw={320}
            w="auto"
            style={{ alignSelf: 'start' }}
          />
        );
      if (item.type === 'audio') return <audio key={index} src={source} controls />;
      return <Json key={index} value={item.type === 'text' ? item.text : item} />;
    })}
    {result.structuredContent !== undefined && <Json value={result.structuredContent} />}
  </Stack>
);
