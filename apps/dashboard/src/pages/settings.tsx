import { Button, Stack } from '@mantine/core';
import { Settings, Users } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useQuery } from '../api/client';
import { useUser } from '../api/user';
import { BackupSection } from '../features/backup/backup-section';
import { AlertsSection } from '../features/settings/alerts-section';
import { ComputerSection } from '../features/settings/computer-section';
import { GeneralSection } from '../features/settings/general-section';
import { IdentitySection } from '../features/settings/identity-section';
import { KeysSection } from '../features/settings/keys-section';
import { LoginsSection } from '../features/settings/logins-section';
import { NetworkSection } from '../features/settings/network-section';
import { PasswordSection } from '../features/settings/password-section';
import { ProviderSection } from '../features/settings/provider-section';
import { aboutUsers } from '../features/users/user-list';
import { t } from '../language';
import { type MenuLink, Page, Section, useUrlState } from '../parts/page';
import { Notice } from '../parts/tone';

export const useMenuLink = (): MenuLink => ({ icon: Settings, label: t('Settings') });

export default function SettingsPage(): ReactNode {
  const { isAdmin, mayAct, hasSeveralUsers } = useUser();
  const { hasPassword, hasIdentity } = useQuery('get', '/api/auth').data?.user ?? {};
  const [{ linked }] = useUrlState();
  return (
    <Page title={t('Settings')}>
      <Stack maw={760}>
        {linked && hasIdentity && (
          <Notice tone="good">{t('You can now log in through the identity provider.')}</Notice>
        )}
        {mayAct && <GeneralSection />}
        {isAdmin && <NetworkSection />}
        {isAdmin && <ComputerSection />}
        {isAdmin && <ProviderSection />}
        {mayAct && <AlertsSection />}
        {mayAct && <KeysSection />}
        {isAdmin && <BackupSection />}
        {hasPassword && <PasswordSection />}
        <IdentitySection />
        <LoginsSection />
        {/* From the second user on, the menu leads there. */}
        {isAdmin && !hasSeveralUsers && (
          <Section title={t('Users')} manual="users.md" hint={aboutUsers()}>
            <Button
              component={Link}
              to="/users"
              variant="default"
              w="fit-content"
              leftSection={<Users size={16} />}
            >
              {t('Add users')}
            </Button>
          </Section>
        )}
      </Stack>
    </Page>
  );
}
