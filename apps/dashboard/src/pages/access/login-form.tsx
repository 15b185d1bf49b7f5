import { PasswordInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useEffect } from 'react';
import { api } from '../../api/client';
import { report } from '../../api/explain';
import { t } from '../../language';
import { Form, required } from '../../parts/form';
import { Page } from '../../parts/page';

const logIn = (body: { password: string }): Promise<unknown> => api.POST('/api/auth/login', { body });

export function LoginForm({ isDemo }: { isDemo: boolean }): ReactNode {
  const form = useForm({ initialValues: { password: '' }, validate: { password: required } });

  useEffect(() => {
    const password = new URLSearchParams(location.hash.slice(1)).get('demo');
    if (isDemo && password) report(logIn({ password }));
  }, [isDemo]);

  return (
    <Page title={t('Log in', '登录')}>
      <Form form={form} submit={t('Log in', '登录')} onSubmit={logIn}>
        <PasswordInput
          label={t('Password', '密码')}
          autoComplete="current-password"
          autoFocus
          {...form.getInputProps('password')}
        />
      </Form>
    </Page>
  );
}
