import { Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { api, byId, type Schemas } from '../../api/client';
import { t } from '../../language';
import { Form } from '../../parts/form';
import { Picker } from '../../parts/picker';

export const aboutHandingOver = (): string =>
  t(
    'Its API keys are revoked, and its credentials and waiting approvals are deleted. Its calls and conversations stay with the present owner.',
    '它的 API 密钥会被撤销，凭据和待处理的审批会被删除。调用记录和对话仍归现在的主人。',
  );

export function HandOver({ node, onDone }: { node: Schemas['Node']; onDone: () => void }): ReactNode {
  const form = useForm({
    initialValues: { ownerId: '' },
    validate: {
      ownerId: (id) => (id && id !== node.ownerId ? null : t('Choose another user.', '请选择另一位用户。')),
    },
  });
  const save = ({ ownerId }: typeof form.values): Promise<void> =>
    api
      .PATCH('/api/mcp-servers/{id}', {
        ...byId(node.id),
        body: { ownerId, expected: { ownerId: node.ownerId } },
      })
      .then(onDone);
  return (
    <Form form={form} submit={t('Hand it over', '转交')} onSubmit={save}>
      <Text size="sm">
        {t(`It belongs to ${node.ownerName}. `, `它现在属于 ${node.ownerName}。`) + aboutHandingOver()}
      </Text>
      <Picker route="/api/users" label={t('New owner', '新主人')} {...form.getInputProps('ownerId')} />
    </Form>
  );
}
