import { Pagination } from '@mantine/core';
import { type ReactNode, useEffect, useState } from 'react';
import { t } from '../language';
import { useUrlState } from './page';

export const PAGE_SIZE = 50;

export interface Paging {
  page: number;
  onChange: (page: number) => void;
  /** Asks a list route for this page. */
  query: { limit: number; offset: number };
  /** Takes this page from a list that is loaded whole. */
  slice: <Item>(items: Item[]) => Item[];
}

const pagingOf = (page: number, onChange: Paging['onChange']): Paging => ({
  page,
  onChange,
  query: { limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE },
  slice: (items) => items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE),
});

export const usePaging = (): Paging => pagingOf(...useState(1));

/** Keeps the number of the page in the URL. */
export function useUrlPaging(): Paging {
  const [url, setUrl] = useUrlState();
  return pagingOf(Number(url.page) || 1, (page) => setUrl({ page: `${page}` }));
}

export function Pager({ page, total, onChange }: Paging & { total: number }): ReactNode {
  const pages = Math.max(1, Math.ceil(total / PAGE_SIZE));
  // If the list has shrunk, go to its last page.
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
