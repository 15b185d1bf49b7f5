import { Group, NumberInput, Radio, Select, Stack, TextInput } from '@mantine/core';
import { useForm, type UseFormReturnType } from '@mantine/form';
import { type ReactNode, useState } from 'react';
import { DEFAULT_CAPS } from '../../../../../src/contracts/caps';
import type { Limit } from '../../../../../src/contracts/rules';
import { api, byId, dataOf, type Schemas, useQuery } from '../../api/client';
import { t } from '../../language';
import { useEditForm } from '../../parts/edit-form';
import { Form, required } from '../../parts/form';
import { Picker } from '../../parts/picker';
import { periodOptions } from '../../parts/rule-sentences';
import { Notice } from '../../parts/tone';
import { aboutHandingOver } from '../nodes/hand-over';
import { Invitation } from './invitation';

type Fields = Pick<Schemas['User'], 'name' | 'role' | 'maxNodes' | 'maxServices' | 'limit'>;

/** An empty number is no cap. */
interface Values
  extends Pick<Fields, 'name' | 'role'>, Record<'maxNodes' | 'maxServices' | 'calls', number | string> {
  per: Limit['per'];
}

const toValues = ({ name, role, maxNodes, maxServices, limit }: Fields): Values => ({
  name,
  role,
  maxNodes: maxNodes ?? '',
  maxServices: maxServices ?? '',
  calls: limit?.calls ?? '',
  per: limit?.per ?? 'day',
});

const capOf = (value: number | string): number | null => (value === '' ? null : Number(value));

const toBody = ({ name, role, maxNodes, maxServices, calls, per }: Values): Fields => ({
  name,
  role,
  maxNodes: capOf(maxNodes),
  maxServices: capOf(maxServices),
  limit: calls === '' ? null : { calls: Number(calls), per },
});

/** The gateway revokes the keys that would gain by the new role. */
const endsKeys = (before: Schemas['Role'], role: Schemas['Role']): boolean =>
  role !== before && (before === 'viewer' || role === 'admin');

export const roles = (): Record<Schemas['Role'], { label: string; description: string }> => ({
  member: {
    label: t('Member', '成员'),
    description: t(
      'Has their own speakers and services, and uses what you share.',
      '管理自己的音箱和服务，并可使用你共享的内容。',
    ),
  },
  viewer: {
    label: t('Viewer', '查看者'),
    description: t(
      'Sees every node, service and call, but not what was said. Changes nothing.',
      '能看到所有节点、服务和调用，但看不到说话的内容，也不能修改。',
    ),
  },
  admin: {
    label: t('Admin', '管理员'),
    description: t(
      'Can do all that you can, such as running programs on this machine.',
      '可以做你能做的一切，包括在这台机器上运行程序。',
    ),
  },
});

export function NewUser(): ReactNode {
  const [created, setCreated] = useState<{ name: string; invitation: Schemas['Invitation'] | null }>();
  const [nodeId, setNodeId] = useState<string | null>(null);
  const form = useForm({
    initialValues: toValues({ name: '', role: 'member', ...DEFAULT_CAPS }),
    validate: { name: required },
  });
  const isMember = form.values.role === 'member';
  async function create(values: Values): Promise<void> {
    const body = { ...toBody(values), nodeIds: isMember && nodeId ? [nodeId] : undefined };
    setCreated(await dataOf(api.POST('/api/users', { body })));
  }
  if (created?.invitation) return <Invitation name={created.name} {...created.invitation} />;
  return (
    <Form form={form} submit={t('Make the link', '生成链接')} onSubmit={create}>
      <UserFields form={form} />
      {isMember && (
        <Picker
          route="/api/mcp-servers"
          label={t('A node to hand to them', '要转交给对方的节点')}
          placeholder={t('Optional', '可选')}
          description={nodeId && aboutHandingOver()}
          inputWrapperOrder={['label', 'input', 'description']}
          clearable
          value={nodeId}
          onChange={setNodeId}
        />
      )}
    </Form>
  );
}

export function UserForm({ user, onSaved }: { user: Schemas['User']; onSaved: () => void }): ReactNode {
  const stored = useQuery('get', '/api/users/{id}', byId(user.id), { gcTime: 0 }).data ?? user;
  const { form, patch } = useEditForm({ stored, toValues, toBody, validate: { name: required } });
  const save = (): Promise<void> =>
    patch((body) => dataOf(api.PATCH('/api/users/{id}', { ...byId(user.id), body }))).then(onSaved);
  return (
    <Form form={form} submit={t('Save', '保存')} onSubmit={save}>
      <UserFields form={form} keepsRole={user.isFirstAdmin} />
      {stored.role === 'admin' && form.values.role !== 'admin' && (
        <Notice tone="warn">
          {t(
            "Their programs stop, what they share is withdrawn, and their nodes and services no longer reach private networks. Other users' nodes that follow their profiles lose those tools, or where they are customised keep them with all restrictions.",
            '对方的本地程序会停止，其共享的内容会收回，其节点和服务也不能再访问内网。使用其方案的其他用户的节点将失去这些工具；已单独定制的则连同全部限制一起保留。',
          )}
        </Notice>
      )}
      {stored.keyCount > 0 && endsKeys(stored.role, form.values.role) && (
        <Notice tone="warn">
          {t(
            'Their API keys are revoked, except those for one of their own nodes.',
            '对方的 API 密钥将被撤销，仅限其自有节点的密钥除外。',
          )}
        </Notice>
      )}
      {stored.role !== 'admin' && form.values.role === 'admin' && stored.serviceCount > 0 && (
        <Notice tone="warn">
          {t(
            'The services that they have added may then reach private networks.',
            '对方已添加的服务随后将可以访问内网。',
          )}
        </Notice>
      )}
    </Form>
  );
}

function UserFields({
  form,
  keepsRole,
}: {
  form: UseFormReturnType<Values>;
  keepsRole?: boolean;
}): ReactNode {
  const provided =
    useQuery('get', '/api/auth').data?.hasRolesFromProvider &&
    t(
      'Each login through the identity provider replaces it with the role given there.',
      '每次通过身份提供方登录时，都会改为那边授予的角色。',
    );
  const cap = (field: keyof Values, label: string, min = 0): ReactNode => (
    <NumberInput
      flex="1 1 7rem"
      label={label}
      placeholder={t('No limit', '不限')}
      min={min}
      hideControls
      allowDecimal={false}
      allowNegative={false}
      {...form.getInputProps(field)}
    />
  );
  return (
    <>
      <TextInput
        label={t('The name that they log in with', '对方的登录名')}
        maxLength={100}
        data-autofocus
        {...form.getInputProps('name')}
      />
      {!keepsRole && (
        <Radio.Group label={t('Role', '角色')} description={provided} {...form.getInputProps('role')}>
          <Stack gap="xs" mt={4}>
            {Object.entries(roles()).map(([value, words]) => (
              <Radio key={value} value={value} {...words} />
            ))}
          </Stack>
        </Radio.Group>
      )}
      {form.values.role === 'member' && (
        <Group gap="xs" align="flex-start">
          {cap('maxNodes', t('Maximum nodes', '节点上限'))}
          {cap('maxServices', t('Maximum services', '服务上限'))}
          {cap('calls', t('Maximum calls', '调用上限'), 1)}
          <Select
            flex="1 1 7rem"
            label={t('Per', '周期')}
            allowDeselect={false}
            data={periodOptions()}
            {...form.getInputProps('per')}
          />
        </Group>
      )}
    </>
  );
}
