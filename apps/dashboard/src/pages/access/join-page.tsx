import { Divider, PasswordInput, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useLocation, useNavigate } from 'react-router';
import { api, dataOf, refreshed, useQuery as useApiQuery } from '../../api/client';
import { language, t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { Form, longEnough } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { Page } from '../../parts/page';
import { goToProvider } from './identity';

/** Where an invitation leads, and a link that resets a password. */
export function JoinPage(): ReactNode {
  const code = /code=(\w+)/.exec(useLocation().hash)?.[1] ?? '';
  const navigate = useNavigate();
  const invitee = useQuery({
    // With no route in its key, it is not asked again once the link is used.
    queryKey: ['invitee', '', code],
    queryFn: () => dataOf(api.POST('/api/auth/invitation', { body: { code } })),
  });
  const provider = useApiQuery('get', '/api/auth').data?.identityProvider;
  const form = useForm({ initialValues: { password: '' }, validate: { password: longEnough } });

  async function join({ password }: typeof form.values): Promise<void> {
    await api.POST('/api/auth/join', { body: { code, password, language: language() } });
    await refreshed();
    await navigate('/', { replace: true });
  }

  return (
    <Page
      title={
        provider && invitee.data?.isNew
          ? t('Join Switchboard', '加入 Switchboard')
          : t('Choose your password', '设置你的密码')
      }
    >
      <Loaded query={invitee}>
        {({ name, isNew }) => (
          <>
            {provider && isNew && (
              <>
                <ActionButton
                  variant="default"
                  action={() =>
                    goToProvider(api.POST('/api/auth/oidc/join', { body: { code, language: language() } }))
                  }
                >
                  {t(`Join with ${provider}`, `使用 ${provider} 加入`)}
                </ActionButton>
                <Divider label={t('or with a password', '或使用密码')} />
              </>
            )}
            <Form form={form} submit={t('Set the password', '设置密码')} onSubmit={join}>
              <TextInput
                label={t('You log in as', '你的登录名')}
                autoComplete="username"
                value={name}
                readOnly
              />
              <PasswordInput
                label={t('Password', '密码')}
                description={t('At least 8 characters.', '至少 8 个字符。')}
                autoComplete="new-password"
                autoFocus
                {...form.getInputProps('password')}
              />
            </Form>
          </>
        )}
      </Loaded>
    </Page>
  );
}
