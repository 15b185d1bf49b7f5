import { Group } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { useQuery } from '../../api/client';
import { t } from '../../language';
import { Empty } from '../../parts/loaded';
import { useUrlState } from '../../parts/page';
import { PagedRows } from '../../parts/paged-rows';
import { pageQuery, useUrlPage } from '../../parts/pager';
import { SearchField } from '../../parts/search-field';
import { UserRow } from './user-row';

export const aboutUsers = (): string =>
  t('Give family, customers or support staff a login of their own, without your password.');

export function UserList(): ReactNode {
  const [{ q = '' }, setUrl] = useUrlState();
  const [page, setPage] = useUrlPage();
  const query = { q, ...pageQuery(page) };
  const users = useQuery('get', '/api/users', { params: { query } }, { placeholderData: keepPreviousData });
  return (
    <>
      <Group>
        <SearchField value={q} onSearch={(text) => setUrl({ q: text, page: null })} />
      </Group>
      <PagedRows
        query={users}
        page={page}
        onPage={setPage}
        empty={<Empty icon={SearchX} text={t('No user matches.')} />}
      >
        {(user) => <UserRow key={user.id} user={user} />}
      </PagedRows>
    </>
  );
}
