import { PasswordInput, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { api, type Schemas } from '../../api/client';
import { language, t } from '../../language';
import { Form, longEnough, required } from '../../parts/form';
import { Page } from '../../parts/page';
import { BROWSER_TIME_ZONE } from '../../parts/time-zone-select';

/** Takes the code alone, or the link or the log's line that holds it. */
const codeIn = (text: string): string => /code=(\w+)/.exec(text)?.[1] ?? text;

function whereIsCode(installed: Schemas['AccessState']['package']): string {
  switch (installed) {
    case 'windows':
      return t('It is in the black window named Switchboard, which you can find on the taskbar.');
    case 'image':
      return t(
        'It is in the container\'s log: open the container in your NAS\'s container app and choose Log, or run "docker logs" with its name.',
      );
    case 'home-assistant':
      return t('In Home Assistant, open Settings, Apps (or Add-ons), Switchboard, and then the Log tab.');
    case 'systemd':
      return t('Run "journalctl -u switchboard" on the computer that runs Switchboard.');
    case null:
      return t('It is in the terminal where you started Switchboard.');
  }
}

export function SetupForm({ package: installed }: Schemas['AccessState']): ReactNode {
  const linkedCode = codeIn(location.hash.slice(1));
  const form = useForm({
    initialValues: { code: linkedCode, password: '' },
    validate: { code: required, password: longEnough },
  });

  const setUp = ({ code, password }: typeof form.values): Promise<unknown> =>
    api.POST('/api/auth/setup', {
      body: { code: codeIn(code), password, language: language(), timeZone: BROWSER_TIME_ZONE },
    });

  return (
    <Page title={t('Welcome')} hint={t('Choose the password that protects this gateway.')}>
      <Form form={form} submit={t('Set the password')} onSubmit={setUp}>
        <TextInput
          label={t('Set-up code')}
          description={t.sentences(
            whereIsCode(installed),
            t('Paste the line that holds "code=". Each start prints a new one.'),
          )}
          autoComplete="off"
          autoFocus={!linkedCode}
          {...form.getInputProps('code')}
        />
        <PasswordInput
          label={t('Password')}
          description={t('At least 8 characters.')}
          autoComplete="new-password"
          autoFocus={Boolean(linkedCode)}
          {...form.getInputProps('password')}
        />
      </Form>
    </Page>
  );
}
