import { Button, Card, Group } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import { SearchX, UserPlus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useQuery } from '../../api/client';
import { t } from '../../language';
import { openDialog } from '../../parts/dialogs';
import { Empty, Loaded } from '../../parts/loaded';
import { Page, Rows, useUrlState } from '../../parts/page';
import { PAGE_SIZE, Pager } from '../../parts/pager';
import { SearchField } from '../../parts/search-field';
import { NewUser } from './user-form';
import { UserRow } from './user-row';

export const aboutUsers = (): string =>
  t(
    'Give family, customers or support staff a login of their own, without your password.',
    '让家人、客户或客服人员各用自己的账号登录，无需你的密码。',
  );

export function UsersPage(): ReactNode {
  const [{ q = '', ...url }, setUrl] = useUrlState();
  const page = Number(url.page) || 1;
  const query = { q, limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE };
  const users = useQuery('get', '/api/users', { params: { query } }, { placeholderData: keepPreviousData });
  const title = t('Invite someone', '邀请他人');
  return (
    <Page
      title={t('Users', '用户')}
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
      <Loaded query={users}>
        {({ items, total }) =>
          total ? (
            <>
              <Rows>
                {items.map((user) => (
                  <UserRow key={user.id} user={user} />
                ))}
              </Rows>
              <Pager page={page} total={total} onChange={(next) => setUrl({ page: `${next}` })} />
            </>
          ) : (
            <Card>
              <Empty icon={SearchX} text={t('No user matches.', '没有匹配的用户。')} />
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}
