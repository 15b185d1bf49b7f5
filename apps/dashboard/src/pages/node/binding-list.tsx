import { Box, Button, Group, Text } from '@mantine/core';
import { Cable, ListChecks, Pencil, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, type Schemas } from '../../api/client';
import { useBindings, useOrigins } from '../../api/node-queries';
import { count, t } from '../../language';
import { ActionSwitch } from '../../parts/actions';
import { asText } from '../../parts/arguments-form';
import { IconButton } from '../../parts/buttons';
import { confirm } from '../../parts/dialogs';
import { Empty, Loaded } from '../../parts/loaded';
import { Rows } from '../../parts/page';
import { Chip } from '../../parts/tone';
import { editService } from '../service/service-form';
import { ServiceHealth } from '../service/service-health';
import { targetOf } from '../service/service-row';
import { chooseTools, choosingTitle } from './choices/tool-choices';

export function BindingList({ nodeId }: { nodeId: string }): ReactNode {
  const bindings = useBindings(nodeId);
  return (
    <Loaded query={bindings}>
      {({ items }) =>
        items.length ? (
          <Rows>
            {items.map((binding) => (
              <BindingRow key={binding.id} nodeId={nodeId} binding={binding} />
            ))}
          </Rows>
        ) : (
          <Empty
            icon={Cable}
            text={t(
              'No service is bound yet. Add one to give this agent tools.',
              '还没有绑定服务。添加一个服务，智能体就有工具可用了。',
            )}
          />
        )
      }
    </Loaded>
  );
}

export const askToUnbind = (nodeId: string, { id, service: { name } }: Schemas['Binding']): void =>
  confirm(
    t(`Remove ${name} from this node?`, `从该节点移除 ${name}？`),
    t(
      'The agent loses its tools, and the choices and rules made for them. The service stays, for other nodes too.',
      '智能体将失去它的工具及相关设置和规则。服务本身会保留，其他节点不受影响。',
    ),
    t('Remove', '移除'),
    () =>
      api.DELETE('/api/mcp-servers/{id}/bindings/{bindingId}', {
        params: { path: { id: nodeId, bindingId: id } },
      }),
  );

function BindingRow({ nodeId, binding }: { nodeId: string; binding: Schemas['Binding'] }): ReactNode {
  const { name, description, isEditable } = binding.service;
  const params = { path: { id: nodeId, bindingId: binding.id } };
  const rules = Object.keys(binding.rules).length;
  const origins = useOrigins(nodeId, binding);
  const offered = origins.filter(({ leftOut }) => !leftOut).length;
  const choices = [
    ...(offered < origins.length
      ? [t(`${offered} of ${origins.length} offered`, `提供 ${origins.length} 个中的 ${offered} 个`)]
      : []),
    ...(rules ? [t(count(rules, 'rule'), `${rules} 条规则`)] : []),
    ...Object.entries(binding.fixedArguments).map(([key, value]) => `${key} = ${asText(value)}`),
  ];

  return (
    <Group gap="sm">
      <Box flex="1 1 12rem">
        <Text fw={600}>{name}</Text>
        <Text size="xs" c="dimmed">
          {[description, targetOf(binding.service)].filter(Boolean).join(' · ')}
        </Text>
        <Text size="xs">{choices.join(' · ')}</Text>
      </Box>
      <Box flex="1 1 10rem">
        {binding.isActive ? (
          <ServiceHealth service={binding.service} />
        ) : (
          <Chip tone="off">{t('Off on this node', '已在此节点关闭')}</Chip>
        )}
      </Box>
      <Group gap={4} wrap="nowrap">
        <ActionSwitch
          aria-label={t(`Offer the tools of ${name}`, `提供 ${name} 的工具`)}
          checked={binding.isActive}
          action={(isActive) =>
            api.PATCH('/api/mcp-servers/{id}/bindings/{bindingId}', { params, body: { isActive } })
          }
        />
        <Button
          size="xs"
          variant="default"
          leftSection={<ListChecks size={14} />}
          aria-label={choosingTitle(binding)}
          onClick={() => chooseTools(nodeId, binding)}
        >
          {t('Choose the tools', '选择工具')}
        </Button>
        {isEditable && (
          <IconButton
            icon={Pencil}
            label={t(`Edit ${name}`, `编辑 ${name}`)}
            onClick={() => editService(binding.service)}
          />
        )}
        <IconButton
          icon={Trash2}
          label={t(`Remove ${name}`, `移除 ${name}`)}
          onClick={() => askToUnbind(nodeId, binding)}
        />
      </Group>
    </Group>
  );
}
