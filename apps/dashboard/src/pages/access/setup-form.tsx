import { PasswordInput, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { api } from '../../api/client';
import { language, t } from '../../language';
import { Form, longEnough, required } from '../../parts/form';
import { Page } from '../../parts/page';

/** Takes the code alone, or the whole link that holds it. */
const codeIn = (text: string): string => /code=(\w+)/.exec(text)?.[1] ?? text;

export function SetupForm(): ReactNode {
  const linkedCode = codeIn(location.hash.slice(1));
  const form = useForm({
    initialValues: { code: linkedCode, password: '' },
    validate: { code: required, password: longEnough },
  });

  const setUp = ({ code, password }: typeof form.values): Promise<unknown> =>
    api.POST('/api/auth/setup', { body: { code: codeIn(code), password, language: language() } });

  return (
    <Page
      title={t('Welcome', '欢迎')}
      hint={t('Choose the password that protects this gateway.', '请设置保护这个网关的密码。')}
    >
      <Form form={form} submit={t('Set the password', '设置密码')} onSubmit={setUp}>
        <TextInput
          label={t('Set-up code', '设置码')}
          description={t(
            'Switchboard prints it at every start. For a container, look in its log.',
            'Switchboard 每次启动都会打印设置码。使用容器时请查看容器日志。',
          )}
          autoComplete="off"
          autoFocus={!linkedCode}
          {...form.getInputProps('code')}
        />
        <PasswordInput
          label={t('Password', '密码')}
          description={t('At least 8 characters.', '至少 8 个字符。')}
          autoComplete="new-password"
          autoFocus={Boolean(linkedCode)}
          {...form.getInputProps('password')}
        />
      </Form>
    </Page>
  );
}
