import { Anchor, Badge, Box, Group, Stack, Text, UnstyledButton } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { modals } from '@mantine/modals';
import { ChevronDown, ChevronRight, Pencil, RefreshCw, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api, byId, type Schemas } from '../../api/client';
import { useUser } from '../../api/user';
import { count, t } from '../../language';
import { ActionButton, ActionSwitch } from '../../parts/actions';
import { IconButton } from '../../parts/buttons';
import { confirm } from '../../parts/dialogs';
import { OwnerBadges, ShareSwitch } from '../../parts/owner';
import { ServiceCatalog } from './service-catalog';
import { editService, sync } from './service-form';
import { ServiceHealth } from './service-health';

type Service = Schemas['Service'];

/** A URL that waits for a value has no address yet. */
export const targetOf = ({ url, openapi, command, args = [] }: Service): string =>
  url?.replace(/^(http:\/\/unset\.invalid\/|\?).*/, '') || (openapi?.url ?? [command, ...args].join(' '));

export const ownFirst = (services: Service[]): Service[] =>
  services.toSorted((a, b) => Number(a.source === 'system') - Number(b.source === 'system'));

export function ServiceRow({ service }: { service: Service }): ReactNode {
  const [isOpen, { toggle }] = useDisclosure();
  const { isMember, mayChange } = useUser();
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  const source = {
    system: t('Built in', '内置'),
    file: t('Config file', '配置文件'),
    database: t('Database', '数据库'),
  }[service.source];
  return (
    <Stack gap="sm" role="group" aria-label={service.name}>
      <Group gap="sm" align="flex-start">
        <Stack gap={2} flex="3 1 16rem">
          <Group gap={6}>
            <UnstyledButton fw={600} onClick={toggle} aria-expanded={isOpen}>
              <Chevron size={16} style={{ verticalAlign: -2 }} /> {service.name}
            </UnstyledButton>
            <Badge>
              {
                { auto: 'HTTP', http: 'HTTP', sse: 'SSE', stdio: 'stdio', web: t('Web API', 'Web 接口') }[
                  service.transport
                ]
              }
            </Badge>
            {!isMember && <Badge>{source}</Badge>}
            <OwnerBadges thing={service} />
          </Group>
          <Text size="sm" c="dimmed" lineClamp={2}>
            {service.description}
          </Text>
          <Text size="xs" c="dimmed" ff="monospace" lineClamp={2}>
            {targetOf(service)}
          </Text>
          <UsedBy service={service} />
          {(service.isEnabled || service.isShared) && (
            <ShareSwitch
              thing={service}
              onShare={(isShared) =>
                api.PATCH('/api/mcp-services/{id}', { ...byId(service.id), body: { isShared } })
              }
            />
          )}
        </Stack>
        <Box flex="2 1 13rem">
          <ServiceHealth service={service} />
        </Box>
        {mayChange(service) && <ServiceActions service={service} />}
      </Group>
      {isOpen && <ServiceCatalog serviceId={service.id} />}
    </Stack>
  );
}

function UsedBy({ service: { nodes, nodeCount } }: { service: Service }): ReactNode {
  const unused = useUser().isMember
    ? t('None of your nodes uses it', '你的节点都没有使用')
    : t('No node uses it', '没有节点使用');
  return (
    <Text size="xs" c="dimmed">
      {nodeCount ? t('Used by ', '使用者：') : unused}
      {nodes.slice(0, 3).map(({ id, name }, index) => (
        <span key={id}>
          {index > 0 && ', '}
          <Anchor
            component={Link}
            to={`/nodes/${id}`}
            inherit
            underline="always"
            onClick={() => modals.closeAll()}
          >
            {name}
          </Anchor>
        </span>
      ))}
      {nodeCount > 3 && t(` and ${(nodeCount - 3).toLocaleString('en')} more`, ` 等 ${nodeCount} 个节点`)}
    </Text>
  );
}

export const SyncButton = ({ service }: { service: Service }): ReactNode => (
  <ActionButton
    size="xs"
    variant="default"
    leftSection={<RefreshCw size={14} />}
    disabled={!service.isEnabled || service.isMissing || service.isOverridden}
    action={() => sync(service)}
  >
    {t('Sync', '同步')}
  </ActionButton>
);

function ServiceActions({ service }: { service: Service }): ReactNode {
  const { id, name, nodes, nodeCount } = service;
  const users = nodes.map((node) => node.name).join(', ') + (nodeCount > nodes.length ? ', …' : '');
  const remove = (): void =>
    confirm(
      t(`Delete ${name}?`, `删除 ${name}？`),
      (nodeCount
        ? t(
            `Its tools are taken from ${count(nodeCount, 'node')}: ${users}.`,
            `${nodeCount} 个节点将失去它的工具：${users}。`,
          )
        : t('No node uses it.', '没有节点使用它。')) +
        (service.profiles.length
          ? t(
              ` It goes from the profiles ${service.profiles.join(', ')}.`,
              `它也会从这些方案中移除：${service.profiles.join('、')}。`,
            )
          : '') +
        (service.source === 'file' && !service.isMissing
          ? t(' Its entry is removed from the config file.', '配置文件中的条目也会被移除。')
          : ''),
      t('Delete', '删除'),
      () => api.DELETE('/api/mcp-services/{id}', byId(id)),
    );

  return (
    <Group gap={6} wrap="nowrap" w={212}>
      <ActionSwitch
        aria-label={t(`Enable ${name}`, `启用 ${name}`)}
        checked={service.isEnabled}
        action={(isOn) => api.POST(`/api/mcp-services/{id}/${isOn ? 'enable' : 'disable'}`, byId(id))}
      />
      <SyncButton service={service} />
      {service.isEditable && (
        <IconButton
          icon={Pencil}
          label={t(`Edit ${name}`, `编辑 ${name}`)}
          onClick={() => editService(service)}
        />
      )}
      {(service.isEditable || service.isMissing) && (
        <IconButton icon={Trash2} label={t(`Delete ${name}`, `删除 ${name}`)} onClick={remove} />
      )}
    </Group>
  );
}
