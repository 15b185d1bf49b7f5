import { Button, Checkbox, Group, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import { type ReactNode, useState } from 'react';
import { api, dataOf } from '../../api/client';
import { explainFault } from '../../api/explain';
import { useProfiles } from '../../api/node-queries';
import type { paths } from '../../api/schema';
import { count, t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { confirm, openDialog } from '../../parts/dialogs';
import { Form, required } from '../../parts/form';
import { isSame } from '../../parts/json';
import { type PickedFrom, Picker } from '../../parts/picker';
import { Notice } from '../../parts/tone';
import { keysOf } from './node-actions';
import type { NamedNode } from './use-selection';

type Bulk = paths['/api/mcp-servers/bulk']['post']['requestBody']['content']['application/json'];

const NAMED_NODES = 10;

function namesOf(nodes: NamedNode[]): string {
  const names = nodes
    .slice(0, NAMED_NODES)
    .map(({ name }) => name)
    .join(t(', ', '、'));
  const more = nodes.length - NAMED_NODES;
  return more > 0
    ? t(`${names} and ${more.toLocaleString('en')} more`, `${names} 等 ${nodes.length} 个节点`)
    : names;
}

const idsOf = (nodes: NamedNode[]): string[] => nodes.map(({ id }) => id);

/** A dialog acts on the nodes that it names, whatever happens to the list behind it. */
export function BulkActions({ nodes, onDone }: { nodes: NamedNode[]; onDone: () => void }): ReactNode {
  async function apply(action: Bulk, targets = nodes): Promise<void> {
    const { items } = await dataOf(
      api.POST('/api/mcp-servers/bulk', { body: { ...action, ids: idsOf(targets) } }),
    );
    const faults = items.flatMap(({ error }) => error ?? []);
    const done = items.length - faults.length;
    notifications.show({
      title: t(`Done for ${count(done, 'node')}`, `已处理 ${done} 个节点`),
      message:
        faults[0] && t(`${faults.length} skipped: `, `${faults.length} 个被跳过：`) + explainFault(faults[0]),
    });
    onDone();
  }

  const askToDelete = async (): Promise<void> =>
    confirm(
      t(`Delete ${count(nodes.length, 'node')}?`, `删除 ${nodes.length} 个节点？`),
      t(
        `${namesOf(nodes)}. Their agents lose all tools, and their bindings are removed. The services stay.`,
        `${namesOf(nodes)}。这些智能体将失去全部工具，绑定也会被移除，服务本身会保留。`,
      ) + (await keysOf(idsOf(nodes))),
      t('Delete', '删除'),
      () => apply({ action: 'delete' }),
    );

  const askToFollow = (): void =>
    confirm(
      t('Follow their profiles again?', '重新跟随各自的方案？'),
      t(
        `${namesOf(nodes)}. They lose their own choices and rules for their profiles' services, also those kept from an earlier profile.`,
        `${namesOf(nodes)}。它们为方案中的服务单独做的选择和规则将丢失，包括从之前的方案保留下来的。`,
      ),
      t('Follow the profile', '跟随方案'),
      () => apply({ action: 'follow-profile' }),
    );

  const choices: [string, PickedFrom, (id: string) => Bulk][] = [
    [t('Bind', '绑定'), '/api/mcp-services', (serviceId) => ({ action: 'bind', serviceId })],
    [t('Unbind', '解绑'), '/api/mcp-services', (serviceId) => ({ action: 'unbind', serviceId })],
    [
      t('Copy bindings', '复制绑定'),
      '/api/mcp-servers',
      (fromNodeId) => ({ action: 'copy-bindings', fromNodeId }),
    ],
  ];
  const hasProfiles = useProfiles().length > 0;
  if (hasProfiles)
    choices.push([
      t('Set the profile', '设置方案'),
      '/api/profiles',
      (id) => ({ action: 'set-profile', profileId: id || null }),
    ]);
  const look = { size: 'xs', variant: 'default' };

  return (
    <Group gap={6} ml="auto">
      <ActionButton {...look} action={() => apply({ action: 'enable' })}>
        {t('Enable', '启用')}
      </ActionButton>
      <ActionButton {...look} action={() => apply({ action: 'disable' })}>
        {t('Disable', '停用')}
      </ActionButton>
      {choices.map(([label, route, actionOf]) => (
        <Button
          key={label}
          {...look}
          onClick={() =>
            openDialog(label, (close) => (
              <Choice
                {...{ nodes, route, actionOf }}
                onApply={(action, targets) => apply(action, targets).then(close)}
              />
            ))
          }
        >
          {label}
        </Button>
      ))}
      {hasProfiles && (
        <Button {...look} onClick={askToFollow}>
          {t('Follow the profile', '跟随方案')}
        </Button>
      )}
      <ActionButton {...look} action={askToDelete}>
        {t('Delete', '删除')}
      </ActionButton>
    </Group>
  );
}

interface ChoiceProps {
  nodes: NamedNode[];
  route: PickedFrom;
  actionOf: (id: string) => Bulk;
  onApply: (action: Bulk, targets: NamedNode[]) => Promise<void>;
}

/** Asks for the service or the node that an action needs, and asks again if some nodes would lose choices of their own. */
function Choice({ nodes, route, actionOf, onApply }: ChoiceProps): ReactNode {
  const [losing, setLosing] = useState<NamedNode[]>([]);
  const [isSparing, setSparing] = useState(true);
  const form = useForm({
    initialValues: { id: '' },
    validate: { id: route === '/api/profiles' ? undefined : required },
    onValuesChange: () => setLosing([]),
  });
  const field = {
    '/api/mcp-services': { label: t('Service', '服务') },
    '/api/mcp-servers': {
      label: t('Copy from', '复制来源'),
      description: t('Their bindings to other services stay.', '它们与其他服务的绑定会保留。'),
    },
    '/api/profiles': {
      label: t('Profile', '方案'),
      placeholder: t('None', '无'),
      description: t(
        'They leave the profile that they follow now. For a service that they have already, their restrictions stay, and the strictest wins.',
        '它们会离开目前的方案。已有的服务会保留原来的限制，以最严格的为准。',
      ),
    },
  }[route];

  async function submit({ id }: { id: string }): Promise<void> {
    const action = actionOf(id);
    const { items } = await dataOf(
      api.POST('/api/mcp-servers/bulk', {
        params: { query: { preview: 'true' } },
        body: { ...action, ids: idsOf(nodes) },
      }),
    );
    const atRisk = new Set(items.filter((item) => item.losesChoices).map((item) => item.id));
    const found = nodes.filter((node) => atRisk.has(node.id));
    if (found.length > 0 && !isSame(found, losing)) return setLosing(found);
    return onApply(action, isSparing ? nodes.filter((node) => !atRisk.has(node.id)) : nodes);
  }

  return (
    <Form form={form} submit={t('Apply', '应用')} onSubmit={submit}>
      <Text size="sm">
        {t(`For ${count(nodes.length, 'node')}: `, `${nodes.length} 个节点：`) + namesOf(nodes)}
      </Text>
      <Picker route={route} {...field} {...form.getInputProps('id')} />
      {losing.length > 0 && (
        <>
          <Notice tone="warn">
            {t(
              `${count(losing.length, 'node')} would lose choices made for them, such as a fixed room or hidden tools: `,
              `${losing.length} 个节点会失去各自的设置，例如固定的房间或隐藏的工具：`,
            ) + namesOf(losing)}
          </Notice>
          <Checkbox
            label={t('Leave these nodes as they are', '不改动这些节点')}
            checked={isSparing}
            onChange={({ target }) => setSparing(target.checked)}
          />
        </>
      )}
    </Form>
  );
}
