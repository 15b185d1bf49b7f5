import { Button, Group } from '@mantine/core';
import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../../api/client';
import { explainFault, report } from '../../api/explain';
import type { paths } from '../../api/schema';
import { count, t } from '../../language';
import { confirm, openDialog } from '../../parts/dialogs';
import { Form, required } from '../../parts/form';
import { type PickedFrom, Picker } from '../../parts/picker';

export interface Filter {
  q: string;
  status?: Schemas['NodeStatus'];
}
type Bulk = paths['/api/mcp-servers/bulk']['post']['requestBody']['content']['application/json'];

export function BulkActions({
  target,
  amount,
  onDone,
}: {
  target: Pick<Bulk, 'ids' | 'filter'>;
  amount: number;
  onDone: () => void;
}): ReactNode {
  async function apply(action: Bulk): Promise<void> {
    const { items } = await dataOf(api.POST('/api/mcp-servers/bulk', { body: { ...target, ...action } }));
    const faults = items.flatMap(({ error }) => error ?? []);
    const done = items.length - faults.length;
    notifications.show({
      title: t(`Done for ${count(done, 'node')}`, `已处理 ${done} 个节点`),
      message:
        faults[0] && t(`${faults.length} skipped: `, `${faults.length} 个被跳过：`) + explainFault(faults[0]),
    });
    onDone();
  }

  const pick = (title: string, route: PickedFrom, action: (id: string) => Bulk): void =>
    openDialog(title, (close) => <Choice route={route} onChoose={(id) => apply(action(id)).then(close)} />);

  const actions: [string, (label: string) => void][] = [
    [t('Enable', '启用'), () => report(apply({ action: 'enable' }))],
    [t('Disable', '停用'), () => report(apply({ action: 'disable' }))],
    [
      t('Bind', '绑定'),
      (label) => pick(label, '/api/mcp-services', (serviceId) => ({ action: 'bind', serviceId })),
    ],
    [
      t('Unbind', '解绑'),
      (label) => pick(label, '/api/mcp-services', (serviceId) => ({ action: 'unbind', serviceId })),
    ],
    [
      t('Copy bindings', '复制绑定'),
      (label) => pick(label, '/api/mcp-servers', (fromNodeId) => ({ action: 'copy-bindings', fromNodeId })),
    ],
    [
      t('Delete', '删除'),
      (label) =>
        confirm(
          t(`Delete ${count(amount, 'node')}?`, `删除 ${amount} 个节点？`),
          t(
            'Their agents lose all tools, and their bindings are removed. The services stay.',
            '这些智能体将失去全部工具，绑定也会被移除，服务本身会保留。',
          ),
          label,
          () => apply({ action: 'delete' }),
        ),
    ],
  ];

  return (
    <Group gap={6} ml="auto">
      {actions.map(([label, act]) => (
        <Button key={label} size="xs" variant="default" onClick={() => act(label)}>
          {label}
        </Button>
      ))}
    </Group>
  );
}

function Choice({
  route,
  onChoose,
}: {
  route: PickedFrom;
  onChoose: (id: string) => Promise<void>;
}): ReactNode {
  const form = useForm({ initialValues: { id: '' }, validate: { id: required } });
  const isService = route === '/api/mcp-services';
  return (
    <Form form={form} submit={t('Apply', '应用')} onSubmit={({ id }) => onChoose(id)}>
      <Picker
        route={route}
        label={isService ? t('Service', '服务') : t('Copy from', '复制来源')}
        description={
          !isService && t('Their bindings to other services stay.', '它们与其他服务的绑定会保留。')
        }
        {...form.getInputProps('id')}
      />
    </Form>
  );
}
