import { PasswordInput } from '@mantine/core';
import { matchesField, useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { api, dataOf } from '../../api/client';
import { t } from '../../language';
import { Form, required } from '../../parts/form';

/** A browser may still be reading the file when the click returns. */
const KEEP_FILE_MS = 60_000;

export function DownloadForm({ onDone }: { onDone: () => void }): ReactNode {
  const form = useForm({
    initialValues: { passphrase: '', again: '' },
    validate: { passphrase: required, again: matchesField('passphrase', t('The two passphrases differ.')) },
  });

  async function download({ passphrase }: typeof form.values): Promise<void> {
    const file = await dataOf(api.POST('/api/backup', { body: { passphrase }, parseAs: 'blob' }));
    const link = document.createElement('a');
    link.href = URL.createObjectURL(file);
    link.download = `switchboard-${new Date().toLocaleDateString('sv')}.json`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), KEEP_FILE_MS);
    onDone();
  }

  return (
    <Form form={form} submit={t('Download')} onSubmit={download}>
      <PasswordInput
        label={t('Passphrase')}
        description={t('Without it, nobody can open the backup. Not even you.')}
        autoComplete="new-password"
        data-autofocus
        {...form.getInputProps('passphrase')}
      />
      <PasswordInput
        label={t('The same again')}
        autoComplete="new-password"
        {...form.getInputProps('again')}
      />
    </Form>
  );
}
