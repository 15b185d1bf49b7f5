import { Button, Group, NumberInput, Select } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas, useQuery } from '../../api/client';
import { explainFault } from '../../api/explain';
import { t } from '../../language';
import { confirm } from '../../parts/dialogs';
import { useEditForm } from '../../parts/edit-form';
import { Form, required } from '../../parts/form';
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
      title={t('Alerts', '告警')}
      manual="monitoring.md#alerts"
      hint={t(
        'A message when a node or a service has been down for a while, when it is back, and when a call needs your approval.',
        '节点或服务故障一段时间后，恢复时，以及有调用等待你审批时，发送一条消息。',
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
  t(`No alert has been delivered since ${fullTime(since)}. `, `自 ${fullTime(since)} 起告警未能送达。`) +
  explainFault(error);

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
    toBody: (values) => values,
    validate: { url: required },
  });
  const formats = {
    json: 'JSON',
    feishu: t('Feishu', '飞书'),
    dingtalk: t('DingTalk', '钉钉'),
    wecom: t('WeCom', '企业微信'),
    slack: 'Slack',
  };

  async function submit(values: Schemas['Webhook'], button: string): Promise<unknown> {
    if (button !== 'test')
      return put(async (body) => (await dataOf(api.PUT('/api/alerts', { body }))).webhook ?? NO_WEBHOOK).then(
        saySaved,
      );
    await api.POST('/api/alerts/test', { body: values });
    return notifications.show({ message: t('The test message was accepted.', '测试消息已发出。') });
  }

  const turnOff = (): void =>
    confirm(
      t('Turn alerts off?', '关闭告警？'),
      t('The webhook URL and its secret are forgotten.', 'Webhook 网址和密钥将被删除。'),
      t('Turn off', '关闭告警'),
      () => api.DELETE('/api/alerts'),
    );

  const actions = (
    <>
      <Button type="submit" name="test" variant="default">
        {t('Send a test', '发送测试')}
      </Button>
      {stored.url && (
        <Button variant="default" onClick={turnOff}>
          {t('Turn off', '关闭告警')}
        </Button>
      )}
    </>
  );
  return (
    <Form form={form} submit={t('Save', '保存')} onSubmit={submit} actions={actions} isUnsaved={isUnsaved}>
      <SecretInput
        label={t('Webhook URL', 'Webhook 网址')}
        stored={stored.url}
        {...form.getInputProps('url')}
      />
      <Group grow align="flex-end">
        <Select
          label={t('Format', '格式')}
          allowDeselect={false}
          data={Object.entries(formats).map(([value, label]) => ({ value, label }))}
          {...form.getInputProps('format')}
        />
        <NumberInput
          label={t('After how many seconds', '故障多少秒后')}
          min={1}
          hideControls
          allowDecimal={false}
          {...form.getInputProps('afterSeconds')}
        />
      </Group>
      {['feishu', 'dingtalk'].includes(form.values.format ?? '') && (
        <SecretInput
          label={t('Signing secret', '签名密钥')}
          description={t(
            'If the bot asks for a keyword instead, use "Switchboard".',
            '如果机器人使用关键词校验，请填写关键词“Switchboard”。',
          )}
          stored={stored.secret}
          {...form.getInputProps('secret')}
        />
      )}
    </Form>
  );
}
