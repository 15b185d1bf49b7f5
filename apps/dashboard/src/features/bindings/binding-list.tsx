import { Badge, Box, Group, Text } from '@mantine/core';
import { Cable, ListChecks, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../../api/client';
import { bindingsOf, type NodeOrProfile, useBindings, useOrigins, useOwnerOf } from '../../api/node-queries';
import { patchBinding } from '../../api/patch';
import { mayUse, type Owned, useUser } from '../../api/user';
import { t } from '../../language';
import { ActionSwitch } from '../../parts/actions';
import { asText } from '../../parts/argument-field';
import { IconButton, SmallButton } from '../../parts/buttons';
import { confirm } from '../../parts/dialogs';
import { Empty } from '../../parts/loaded';
import { LoadedRows } from '../../parts/loaded-rows';
import { ActingRule } from '../../parts/rule-sentences';
import { Caption } from '../../parts/text';
import { Chip } from '../../parts/tone';
import { targetOf } from '../services/kinds';
import { EditServiceButton } from '../services/service-form';
import { ServiceHealth } from '../services/service-health';
import { NodeStanding } from './node-standing';
import { chooseTools, choosingTitle } from './tool-choices';

export function BindingList({ nodeOrProfile }: { nodeOrProfile: NodeOrProfile }): ReactNode {
  const bindings = useBindings(nodeOrProfile);
  const owner = useOwnerOf(nodeOrProfile);
  const hint = nodeOrProfile.profileId
    ? t('No service is bound yet. Add one to give its nodes tools.')
    : t('No service is bound yet. Add one to give this agent tools.');
  return (
    <LoadedRows query={bindings} empty={<Empty icon={Cable} text={hint} />}>
      {(binding) => <BindingRow key={binding.id} {...{ nodeOrProfile, owner, binding }} />}
    </LoadedRows>
  );
}

/** The question and its consequence. */
function removalOf(
  { profileId }: NodeOrProfile,
  { source, nodeCount = 0, service: { name } }: Schemas['Binding'],
): [string, string] {
  if (profileId)
    return [
      t('Remove {name} from this profile?', { name }),
      t(
        'That reaches {count, plural, one {# node} other {# nodes}}. They lose its tools. One that is customised keeps them, with all its restrictions.',
        { count: nodeCount },
      ),
    ];
  if (source === 'customised')
    return [
      t('Follow the profile for {name} again?', { name }),
      t("This node's own choices and rules for it are lost."),
    ];
  return [
    t('Remove {name} from this node?', { name }),
    t(
      'The agent loses its tools, and the choices and rules made for them. The service stays, for other nodes too.',
    ),
  ];
}

interface RowProps {
  nodeOrProfile: NodeOrProfile;
  binding: Schemas['Binding'];
}

const sourceOf = ({ nodeOrProfile, binding }: RowProps): Schemas['Binding']['source'] =>
  nodeOrProfile.nodeId ? binding.source : 'own';

function BindingRow({ nodeOrProfile, owner, binding }: RowProps & { owner?: Owned }): ReactNode {
  const { name, description } = binding.service;
  const { nodeId = '' } = nodeOrProfile;
  const { mayChange } = useUser();
  const isChangeable = owner !== undefined && mayChange(owner);
  const source = sourceOf({ nodeOrProfile, binding });
  const origin = {
    own: '',
    profile: t('From its profile'),
    customised: t('Customised'),
  }[source];
  const rules = Object.entries(binding.rules);
  const origins = useOrigins(nodeId, binding);
  const offered = origins.filter(({ leftOut }) => !leftOut).length;
  const choices = [
    ...(offered < origins.length
      ? [t('{offered} of {count} offered', { offered, count: origins.length })]
      : []),
    ...(binding.nodeCount === undefined
      ? []
      : [t('reaches {count, plural, one {# node} other {# nodes}}', { count: binding.nodeCount })]),
    ...(rules.length ? [t('{count, plural, one {# rule} other {# rules}}', { count: rules.length })] : []),
    ...Object.entries(binding.fixedArguments).map(([key, value]) => `${key} = ${asText(value)}`),
  ];

  return (
    <Group gap="sm" role="group" aria-label={origin ? `${name}: ${origin}` : name}>
      <Box flex="1 1 12rem">
        <Group gap={6}>
          <Text fw={600}>{name}</Text>
          {origin && <Badge>{origin}</Badge>}
        </Group>
        <Caption>{[description, targetOf(binding.service)].filter(Boolean).join(' · ')}</Caption>
        <Text size="xs">{choices.join(' · ')}</Text>
        {owner &&
          (!isChangeable || !mayUse(owner, binding.service)) &&
          rules.map(([tool, rule]) => <ActingRule key={tool} rule={{ ...rule, tool }} />)}
      </Box>
      <Box flex="1 1 10rem">
        {binding.isWithheld ? (
          <Chip tone="warn">{t('No longer shared')}</Chip>
        ) : !binding.isActive ? (
          <Chip tone="off">{nodeId ? t('Off on this node') : t('Off in this profile')}</Chip>
        ) : nodeId ? (
          <NodeStanding nodeId={nodeId} binding={binding} />
        ) : (
          <ServiceHealth service={binding.service} />
        )}
      </Box>
      {isChangeable && <BindingActions {...{ nodeOrProfile, binding }} />}
    </Group>
  );
}

function BindingActions({ nodeOrProfile, binding }: RowProps): ReactNode {
  const { name } = binding.service;
  const params = { path: { id: bindingsOf(nodeOrProfile).id, bindingId: binding.id } };
  const source = sourceOf({ nodeOrProfile, binding });
  const customise = (): void =>
    confirm(
      t('Customise {name} for this node?', { name }),
      t('It stores only what you change, and follows the profile in all else.'),
      t('Customise'),
      async () =>
        chooseTools(
          nodeOrProfile,
          await dataOf(api.POST('/api/mcp-servers/{id}/bindings/{bindingId}/customise', { params })),
        ),
    );

  return (
    <Group gap={4} wrap="nowrap">
      <ActionSwitch
        aria-label={t('Offer the tools of {name}', { name })}
        checked={binding.isActive}
        action={(isActive) => patchBinding(nodeOrProfile, binding.id, { isActive })}
      />
      {source === 'profile' && <SmallButton onClick={customise}>{t('Customise')}</SmallButton>}
      {source !== 'profile' && !binding.isWithheld && (
        <SmallButton
          leftSection={<ListChecks size={14} />}
          aria-label={choosingTitle(binding)}
          onClick={() => chooseTools(nodeOrProfile, binding)}
        >
          {t('Choose the tools')}
        </SmallButton>
      )}
      <EditServiceButton service={binding.service} />
      <UnbindButton {...{ nodeOrProfile, binding }} />
    </Group>
  );
}

/** A node cannot remove a binding that comes from its profile. */
export function UnbindButton({ nodeOrProfile, binding }: RowProps): ReactNode {
  if (sourceOf({ nodeOrProfile, binding }) === 'profile') return null;
  const { route, id } = bindingsOf(nodeOrProfile);
  const ask = (): void =>
    confirm(...removalOf(nodeOrProfile, binding), t('Remove'), () =>
      api.DELETE(`${route}/{bindingId}`, { params: { path: { id, bindingId: binding.id } } }),
    );
  return (
    <IconButton icon={Trash2} label={t('Remove {name}', { name: binding.service.name })} onClick={ask} />
  );
}
