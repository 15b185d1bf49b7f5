import { FileInput, PasswordInput, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import { FileUp } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { describeLoss } from '../../../../../src/contracts/restore-report';
import { api, dataOf, type Schemas } from '../../api/client';
import { t } from '../../language';
import { Form } from '../../parts/form';
import { fullTime } from '../../parts/time';
import { Notice } from '../../parts/tone';

interface Upload {
  file: File | null;
  passphrase: string;
}

function send({ file, passphrase }: Upload, preview: boolean): Promise<Schemas['Restored']> {
  const form = new FormData();
  form.set('file', file ?? '');
  form.set('passphrase', passphrase);
  return dataOf(
    api.POST('/api/backup/restore', {
      params: { query: { preview: String(preview) } },
      body: { file: '' },
      bodySerializer: () => form,
    }),
  );
}

/** The first step shows what the file holds and what would be lost, and the second restores that same file. */
export function RestoreForm(): ReactNode {
  const [preview, setPreview] = useState<Schemas['Restored']>();
  const form = useForm<Upload>({
    initialValues: { file: null, passphrase: '' },
    validate: { file: (file) => (file ? null : t('This is required.')) },
    onValuesChange: () => setPreview(undefined),
  });

  async function submit(upload: Upload): Promise<void> {
    if (!preview) return setPreview(await send(upload, true));
    await send(upload, false);
    notifications.show({
      message: t('The backup is restored. Log in with the password that you had when it was made.'),
    });
  }

  return (
    <Form form={form} submit={preview ? t('Replace everything') : t('Open the backup')} onSubmit={submit}>
      <FileInput
        label={t('Backup file')}
        leftSection={<FileUp size={16} />}
        disabled={form.submitting}
        {...form.getInputProps('file')}
      />
      <PasswordInput
        label={t('Passphrase')}
        autoComplete="off"
        readOnly={form.submitting}
        {...form.getInputProps('passphrase')}
      />
      {preview && (
        <>
          <Text size="sm">
            {t(
              'It holds {nodes, plural, one {# node} other {# nodes}}, {services, plural, one {# service} other {# services}} and {users, plural, one {# user} other {# users}}.',
              { nodes: preview.counts.nodes, services: preview.counts.services, users: preview.counts.users },
            )}
          </Text>
          <Notice tone="warn">{describeLoss(preview.report, t, fullTime)}</Notice>
        </>
      )}
    </Form>
  );
}
