import { Card } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Loaded } from './loaded';
import { Rows } from './page';
import { Pager } from './pager';

export interface Paged<Item> {
  query: UseQueryResult<{ items: Item[]; total: number }, unknown>;
  page: number;
  onPage: (page: number) => void;
}

/** One page of a list that the gateway pages, or `empty` if the list has nothing. */
export const PagedRows = <Item,>({
  query,
  page,
  onPage,
  empty,
  children,
}: Paged<Item> & { empty: ReactNode; children: (item: Item) => ReactNode }): ReactNode => (
  <Loaded query={query}>
    {({ items, total }) =>
      total ? (
        <>
          <Rows>{items.map((item) => children(item))}</Rows>
          <Pager page={page} total={total} onChange={onPage} />
        </>
      ) : (
        <Card>{empty}</Card>
      )
    }
  </Loaded>
);
