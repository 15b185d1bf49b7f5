import { TextInput, type TextInputProps } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { api, byId, dataOf, type Schemas } from '../../api/client';
import { t } from '../../language';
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
    },
    validate: { name: required },
  });
  const save = (body: typeof form.values): Promise<void> =>
    dataOf(
      node
        ? api.PATCH('/api/mcp-servers/{id}', { ...byId(node.id), body })
        : api.POST('/api/mcp-servers', { body }),
    ).then(onSaved);

  return (
    <Form form={form} submit={t('Save', '保存')} onSubmit={save}>
      <NodeFields name={form.getInputProps('name')} address={form.getInputProps('address')} />
      <TextInput label={t('Description', '描述')} maxLength={2000} {...form.getInputProps('description')} />
    </Form>
  );
}
