import { Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { CopyButton } from './buttons';
import { Json } from './json';
import { Notice } from './tone';

/** A secret that cannot be asked for again. */
export const ShownOnce = ({ secret, children }: { secret: string; children: ReactNode }): ReactNode => (
  <Stack>
    <Notice tone="warn">{children}</Notice>
    <Json value={secret} />
    <Group justify="flex-end">
      <CopyButton text={secret} />
    </Group>
  </Stack>
);
