import { PasswordInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';
import { api } from '../../api/client';
import { t } from '../../language';
import { Form, longEnough, required } from '../../parts/form';
import { Section } from '../../parts/page';

export function PasswordSection(): ReactNode {
  const form = useForm({
    initialValues: { currentPassword: '', password: '' },
    validate: { currentPassword: required, password: longEnough },
  });

  async function change(body: typeof form.values): Promise<void> {
    await api.PUT('/api/auth/password', { body });
    form.reset();
    notifications.show({ message: t('The password is changed.', '密码已修改。') });
  }

  return (
    <Section
      title={t('Password', '密码')}
      hint={t('Changing it logs you out of every other browser.', '修改后，你在其他浏览器中都会退出登录。')}
    >
      <Form form={form} submit={t('Change the password', '修改密码')} onSubmit={change}>
        <PasswordInput
          label={t('Current password', '当前密码')}
          autoComplete="current-password"
          {...form.getInputProps('currentPassword')}
        />
        <PasswordInput
          label={t('New password', '新密码')}
          autoComplete="new-password"
          {...form.getInputProps('password')}
        />
      </Form>
    </Section>
  );
}
