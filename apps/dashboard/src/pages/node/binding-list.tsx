import { Badge, Box, Button, Group, Text } from '@mantine/core';
import { Cable, ListChecks, Pencil, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../../api/client';
import { bindingsOf, type Holder, useBindings, useOrigins, useOwnerOf } from '../../api/node-queries';
import { mayUse, type Owned, useUser } from '../../api/user';
import { count, t } from '../../language';
import { ActionSwitch } from '../../parts/actions';
import { asText } from '../../parts/arguments-form';
import { IconButton } from '../../parts/buttons';
import { confirm } from '../../parts/dialogs';
import { Empty, Loaded } from '../../parts/loaded';
import { Rows } from '../../parts/page';
import { ActingRule } from '../../parts/rule-sentences';
import { Chip } from '../../parts/tone';
import { editService } from '../service/service-form';
import { ServiceHealth } from '../service/service-health';
import { targetOf } from '../service/service-row';
import { chooseTools, choosingTitle } from './choices/tool-choices';
import { NodeStanding } from './node-standing';

export function BindingList({ holder }: { holder: Holder }): ReactNode {
  const bindings = useBindings(holder);
  const owner = useOwnerOf(holder);
  return (
    <Loaded query={bindings}>
      {({ items }) =>
        items.length ? (
          <Rows>
            {items.map((binding) => (
              <BindingRow key={binding.id} {...{ holder, owner, binding }} />
            ))}
          </Rows>
        ) : (
          <Empty
            icon={Cable}
            text={
              holder.profileId
                ? t(
                    'No service is bound yet. Add one to give its nodes tools.',
                    '还没有绑定服务。添加一个服务，使用它的节点就有工具可用了。',
                  )
                : t(
                    'No service is bound yet. Add one to give this agent tools.',
                    '还没有绑定服务。添加一个服务，智能体就有工具可用了。',
                  )
            }
          />
        )
      }
    </Loaded>
  );
}

/** The question and its consequence. */
function removalOf(
  { profileId }: Holder,
  { source, nodeCount = 0, service: { name } }: Schemas['Binding'],
): [string, string] {
  if (profileId)
    return [
      t(`Remove ${name} from this profile?`, `从该方案移除 ${name}？`),
      t(
        `That reaches ${count(nodeCount, 'node')}. They lose its tools. One that is customised keeps them, with all its restrictions.`,
        `这会影响 ${nodeCount} 个节点：它们将失去这些工具。已单独定制的节点会保留这些工具，以及现有的全部限制。`,
      ),
    ];
  if (source === 'customised')
    return [
      t(`Follow the profile for ${name} again?`, `让 ${name} 重新跟随方案？`),
      t("This node's own choices and rules for it are lost.", '此节点为它单独做的选择和规则将丢失。'),
    ];
  return [
    t(`Remove ${name} from this node?`, `从该节点移除 ${name}？`),
    t(
      'The agent loses its tools, and the choices and rules made for them. The service stays, for other nodes too.',
      '智能体将失去它的工具及相关设置和规则。服务本身会保留，其他节点不受影响。',
    ),
  ];
}

export function askToUnbind(holder: Holder, binding: Schemas['Binding']): void {
  const { route, id } = bindingsOf(holder);
  confirm(...removalOf(holder, binding), t('Remove', '移除'), () =>
    api.DELETE(`${route}/{bindingId}`, { params: { path: { id, bindingId: binding.id } } }),
  );
}

interface RowProps {
  holder: Holder;
  binding: Schemas['Binding'];
}

const sourceOf = ({ holder, binding }: RowProps): Schemas['Binding']['source'] =>
  holder.nodeId ? binding.source : 'own';

function BindingRow({ holder, owner, binding }: RowProps & { owner?: Owned }): ReactNode {
  const { name, description } = binding.service;
  const { nodeId = '' } = holder;
  const { mayChange } = useUser();
  const isChangeable = owner !== undefined && mayChange(owner);
  const source = sourceOf({ holder, binding });
  const origin = {
    own: '',
    profile: t('From its profile', '来自方案'),
    customised: t('Customised', '已单独定制'),
  }[source];
  const rules = Object.entries(binding.rules);
  const origins = useOrigins(nodeId, binding);
  const offered = origins.filter(({ leftOut }) => !leftOut).length;
  const choices = [
    ...(offered < origins.length
      ? [t(`${offered} of ${origins.length} offered`, `提供 ${origins.length} 个中的 ${offered} 个`)]
      : []),
    ...(binding.nodeCount === undefined
      ? []
      : [t(`reaches ${count(binding.nodeCount, 'node')}`, `影响 ${binding.nodeCount} 个节点`)]),
    ...(rules.length ? [t(count(rules.length, 'rule'), `${rules.length} 条规则`)] : []),
    ...Object.entries(binding.fixedArguments).map(([key, value]) => `${key} = ${asText(value)}`),
  ];

  return (
    <Group gap="sm" role="group" aria-label={origin ? `${name}: ${origin}` : name}>
      <Box flex="1 1 12rem">
        <Group gap={6}>
          <Text fw={600}>{name}</Text>
          {origin && <Badge>{origin}</Badge>}
        </Group>
        <Text size="xs" c="dimmed">
          {[description, targetOf(binding.service)].filter(Boolean).join(' · ')}
        </Text>
        <Text size="xs">{choices.join(' · ')}</Text>
        {owner &&
          (!isChangeable || !mayUse(owner, binding.service)) &&
          rules.map(([tool, rule]) => <ActingRule key={tool} rule={{ ...rule, tool }} />)}
      </Box>
      <Box flex="1 1 10rem">
        {binding.isWithheld ? (
          <Chip tone="warn">{t('No longer shared', '已不再共享')}</Chip>
        ) : !binding.isActive ? (
          <Chip tone="off">
            {nodeId ? t('Off on this node', '已在此节点关闭') : t('Off in this profile', '已在此方案关闭')}
          </Chip>
        ) : nodeId ? (
          <NodeStanding nodeId={nodeId} binding={binding} />
        ) : (
          <ServiceHealth service={binding.service} />
        )}
      </Box>
      {isChangeable && <BindingActions {...{ holder, binding }} />}
    </Group>
  );
}

function BindingActions({ holder, binding }: RowProps): ReactNode {
  const { name, isEditable } = binding.service;
  const { route, id } = bindingsOf(holder);
  const params = { path: { id, bindingId: binding.id } };
  const source = sourceOf({ holder, binding });
  const customise = (): void =>
    confirm(
      t(`Customise ${name} for this node?`, `为此节点单独定制 ${name}？`),
      t(
        'It stores only what you change, and follows the profile in all else.',
        '它只保存你改动的内容，其余仍然跟随方案。',
      ),
      t('Customise', '单独定制'),
      async () =>
        chooseTools(
          holder,
          await dataOf(api.POST('/api/mcp-servers/{id}/bindings/{bindingId}/customise', { params })),
        ),
    );

  return (
    <Group gap={4} wrap="nowrap">
      <ActionSwitch
        aria-label={t(`Offer the tools of ${name}`, `提供 ${name} 的工具`)}
        checked={binding.isActive}
        action={(isActive) => api.PATCH(`${route}/{bindingId}`, { params, body: { isActive } })}
      />
      {source === 'profile' && (
        <Button size="xs" variant="default" onClick={customise}>
          {t('Customise', '单独定制')}
        </Button>
      )}
      {source !== 'profile' && !binding.isWithheld && (
        <Button
          size="xs"
          variant="default"
          leftSection={<ListChecks size={14} />}
          aria-label={choosingTitle(binding)}
          onClick={() => chooseTools(holder, binding)}
        >
          {t('Choose the tools', '选择工具')}
        </Button>
      )}
      {isEditable && (
        <IconButton
          icon={Pencil}
          label={t(`Edit ${name}`, `编辑 ${name}`)}
          onClick={() => editService(binding.service)}
        />
      )}
      {source !== 'profile' && (
        <IconButton
          icon={Trash2}
          label={t(`Remove ${name}`, `移除 ${name}`)}
          onClick={() => askToUnbind(holder, binding)}
        />
      )}
    </Group>
  );
}
