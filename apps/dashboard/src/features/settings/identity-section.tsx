import { Button, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, useQuery } from '../../api/client';
import { t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { confirm } from '../../parts/dialogs';
import { Section } from '../../parts/page';
import { Chip } from '../../parts/tone';
import { goToProvider } from '../access/identity';

export function IdentitySection(): ReactNode {
  const { identityProvider: provider, user } = useQuery('get', '/api/auth').data ?? {};
  if (!provider || !user) return null;
  const unlink = (): void =>
    confirm(
      t('Unlink {provider}?', { provider }),
      t('You then log in with your password alone.'),
      t('Unlink'),
      () => api.DELETE('/api/auth/oidc/link'),
    );
  return (
    <Section
      title={t('Log in with {provider}', { provider })}
      manual="logins.md"
      hint={
        !user.hasIdentity &&
        t("This links the account that this browser has there. If it is someone else's, log out there first.")
      }
    >
      <Group justify="space-between">
        {user.hasIdentity ? (
          <Chip tone="good">{t('Linked')}</Chip>
        ) : (
          <ActionButton variant="default" action={() => goToProvider(api.POST('/api/auth/oidc/link'))}>
            {t('Link my account')}
          </ActionButton>
        )}
        {user.hasIdentity && user.hasPassword && (
          <Button variant="default" onClick={unlink}>
            {t('Unlink')}
          </Button>
        )}
      </Group>
    </Section>
  );
}
