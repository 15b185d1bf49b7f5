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
      t(`Unlink ${provider}?`, `解除与 ${provider} 的关联？`),
      t('You then log in with your password alone.', '之后你只能用密码登录。'),
      t('Unlink', '解除关联'),
      () => api.DELETE('/api/auth/oidc/link'),
    );
  return (
    <Section
      title={t(`Log in with ${provider}`, `使用 ${provider} 登录`)}
      manual="logins.md"
      hint={
        !user.hasIdentity &&
        t(
          "This links the account that this browser has there. If it is someone else's, log out there first.",
          '将关联这个浏览器在那边登录的账号。如果那是别人的账号，请先在那边退出。',
        )
      }
    >
      <Group justify="space-between">
        {user.hasIdentity ? (
          <Chip tone="good">{t('Linked', '已关联')}</Chip>
        ) : (
          <ActionButton variant="default" action={() => goToProvider(api.POST('/api/auth/oidc/link'))}>
            {t('Link my account', '关联我的账号')}
          </ActionButton>
        )}
        {user.hasIdentity && user.hasPassword && (
          <Button variant="default" onClick={unlink}>
            {t('Unlink', '解除关联')}
          </Button>
        )}
      </Group>
    </Section>
  );
}
