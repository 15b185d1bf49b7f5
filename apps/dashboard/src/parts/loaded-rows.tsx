import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Loaded } from './loaded';
import { Rows } from './page';
import { Pager, type Paging } from './pager';

export interface ListProps<Item> {
  query: UseQueryResult<{ items: Item[]; total: number }, unknown>;
  /** Set if the query asks for one page of the list. */
  paging?: Paging;
}

interface Props<Item> extends ListProps<Item> {
  empty?: ReactNode;
  children: (item: Item) => ReactNode;
}

/** A row for each item of a list route, or `empty` if the list has nothing. */
export const LoadedRows = <Item,>({ query, paging, empty, children }: Props<Item>): ReactNode => (
  <Loaded query={query}>
    {({ items, total }) =>
      total ? (
        <>
          <Rows>{items.map((item) => children(item))}</Rows>
          {paging && <Pager {...paging} total={total} />}
        </>
      ) : (
        empty
      )
    }
  </Loaded>
);
