import { Anchor, Badge, Box, Group, Text } from '@mantine/core';
import { Link2, Pencil, Trash2, UserCheck, UserX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api, byId, dataOf, type Schemas } from '../../api/client';
import { report } from '../../api/explain';
import { useUser } from '../../api/user';
import { count, t } from '../../language';
import { IconButton } from '../../parts/buttons';
import { confirm, openDialog } from '../../parts/dialogs';
import { Chip } from '../../parts/tone';
import { NewLink } from './invitation';
import { roles, UserForm } from './user-form';

type User = Schemas['User'];

const setSuspended = ({ id }: User, isSuspended: boolean): Promise<unknown> =>
  api.PATCH('/api/users/{id}', { ...byId(id), body: { isSuspended } });

const losesSharing = ({ role }: User): string =>
  role === 'admin'
    ? t(
        " Other users' nodes lose the tools of their services.",
        '其他用户的节点也会失去对方的服务所提供的工具。',
      )
    : '';

const askToSuspend = (user: User): void =>
  confirm(
    t(`Suspend ${user.name}?`, `停用 ${user.name}？`),
    t(
      'They are logged out at once. Their nodes and services stop, and their API keys are refused, until you let them back in.',
      '对方会立即退出登录。在你恢复其账号之前，其节点和服务都会停止，API 密钥也会被拒绝。',
    ) + losesSharing(user),
    t('Suspend', '停用'),
    () => setSuspended(user, true),
  );

async function askToDelete(id: string): Promise<void> {
  const user = await dataOf(api.GET('/api/users/{id}', byId(id)));
  const { name, nodeCount, serviceCount, profileCount, conversationCount, keyCount } = user;
  confirm(
    t(`Delete ${name}?`, `删除 ${name}？`),
    t(
      `With them go ${count(nodeCount, 'node')}, ${count(serviceCount, 'service')}, ${count(profileCount, 'profile')}, ${count(conversationCount, 'conversation')}, ${count(keyCount, 'API key')} and their webhook. Their calls stay in the log. To keep a node, hand it over first.`,
      `其 ${nodeCount} 个节点、${serviceCount} 个服务、${profileCount} 个方案、${conversationCount} 个对话、${keyCount} 个 API 密钥和 Webhook 会一并删除，调用记录会保留。要保留某个节点，请先把它转交给别人。`,
    ) + losesSharing(user),
    t('Delete', '删除'),
    () =>
      api.DELETE('/api/users/{id}', {
        params: { path: { id }, query: { nodeCount, serviceCount, profileCount } },
      }),
  );
}

export function UserRow({ user }: { user: User }): ReactNode {
  const { id, name, role, isFirstAdmin, isSuspended, hasPassword, hasIdentity, nodeCount, serviceCount } =
    user;
  const isOwn = useUser().id === id;
  const mayLeave = !isFirstAdmin && !isOwn;
  const editLabel = t(`Edit ${name}`, `编辑 ${name}`);
  const linkLabel = t(`New password link for ${name}`, `为 ${name} 生成设置密码的链接`);
  return (
    <Group gap="xs" justify="flex-end" role="group" aria-label={name}>
      <Box flex="1 1 12rem">
        <Group gap={6}>
          <Text fw={600}>{name}</Text>
          {isSuspended && <Chip tone="off">{t('Suspended', '已停用')}</Chip>}
          {hasIdentity && <Badge>{t('Identity provider', '身份提供方')}</Badge>}
          {!hasPassword && !hasIdentity && <Chip tone="warn">{t('No password yet', '尚未设置密码')}</Chip>}
        </Group>
        <Text size="sm" c="dimmed">
          {isFirstAdmin ? t('First admin', '首位管理员') : roles()[role].label}
          {isOwn && t(' · you', ' · 你')}
          {(role !== 'viewer' || nodeCount + serviceCount > 0) && (
            <>
              {' · '}
              <Anchor component={Link} to={`/nodes?owner=${id}`} inherit underline="always">
                {t(count(nodeCount, 'node'), `${nodeCount} 个节点`)}
              </Anchor>
              {t(` · ${count(serviceCount, 'service')}`, ` · ${serviceCount} 个服务`)}
            </>
          )}
        </Text>
      </Box>
      <Group gap={0} wrap="nowrap">
        <IconButton
          icon={Pencil}
          label={editLabel}
          onClick={() => openDialog(editLabel, (close) => <UserForm user={user} onSaved={close} />)}
        />
        {!isSuspended && !isOwn && (
          <IconButton
            icon={Link2}
            label={linkLabel}
            onClick={() => openDialog(linkLabel, () => <NewLink user={user} />)}
          />
        )}
        {isSuspended && (
          <IconButton
            icon={UserCheck}
            label={t(`Let ${name} back in`, `恢复 ${name}`)}
            onClick={() => report(setSuspended(user, false))}
          />
        )}
        {mayLeave && !isSuspended && (
          <IconButton
            icon={UserX}
            label={t(`Suspend ${name}`, `停用 ${name}`)}
            onClick={() => askToSuspend(user)}
          />
        )}
        {mayLeave && (
          <IconButton
            icon={Trash2}
            label={t(`Delete ${name}`, `删除 ${name}`)}
            onClick={() => report(askToDelete(id))}
          />
        )}
      </Group>
    </Group>
  );
}
