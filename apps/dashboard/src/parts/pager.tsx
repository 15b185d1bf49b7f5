import { Pagination } from '@mantine/core';
import { type ReactNode, useEffect } from 'react';
import { t } from '../language';
import { useUrlState } from './page';

export const PAGE_SIZE = 50;

export const pageOf = <Item,>(items: Item[], page: number): Item[] =>
  items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);

/** The query that asks a list route for one page. */
export const pageQuery = (page: number): { limit: number; offset: number } => ({
  limit: PAGE_SIZE,
  offset: (page - 1) * PAGE_SIZE,
});

/** The number of the page that a list shows, kept in the URL. */
export function useUrlPage(): [number, (page: number) => void] {
  const [url, setUrl] = useUrlState();
  return [Number(url.page) || 1, (page) => setUrl({ page: `${page}` })];
}

export function Pager({
  page,
  total,
  onChange,
}: {
  page: number;
  total: number;
  onChange: (page: number) => void;
}): ReactNode {
  const pages = Math.max(1, Math.ceil(total / PAGE_SIZE));
  // The list can shrink under the reader.
  useEffect(() => {
    if (page > pages) onChange(pages);
  }, [page, pages, onChange]);
  return (
    <Pagination
      mx="auto"
      size="sm"
      hideWithOnePage
      data-repeatable
      value={page}
      total={pages}
      onChange={onChange}
      getControlProps={(control) => ({
        'aria-label': control === 'next' ? t('Next page') : t('Previous page'),
      })}
    />
  );
}
