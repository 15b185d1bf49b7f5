import { Anchor } from '@mantine/core';
import type { ReactNode } from 'react';
import { language, t } from '../language';
import { translationOf } from './manual-files';

/** The URL of a page in `docs/`, such as `rules.md#approval`, or of the README. It is in Chinese where that is wanted and exists. */
export function manualUrl(page?: string): string {
  const [path = '', anchor] = page ? `docs/${page}`.split('#') : ['README.md'];
  return `/manual/${translationOf(path, language()) ?? path}${anchor ? `#${anchor}` : ''}`;
}

/** It opens another tab, so that a form keeps what was typed. */
export const ManualLink = ({ manual, children }: { manual: string; children?: ReactNode }): ReactNode => (
  <Anchor
    href={manualUrl(manual)}
    target="_blank"
    inherit
    underline="always"
    style={{ whiteSpace: 'nowrap' }}
  >
    {children ?? t('Learn more')}
  </Anchor>
);
