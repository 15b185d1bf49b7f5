import { Button, Divider, PasswordInput, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useEffect } from 'react';
import { api, type Schemas } from '../../api/client';
import { report } from '../../api/explain';
import { language, t } from '../../language';
import { Form, required } from '../../parts/form';
import { ManualLink } from '../../parts/manual-link';
import { Page } from '../../parts/page';

const logIn = (body: { name?: string; password: string }): Promise<unknown> =>
  api.POST('/api/auth/login', { body });

export function LoginForm({ isDemo, hasSeveralUsers, identityProvider }: Schemas['AccessState']): ReactNode {
  const form = useForm({ initialValues: { name: '', password: '' }, validate: { password: required } });

  useEffect(() => {
    const password = new URLSearchParams(location.hash.slice(1)).get('demo');
    if (isDemo && password) report(logIn({ password }));
  }, [isDemo]);

  return (
    <Page title={t('Log in')}>
      {identityProvider && (
        <>
          <Button
            component="a"
            variant="default"
            href={`/api/auth/oidc?${new URLSearchParams({ next: location.pathname + location.search, language: language() })}`}
          >
            {t('Log in with {identityProvider}', { identityProvider })}
          </Button>
          <Divider label={t('or with a password')} />
        </>
      )}
      <Form form={form} submit={t('Log in')} onSubmit={logIn}>
        {hasSeveralUsers && (
          <TextInput
            label={t('login::Name')}
            description={t('The first admin can leave this empty.')}
            autoComplete="username"
            autoCapitalize="none"
            maxLength={100}
            autoFocus={!identityProvider}
            {...form.getInputProps('name')}
          />
        )}
        <PasswordInput
          label={t('Password')}
          autoComplete="current-password"
          autoFocus={!hasSeveralUsers && !identityProvider}
          {...form.getInputProps('password')}
        />
      </Form>
      <Text size="sm">
        <ManualLink manual="troubleshooting.md#wrong_password">{t('Forgot the password?')}</ManualLink>
      </Text>
    </Page>
  );
}
