import { Pagination } from '@mantine/core';
import { type ReactNode, useEffect } from 'react';
import { t } from '../language';

export const PAGE_SIZE = 50;

export const pageOf = <Item,>(items: Item[], page: number): Item[] =>
  items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);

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
