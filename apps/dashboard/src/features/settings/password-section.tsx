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
    notifications.show({ message: t('The password is changed.') });
  }

  return (
    <Section title={t('Password')} hint={t('Changing it logs you out of every other browser.')}>
      <Form form={form} submit={t('Change the password')} onSubmit={change}>
        <PasswordInput
          label={t('Current password')}
          autoComplete="current-password"
          {...form.getInputProps('currentPassword')}
        />
        <PasswordInput
          label={t('New password')}
          autoComplete="new-password"
          {...form.getInputProps('password')}
        />
      </Form>
    </Section>
  );
}
