import { Button, Group, NumberInput, Select } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas, useQuery } from '../../api/client';
import { explainFault } from '../../api/explain';
import { t } from '../../language';
import { confirm } from '../../parts/dialogs';
import { useEditForm } from '../../parts/edit-form';
import { Form, required, SubmitButton } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { Section } from '../../parts/page';
import { SecretInput } from '../../parts/secret-input';
import { fullTime } from '../../parts/time';
import { Notice } from '../../parts/tone';
import { saySaved } from './general-section';

export function AlertsSection(): ReactNode {
  const alerts = useQuery('get', '/api/alerts');
  return (
    <Section
      title={t('Alerts')}
      manual="monitoring.md#alerts"
      hint={t(
        'A message when a node or a service has been down for a while, when it is back, and when a call needs your approval.',
      )}
    >
      <Loaded query={alerts}>
        {({ webhook, undelivered }) => (
          <>
            {undelivered && <Notice tone="bad">{explainUndelivered(undelivered)}</Notice>}
            <WebhookForm stored={webhook ?? NO_WEBHOOK} />
          </>
        )}
      </Loaded>
    </Section>
  );
}

export const explainUndelivered = ({ since, error }: { since: string; error: Schemas['Fault'] }): string =>
  t.sentences(t('No alert has been delivered since {time}.', { time: fullTime(since) }), explainFault(error));

const NO_WEBHOOK = {};

function WebhookForm({ stored }: { stored: Partial<Schemas['Webhook']> }): ReactNode {
  const { form, isUnsaved, put } = useEditForm({
    stored,
    toValues: (webhook): Schemas['Webhook'] => ({
      url: '',
      format: 'json',
      secret: '',
      afterSeconds: 120,
      ...webhook,
    }),
    validate: { url: required },
  });
  const formats = {
    json: 'JSON',
    feishu: t('Feishu'),
    dingtalk: t('DingTalk'),
    wecom: t('WeCom'),
    slack: 'Slack',
  };

  async function submit(values: Schemas['Webhook'], button: string): Promise<unknown> {
    if (button !== 'test')
      return put(async (body) => (await dataOf(api.PUT('/api/alerts', { body }))).webhook ?? NO_WEBHOOK).then(
        saySaved,
      );
    await api.POST('/api/alerts/test', { body: values });
    return notifications.show({ message: t('The test message was accepted.') });
  }

  const turnOff = (): void =>
    confirm(t('Turn alerts off?'), t('The webhook URL and its secret are forgotten.'), t('Turn off'), () =>
      api.DELETE('/api/alerts'),
    );

  const actions = (
    <>
      <SubmitButton name="test">{t('Send a test')}</SubmitButton>
      {stored.url && (
        <Button variant="default" onClick={turnOff}>
          {t('Turn off')}
        </Button>
      )}
    </>
  );
  return (
    <Form form={form} onSubmit={submit} actions={actions} isUnsaved={isUnsaved}>
      <SecretInput label={t('Webhook URL')} stored={stored.url} {...form.getInputProps('url')} />
      <Group grow align="flex-end">
        <Select
          label={t('Format')}
          data={Object.entries(formats).map(([value, label]) => ({ value, label }))}
          {...form.getInputProps('format')}
        />
        <NumberInput
          label={t('After how many seconds')}
          min={1}
          allowDecimal={false}
          {...form.getInputProps('afterSeconds')}
        />
      </Group>
      {['feishu', 'dingtalk'].includes(form.values.format ?? '') && (
        <SecretInput
          label={t('Signing secret')}
          description={t('If the bot asks for a keyword instead, use "Switchboard".')}
          stored={stored.secret}
          {...form.getInputProps('secret')}
        />
      )}
    </Form>
  );
}
