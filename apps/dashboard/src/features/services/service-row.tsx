import { Badge, Box, Group, Stack, UnstyledButton } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { modals } from '@mantine/modals';
import { notifications } from '@mantine/notifications';
import { ChevronDown, ChevronRight, RefreshCw, RotateCcw, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, byId, type Schemas } from '../../api/client';
import { report } from '../../api/explain';
import { patchService } from '../../api/patch';
import { useUser } from '../../api/user';
import { rich, t } from '../../language';
import { ActionSwitch, SmallActionButton } from '../../parts/actions';
import { IconButton } from '../../parts/buttons';
import { confirm } from '../../parts/dialogs';
import { InlineLink } from '../../parts/links';
import { sayDeletedContents } from '../../parts/notebook-contents';
import { OwnerBadges, ShareSwitch } from '../../parts/owner';
import { Caption, Hint } from '../../parts/text';
import { descriptionOf } from './description';
import { kindOf, targetOf } from './kinds';
import { ServiceCatalog } from './service-catalog';
import { EditServiceButton, sync } from './service-form';
import { ServiceHealth } from './service-health';
import { ServiceOutput } from './service-output';

type Service = Schemas['Service'];

export function ServiceRow({ service }: { service: Service }): ReactNode {
  const [isOpen, { toggle }] = useDisclosure();
  const { isMember, mayChange } = useUser();
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  const source = {
    system: t('Built in'),
    file: t('Config file'),
    database: t('Database'),
  }[service.source];
  return (
    <Stack gap="sm" role="group" aria-label={service.name}>
      <Group gap="sm" align="flex-start">
        <Stack gap={2} flex="3 1 16rem">
          <Group gap={6}>
            <UnstyledButton fw={600} onClick={toggle} aria-expanded={isOpen}>
              <Chevron size={16} style={{ verticalAlign: -2 }} /> {service.name}
            </UnstyledButton>
            <Badge>{kindOf(service).labelOf(service)}</Badge>
            {!isMember && <Badge>{source}</Badge>}
            <OwnerBadges thing={service} />
          </Group>
          <Hint lineClamp={2}>{descriptionOf(service)}</Hint>
          <Caption ff="monospace" lineClamp={2}>
            {targetOf(service)}
          </Caption>
          {service.interpreter && (
            <Caption>{t('Runs with {interpreter}', { interpreter: service.interpreter })}</Caption>
          )}
          <UsedBy service={service} />
          {(service.isEnabled || service.isShared) && (
            <ShareSwitch thing={service} onShare={(isShared) => patchService(service.id, { isShared })} />
          )}
        </Stack>
        <Box flex="2 1 13rem">
          <ServiceHealth service={service} />
        </Box>
        {mayChange(service) && <ServiceActions service={service} />}
      </Group>
      {isOpen && mayChange(service) && kindOf(service).startingText && (
        <ServiceOutput serviceId={service.id} />
      )}
      {isOpen && <ServiceCatalog serviceId={service.id} />}
    </Stack>
  );
}

function UsedBy({ service: { nodes, nodeCount } }: { service: Service }): ReactNode {
  const unused = useUser().isMember ? t('None of your nodes uses it') : t('No node uses it');
  const links = nodes.slice(0, 3).map(({ id, name }, index) => (
    <span key={id}>
      {index > 0 && ', '}
      <InlineLink to={`/nodes/${id}`} onClick={() => modals.closeAll()}>
        {name}
      </InlineLink>
    </span>
  ));
  const used =
    nodeCount > 3
      ? rich('Used by {links} and {more, number} more', { links, more: nodeCount - 3, total: nodeCount })
      : rich('Used by {links}', { links });
  return <Caption>{nodeCount ? used : unused}</Caption>;
}

const isInUse = (service: Service): boolean =>
  service.isEnabled && !service.isMissing && !service.isOverridden;

export const SyncButton = ({ service }: { service: Service }): ReactNode => (
  <SmallActionButton
    leftSection={<RefreshCw size={14} />}
    disabled={!isInUse(service)}
    action={() => sync(service)}
  >
    {t('Sync')}
  </SmallActionButton>
);

function RestartButton({ service }: { service: Service }): ReactNode {
  async function restart(): Promise<void> {
    await api.POST('/api/mcp-services/{id}/restart', byId(service.id));
    notifications.show({ title: service.name, message: t('Restarted') });
  }
  return (
    <SmallActionButton leftSection={<RotateCcw size={14} />} disabled={!isInUse(service)} action={restart}>
      {t('Restart')}
    </SmallActionButton>
  );
}

function ServiceActions({ service }: { service: Service }): ReactNode {
  const { id, name, nodes, nodeCount } = service;
  const users = nodes.map((node) => node.name).join(', ') + (nodeCount > nodes.length ? ', …' : '');
  const remove = async (): Promise<void> =>
    confirm(
      t('Delete {name}?', { name }),
      t.sentences(
        nodeCount
          ? t('Its tools are taken from {count, plural, one {# node} other {# nodes}}: {users}.', {
              count: nodeCount,
              users,
            })
          : t('No node uses it.'),
        service.profiles.length > 0 &&
          t('It goes from the profiles {names}.', { names: t.list(service.profiles) }),
        service.source === 'file' && !service.isMissing && t('Its entry is removed from the config file.'),
        await sayDeletedContents({ serviceId: id }),
      ),
      t('Delete'),
      () => api.DELETE('/api/mcp-services/{id}', byId(id)),
    );

  return (
    <Group gap={6} w={312} maw="100%">
      <ActionSwitch
        aria-label={t('Enable {name}', { name })}
        checked={service.isEnabled}
        action={(isOn) => api.POST(`/api/mcp-services/{id}/${isOn ? 'enable' : 'disable'}`, byId(id))}
      />
      <SyncButton service={service} />
      <RestartButton service={service} />
      <EditServiceButton service={service} />
      {(service.isEditable || service.isMissing) && (
        <IconButton icon={Trash2} label={t('Delete {name}', { name })} onClick={() => report(remove())} />
      )}
    </Group>
  );
}
