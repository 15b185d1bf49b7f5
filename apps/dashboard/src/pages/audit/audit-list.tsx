import { Badge, Code, Group, Text } from '@mantine/core';
import { ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { AUDIT_ACTIONS } from '../../../../../src/contracts/audit-actions';
import type { Schemas } from '../../api/client';
import { t } from '../../language';
import { Empty } from '../../parts/loaded';
import { type Paged, PagedRows } from '../../parts/paged-rows';
import { fullTime } from '../../parts/time';

type Entry = Schemas['AuditEntry'];

export const actionLabel = (action: Entry['action']): string =>
  t(AUDIT_ACTIONS[action][0], AUDIT_ACTIONS[action][1]);

const kindLabel = (kind: Entry['subjects'][number]['kind']): string =>
  ({
    user: t('User', '用户'),
    key: t('Key', '密钥'),
    profile: t('Profile', '方案'),
    service: t('Service', '服务'),
    node: t('Node', '节点'),
  })[kind];

/** Who did it, by which way in and from where, as far as the reader is told. */
function originOf({ via, userName, keyName, address }: Entry): string {
  const way = {
    login: !userName && t('an admin', '管理员'),
    key: keyName ? t(`with the key ${keyName}`, `使用密钥 ${keyName}`) : t('an admin', '管理员'),
    password: t('with a password', '使用密码'),
    oidc: t('through the identity provider', '通过身份提供方'),
    link: t('by a link', '通过链接'),
    file: t('from the config file or the environment', '来自配置文件或环境变量'),
    command: t('by a command on the server', '通过服务器上的命令'),
  }[via];
  return [userName, way, address].filter(Boolean).join(' · ');
}

export function AuditList(paged: Paged<Entry>): ReactNode {
  return (
    <PagedRows
      {...paged}
      empty={<Empty icon={ScrollText} text={t('No entries were found.', '没有找到记录。')} />}
    >
      {(entry) => <EntryRow key={entry.id} entry={entry} />}
    </PagedRows>
  );
}

function EntryRow({ entry }: { entry: Entry }): ReactNode {
  const { action, at, subjects, subjectCount, fields } = entry;
  const more = subjectCount - subjects.length;
  return (
    <>
      <Group gap={6}>
        <Text size="sm" fw={600}>
          {actionLabel(action)}
        </Text>
        {subjects.map(({ kind, id, name }) => (
          <Badge key={id} maw="100%" title={name}>
            {kindLabel(kind)}
            {t(': ', '：')}
            {name}
          </Badge>
        ))}
        {more > 0 && (
          <Text size="sm">{t(`and ${more.toLocaleString('en')} more`, `等 ${subjectCount} 项`)}</Text>
        )}
      </Group>
      {fields.length > 0 && (
        <Group gap={4} my={4}>
          {fields.map(({ name, value }) => (
            <Code key={name}>{value === undefined ? name : `${name} = ${value}`}</Code>
          ))}
        </Group>
      )}
      <Text size="xs" c="dimmed">
        {fullTime(at)} · {originOf(entry)}
      </Text>
    </>
  );
}
