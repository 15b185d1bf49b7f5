import { Button, Group, NumberInput, Select, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';
import { api, type Schemas, useQuery } from '../../api/client';
import { report } from '../../api/explain';
import { t } from '../../language';
import { Form, required } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { Section } from '../../parts/page';
import { saySaved } from './general-section';

export function AlertsSection(): ReactNode {
  const alerts = useQuery('get', '/api/alerts');
  return (
    <Section
      title={t('Alerts', '告警')}
      hint={t(
        'A message when a node or a service has been down for a while, and when it is back.',
        '节点或服务故障一段时间后，以及恢复时，发送一条消息。',
      )}
    >
      <Loaded query={alerts}>
        {({ webhook }) => <WebhookForm key={`${Boolean(webhook)}`} stored={webhook} />}
      </Loaded>
    </Section>
  );
}

function WebhookForm({ stored }: { stored: Schemas['Webhook'] | null }): ReactNode {
  const form = useForm<Schemas['Webhook']>({
    initialValues: { url: '', format: 'json', secret: '', afterSeconds: 120, ...stored },
    validate: { url: required },
  });
  const formats = {
    json: 'JSON',
    feishu: t('Feishu', '飞书'),
    dingtalk: t('DingTalk', '钉钉'),
    wecom: t('WeCom', '企业微信'),
    slack: 'Slack',
  };

  async function submit(body: Schemas['Webhook'], button: string): Promise<unknown> {
    if (button !== 'test') return api.PUT('/api/alerts', { body }).then(saySaved);
    await api.POST('/api/alerts/test', { body });
    return notifications.show({ message: t('The test message was accepted.', '测试消息已发出。') });
  }

  const actions = (
    <>
      <Button type="submit" name="test" variant="default">
        {t('Send a test', '发送测试')}
      </Button>
      {stored && (
        <Button variant="default" onClick={() => report(api.DELETE('/api/alerts'))}>
          {t('Turn off', '关闭告警')}
        </Button>
      )}
    </>
  );
  return (
    <Form form={form} submit={t('Save', '保存')} onSubmit={submit} actions={actions}>
      <TextInput
        label={t('Webhook URL', 'Webhook 网址')}
        autoComplete="off"
        spellCheck={false}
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
        <TextInput
          label={t('Signing secret', '签名密钥')}
          description={t(
            'If the bot asks for a keyword instead, use "Switchboard".',
            '如果机器人使用关键词校验，请填写关键词“Switchboard”。',
          )}
          autoComplete="off"
          {...form.getInputProps('secret')}
        />
      )}
    </Form>
  );
}
