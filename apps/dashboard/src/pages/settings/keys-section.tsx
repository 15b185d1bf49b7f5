import { Anchor, Button, Checkbox, Group, Select, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { KeyRound, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ALL, api, byId, dataOf, type Schemas, useQuery } from '../../api/client';
import { now } from '../../api/clock';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { IconButton } from '../../parts/buttons';
import { confirm, openDialog } from '../../parts/dialogs';
import { Form, required } from '../../parts/form';
import { Empty, Loaded } from '../../parts/loaded';
import { Rows, Section } from '../../parts/page';
import { ShownOnce } from '../../parts/shown-once';
import { Ago, fullTime, useNow } from '../../parts/time';
import { Chip } from '../../parts/tone';

const DAY_MS = 86_400_000;
const LIFETIMES = [7, 30, 90, 365];

export function KeysSection(): ReactNode {
  const keys = useQuery('get', '/api/keys', { params: { query: ALL } });
  const title = t('Create a key', '创建密钥');
  return (
    <Section
      title={t('API keys', 'API 密钥')}
      manual="users.md#keys"
      hint={
        <>
          {t('For scripts and other programs. ', '供脚本和其他程序使用。')}
          <Anchor href="/api/docs" inherit underline="always">
            {t('API reference', 'API 文档')}
          </Anchor>
        </>
      }
      actions={
        <Button leftSection={<Plus size={16} />} onClick={() => openDialog(title, () => <NewKey />)}>
          {title}
        </Button>
      }
    >
      <Loaded query={keys}>
        {({ items }) =>
          items.length ? (
            <Rows>
              {items.map((apiKey) => (
                <KeyRow key={apiKey.id} apiKey={apiKey} />
              ))}
            </Rows>
          ) : (
            <Empty
              icon={KeyRound}
              text={t(
                'No keys yet. Create one for each program that uses the API.',
                '还没有密钥。请为每个使用 API 的程序创建一个。',
              )}
            />
          )
        }
      </Loaded>
    </Section>
  );
}

function KeyRow({
  apiKey: { id, name, prefix, userName, nodeName, isReadOnly, mayChat, createdAt, expiresAt },
}: {
  apiKey: Schemas['ApiKey'];
}): ReactNode {
  const { isAdmin, hasSeveralUsers } = useUser();
  const ofMaker = hasSeveralUsers ? t('Acts for its creator', '权限同创建者') : t('Admin', '管理员');
  const revoke = (): void =>
    confirm(
      t(`Revoke ${name}?`, `撤销 ${name}？`),
      t('Every program that uses this key stops working at once.', '使用该密钥的所有程序会立即失效。'),
      t('Revoke', '撤销'),
      () => api.DELETE('/api/keys/{id}', byId(id)),
    );
  return (
    <Group justify="space-between" wrap="nowrap">
      <div>
        <Group gap={6}>
          <Text fw={600}>{name}</Text>
          {isReadOnly && <Chip tone="off">{t('Read-only', '只读')}</Chip>}
          {nodeName !== null && mayChat && <Chip tone="off">{t('May chat', '可聊天')}</Chip>}
          {expiresAt && <Expiry time={expiresAt} />}
        </Group>
        <Text size="xs" c="dimmed">
          {prefix}… · {nodeName === null ? ofMaker : t(`Only for ${nodeName}`, `仅限 ${nodeName}`)} ·{' '}
          {isAdmin && hasSeveralUsers && t(`made by ${userName} · `, `由 ${userName} 创建 · `)}
          <Ago time={createdAt} />
        </Text>
      </div>
      <IconButton icon={Trash2} label={t(`Revoke ${name}`, `撤销 ${name}`)} onClick={revoke} />
    </Group>
  );
}

function Expiry({ time }: { time: string }): ReactNode {
  const hasPassed = Date.parse(time) <= useNow(20_000);
  return hasPassed ? (
    <Chip tone="bad">{t('Expired', '已过期')}</Chip>
  ) : (
    <Text size="xs" c="dimmed">
      {t(`until ${fullTime(time)}`, `有效期至 ${fullTime(time)}`)}
    </Text>
  );
}

function NewKey(): ReactNode {
  const [key, setKey] = useState<string>();
  const form = useForm({
    initialValues: { name: '', isReadOnly: false, days: '' },
    validate: { name: required },
  });
  async function create({ days, ...fields }: typeof form.values): Promise<void> {
    const expiresAt = days ? new Date(now() + Number(days) * DAY_MS).toISOString() : null;
    setKey((await dataOf(api.POST('/api/keys', { body: { ...fields, expiresAt } }))).key);
  }
  if (key)
    return (
      <ShownOnce secret={key}>
        {t('Copy the key now. It is shown only this once.', '请立即复制，密钥只显示这一次。')}
      </ShownOnce>
    );
  return (
    <Form form={form} submit={t('Create', '创建')} onSubmit={create}>
      <TextInput
        label={t('What is it for?', '用途')}
        maxLength={100}
        data-autofocus
        {...form.getInputProps('name')}
      />
      <Select
        label={t('It expires', '有效期')}
        allowDeselect={false}
        data={[
          { value: '', label: t('Never', '永不过期') },
          ...LIFETIMES.map((days) => ({ value: `${days}`, label: t(`In ${days} days`, `${days} 天`) })),
        ]}
        {...form.getInputProps('days')}
      />
      <Checkbox
        label={t('Read-only: it changes nothing and calls nothing', '只读：不能修改或调用任何内容')}
        {...form.getInputProps('isReadOnly', { type: 'checkbox' })}
      />
    </Form>
  );
}
