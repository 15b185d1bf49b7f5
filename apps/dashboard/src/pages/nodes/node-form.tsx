import { Group, NumberInput, Select, Text, TextInput, type TextInputProps } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { api, byId, dataOf, type Schemas } from '../../api/client';
import { t } from '../../language';
import { CertificateField } from '../../parts/certificate';
import { Form, required } from '../../parts/form';

export const NodeFields = ({ name, address }: Record<'name' | 'address', TextInputProps>): ReactNode => (
  <>
    <TextInput label={t('Name', '名称')} maxLength={100} data-autofocus {...name} />
    <TextInput
      label={t('Endpoint address', '接入点地址')}
      description={t(
        'In the Xiaozhi console, open your agent, choose "Configure role", and copy the address under "MCP endpoint".',
        '在小智控制台打开智能体，进入“配置角色”，复制“MCP 接入点”里的地址。',
      )}
      placeholder="wss://api.xiaozhi.me/mcp/?token=…"
      autoComplete="off"
      spellCheck={false}
      {...address}
    />
  </>
);

/** Edits the given node, or adds one. */
export function NodeForm({
  node,
  onSaved,
}: {
  node?: Schemas['Node'];
  onSaved: (node: Schemas['Node']) => void;
}): ReactNode {
  const form = useForm({
    initialValues: {
      name: node?.name ?? '',
      address: node?.address ?? '',
      description: node?.description ?? '',
      trustedCertificate: node?.trustedCertificate ?? '',
      dialect: node && !node.isDialectDetected ? node.dialect : ('auto' as const),
      maxReplyBytes: node?.maxReplyBytes ?? 8192,
      seconds: (node?.deadlineMs ?? 25_000) / 1000,
    },
    validate: { name: required },
  });
  async function save({ dialect, seconds, ...fields }: typeof form.values): Promise<void> {
    const body = {
      ...fields,
      trustedCertificate: fields.trustedCertificate.trim() || null,
      dialect: dialect === 'auto' ? null : dialect,
      deadlineMs: Math.round(seconds * 1000),
    };
    onSaved(
      await dataOf(
        node
          ? api.PATCH('/api/mcp-servers/{id}', { ...byId(node.id), body })
          : api.POST('/api/mcp-servers', { body }),
      ),
    );
  }
  const dialects = {
    auto: t('Detect from the address', '根据地址识别'),
    cloud: t('Xiaozhi cloud or Go server', '小智云或 Go 服务端'),
    relay: t('Self-hosted relay', '自建中继'),
    standard: t('Plain MCP, nothing adapted', '标准 MCP，不做适配'),
  };

  return (
    <Form form={form} submit={t('Save', '保存')} onSubmit={save}>
      <NodeFields name={form.getInputProps('name')} address={form.getInputProps('address')} />
      <TextInput label={t('Description', '描述')} maxLength={2000} {...form.getInputProps('description')} />
      {node?.trustedCertificate && <CertificateField {...form.getInputProps('trustedCertificate')} />}
      <details>
        <Text component="summary" size="sm" mb="xs" style={{ cursor: 'pointer' }}>
          {t('Fitting to voice', '语音适配')}
        </Text>
        <Select
          label={t('Kind of endpoint', '接入点类型')}
          allowDeselect={false}
          data={Object.entries(dialects).map(([value, label]) => ({ value, label }))}
          {...form.getInputProps('dialect')}
        />
        <Group grow mt="sm" align="flex-end">
          <NumberInput
            label={t('Largest reply, in bytes', '单次回复上限（字节）')}
            min={1024}
            hideControls
            allowDecimal={false}
            {...form.getInputProps('maxReplyBytes')}
          />
          <NumberInput
            label={t('Seconds until a ticket', '多少秒后发放 ticket')}
            min={1}
            max={3600}
            hideControls
            {...form.getInputProps('seconds')}
          />
        </Group>
      </details>
    </Form>
  );
}
