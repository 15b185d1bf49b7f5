import { Layers } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { useProfiles } from '../api/node-queries';
import { useUser } from '../api/user';
import { ProfileForm } from '../features/profiles/profile-form';
import { ProfileList } from '../features/profiles/profile-list';
import { t } from '../language';
import { AddButton } from '../parts/buttons';
import { openDialog } from '../parts/dialogs';
import { type MenuLink, Page } from '../parts/page';

export const useMenuLink = (): MenuLink => ({
  icon: Layers,
  label: t('Profiles'),
  isHidden: useProfiles().length === 0,
});

export default function ProfilesPage(): ReactNode {
  const { mayAct } = useUser();
  const navigate = useNavigate();
  const add = (): void =>
    openDialog(t('Make a profile'), (close) => (
      <ProfileForm
        onSaved={({ id }) => {
          close();
          void navigate(`/profiles/${id}`);
        }}
      />
    ));
  return (
    <Page
      title={t('Profiles')}
      manual="profiles.md"
      hint={t('A profile is a set of services, with their choices and rules, that many nodes follow.')}
      actions={mayAct && <AddButton onClick={add}>{t('Make a profile')}</AddButton>}
    >
      <ProfileList />
    </Page>
  );
}
