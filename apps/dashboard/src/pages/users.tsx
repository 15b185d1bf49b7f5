import { Button } from '@mantine/core';
import { UserPlus, Users } from 'lucide-react';
import type { ReactNode } from 'react';
import { useUser } from '../api/user';
import { NewUser } from '../features/users/user-form';
import { aboutUsers, UserList } from '../features/users/user-list';
import { t } from '../language';
import { openDialog } from '../parts/dialogs';
import { type MenuLink, Page } from '../parts/page';

export function useMenuLink(): MenuLink {
  const { isAdmin, hasSeveralUsers } = useUser();
  return { icon: Users, label: t('Users'), isHidden: !isAdmin || !hasSeveralUsers };
}

export default function UsersPage(): ReactNode {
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
      <UserList />
    </Page>
  );
}
