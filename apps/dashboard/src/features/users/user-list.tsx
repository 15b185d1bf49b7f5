import { Group } from '@mantine/core';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { KEEP_PREVIOUS, useQuery } from '../../api/client';
import { t } from '../../language';
import { EmptyCard } from '../../parts/loaded';
import { LoadedRows } from '../../parts/loaded-rows';
import { useUrlState } from '../../parts/page';
import { useUrlPaging } from '../../parts/pager';
import { UrlSearchField } from '../../parts/url-filters';
import { UserRow } from './user-row';

export const aboutUsers = (): string =>
  t('Give family, customers or support staff a login of their own, without your password.');

export function UserList(): ReactNode {
  const [{ q = '' }] = useUrlState();
  const paging = useUrlPaging();
  const query = { q, ...paging.query };
  const users = useQuery('get', '/api/users', { params: { query } }, KEEP_PREVIOUS);
  return (
    <>
      <Group>
        <UrlSearchField />
      </Group>
      <LoadedRows
        query={users}
        paging={paging}
        empty={<EmptyCard icon={SearchX} text={t('No user matches.')} />}
      >
        {(user) => <UserRow key={user.id} user={user} />}
      </LoadedRows>
    </>
  );
}
