import { Button, Group } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import { SearchX, UserPlus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useQuery } from '../../api/client';
import { t } from '../../language';
import { openDialog } from '../../parts/dialogs';
import { Empty } from '../../parts/loaded';
import { Page, useUrlState } from '../../parts/page';
import { PagedRows } from '../../parts/paged-rows';
import { PAGE_SIZE } from '../../parts/pager';
import { SearchField } from '../../parts/search-field';
import { NewUser } from './user-form';
import { UserRow } from './user-row';

export const aboutUsers = (): string =>
  t('Give family, customers or support staff a login of their own, without your password.');

export function UsersPage(): ReactNode {
  const [{ q = '', ...url }, setUrl] = useUrlState();
  const page = Number(url.page) || 1;
  const query = { q, limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE };
  const users = useQuery('get', '/api/users', { params: { query } }, { placeholderData: keepPreviousData });
  const title = t('Invite someone');
  return (
    <Page
      title={t('Users')}
      manual="users.md"
      hint={aboutUsers()}
      actions={
        <Button leftSection={<UserPlus size={16} />} onClick={() => openDialog(title, () => <NewUser />)}>
          {title}
        </Button>
      }
    >
      <Group>
        <SearchField value={q} onSearch={(text) => setUrl({ q: text, page: null })} />
      </Group>
      <PagedRows
        query={users}
        page={page}
        onPage={(next) => setUrl({ page: `${next}` })}
        empty={<Empty icon={SearchX} text={t('No user matches.')} />}
      >
        {(user) => <UserRow key={user.id} user={user} />}
      </PagedRows>
    </Page>
  );
}
