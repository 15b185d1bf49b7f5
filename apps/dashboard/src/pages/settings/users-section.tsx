import { Button, Group, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { Link2, Trash2, UserCheck, UserPlus, UserX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ALL, api, byId, dataOf, type Schemas, useQuery } from '../../api/client';
import { report } from '../../api/explain';
import { t } from '../../language';
import { IconButton } from '../../parts/buttons';
import { confirm, openDialog } from '../../parts/dialogs';
import { Form, required } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { Rows, Section } from '../../parts/page';
import { ShownOnce } from '../../parts/shown-once';
import { fullTime } from '../../parts/time';
import { Chip } from '../../parts/tone';

export function UsersSection(): ReactNode {
  const users = useQuery('get', '/api/users', { params: { query: ALL } });
  const ownId = useQuery('get', '/api/auth').data?.user?.id;
  const title = t('Invite someone', '邀请他人');
  return (
    <Section
      title={t('Users', '用户')}
      hint={t('Each has a password and keys of their own.', '每个人都有自己的密码和密钥。')}
      actions={
        <Button
          variant="default"
          leftSection={<UserPlus size={16} />}
          onClick={() => openDialog(title, () => <NewUser />)}
        >
          {title}
        </Button>
      }
    >
      <Loaded query={users}>
        {({ items }) =>
          items.length > 1 && (
            <Rows>
              {items.map((user) => (
                <UserRow key={user.id} user={user} isOwn={user.id === ownId} />
              ))}
            </Rows>
          )
        }
      </Loaded>
    </Section>
  );
}

function UserRow({ user, isOwn }: { user: Schemas['User']; isOwn: boolean }): ReactNode {
  const { id, name, isFirstAdmin, isSuspended, hasPassword, keyCount } = user;
  const setSuspended = (value: boolean): Promise<unknown> =>
    api.PATCH('/api/users/{id}', { ...byId(id), body: { isSuspended: value } });
  const suspend = (): void =>
    confirm(
      t(`Suspend ${name}?`, `停用 ${name}？`),
      t(
        'They are logged out at once, and their API keys are refused until you let them back in.',
        '对方会立即退出登录，在你恢复其账号之前，其 API 密钥都会被拒绝。',
      ),
      t('Suspend', '停用'),
      () => setSuspended(true),
    );
  const remove = (): void =>
    confirm(
      t(`Delete ${name}?`, `删除 ${name}？`),
      t(
        `Their logins and their API keys (${keyCount}) go with them. Nodes, services, profiles and conversations stay.`,
        `其登录和 API 密钥（${keyCount} 个）会一并删除。节点、服务、方案和对话会保留。`,
      ),
      t('Delete', '删除'),
      () => api.DELETE('/api/users/{id}', byId(id)),
    );
  const linkLabel = t(`New password link for ${name}`, `为 ${name} 生成设置密码的链接`);
  const mayLeave = !isFirstAdmin && !isOwn;
  return (
    <Group justify="space-between" wrap="nowrap">
      <div>
        <Group gap={6}>
          <Text fw={600}>{name}</Text>
          {isSuspended && <Chip tone="off">{t('Suspended', '已停用')}</Chip>}
          {!hasPassword && <Chip tone="warn">{t('No password yet', '尚未设置密码')}</Chip>}
        </Group>
        <Text size="xs" c="dimmed">
          {isFirstAdmin ? t('First admin', '首位管理员') : t('Admin', '管理员')}
          {isOwn && t(' · you', ' · 你')}
        </Text>
      </div>
      <Group gap={0} wrap="nowrap">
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
            onClick={() => report(setSuspended(false))}
          />
        )}
        {mayLeave && !isSuspended && (
          <IconButton icon={UserX} label={t(`Suspend ${name}`, `停用 ${name}`)} onClick={suspend} />
        )}
        {mayLeave && (
          <IconButton icon={Trash2} label={t(`Delete ${name}`, `删除 ${name}`)} onClick={remove} />
        )}
      </Group>
    </Group>
  );
}

function NewUser(): ReactNode {
  const [created, setCreated] = useState<{ name: string; invitation: Schemas['Invitation'] | null }>();
  const form = useForm({ initialValues: { name: '' }, validate: { name: required } });
  if (created?.invitation) return <Invitation name={created.name} {...created.invitation} />;
  return (
    <Form
      form={form}
      submit={t('Make the link', '生成链接')}
      onSubmit={async ({ name }) =>
        setCreated(await dataOf(api.POST('/api/users', { body: { name, role: 'admin' } })))
      }
    >
      <TextInput
        label={t('The name that they log in with', '对方的登录名')}
        maxLength={100}
        data-autofocus
        {...form.getInputProps('name')}
      />
      <Text size="sm">
        {t(
          'They become an admin, and can do all that you can, such as running programs on this machine.',
          '对方将成为管理员，可以做你能做的一切，包括在这台机器上运行程序。',
        )}
      </Text>
    </Form>
  );
}

function NewLink({ user: { id, name } }: { user: Schemas['User'] }): ReactNode {
  const [invitation, setInvitation] = useState<Schemas['Invitation']>();
  const form = useForm({ initialValues: {} });
  if (invitation) return <Invitation name={name} {...invitation} />;
  return (
    <Form
      form={form}
      submit={t('Make the link', '生成链接')}
      onSubmit={async () => setInvitation(await dataOf(api.POST('/api/users/{id}/invitation', byId(id))))}
    >
      <Text size="sm">
        {t(
          'It replaces any earlier link. A password that they have works until the link is used.',
          '新链接会取代之前的链接。在使用链接之前，原有的密码仍然有效。',
        )}
      </Text>
    </Form>
  );
}

const Invitation = ({ name, url, expiresAt }: { name: string } & Schemas['Invitation']): ReactNode => (
  <ShownOnce secret={url}>
    {t(
      `Send this link to ${name} alone. It is shown only now, and works once, until ${fullTime(expiresAt)}.`,
      `请只把这个链接发给 ${name}。链接只显示这一次，只能使用一次，有效期至 ${fullTime(expiresAt)}。`,
    )}
  </ShownOnce>
);
