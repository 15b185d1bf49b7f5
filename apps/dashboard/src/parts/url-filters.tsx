// Filters that live in the URL. A change to one leads back to the first page.
import { TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { t } from '../language';
import { useUrlState } from './page';
import { SearchField } from './search-field';

/** Gives the props of a select. */
export function useChoice(): (key: string, label: string) => object {
  const [url, setUrl] = useUrlState();
  return (key, label) => ({
    flex: '1 1 8rem',
    'aria-label': label,
    placeholder: label,
    value: url[key] ?? null,
    clearable: true,
    onChange: (chosen: string | null) => setUrl({ [key]: chosen, page: null }),
  });
}

export function UrlSearchField({ hint }: { hint?: string }): ReactNode {
  const [url, setUrl] = useUrlState();
  return <SearchField value={url.q ?? ''} hint={hint} onSearch={(q) => setUrl({ q, page: null })} />;
}

/** `from` and `to`, in the browser's time. */
export function TimeRange(): ReactNode {
  const [url, setUrl] = useUrlState();
  return Object.entries({ from: t('From'), to: t('To') }).map(([key, label]) => (
    <TextInput
      key={key}
      flex="1 1 15rem"
      maw={{ sm: '18rem' }}
      type="datetime-local"
      aria-label={label}
      leftSection={label}
      leftSectionWidth={52}
      max="9998-12-31T23:59"
      value={url[key] ?? ''}
      onChange={({ target }) => setUrl({ [key]: target.value, page: null })}
    />
  ));
}

/** Gives undefined while the year is still being typed. */
function instantOf(local = '', plusMs = 0): string | undefined {
  const time = Date.parse(local) + plusMs;
  return time > 0 ? new Date(time).toISOString() : undefined;
}

/** The range as the API takes it. `to` includes the whole of its minute. */
export const rangeOf = ({
  from,
  to,
}: Record<string, string | undefined>): { from?: string; to?: string } => ({
  from: instantOf(from),
  to: instantOf(to, 60_000 - 1),
});
