import { Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, byId, type Schemas } from '../../api/client';
import { explainFault } from '../../api/explain';
import { count, t } from '../../language';
import { TrustButton } from '../../parts/certificate';
import { Ago, Countdown } from '../../parts/time';
import { Chip } from '../../parts/tone';

export const statusLabel = (status: Schemas['NodeStatus']): string =>
  ({
    connected: t('Connected', '已连接'),
    disconnected: t('Disconnected', '未连接'),
    disabled: t('Disabled', '已停用'),
  })[status];

export const STATUS_TONES = { connected: 'good', disconnected: 'warn', disabled: 'off' } as const;

export function NodeStatus({ node }: { node: Schemas['Node'] }): ReactNode {
  const isDown = node.status === 'disconnected';
  return (
    <Stack gap={4} className="wide">
      <Group gap="xs">
        <Chip tone={STATUS_TONES[node.status]}>{statusLabel(node.status)}</Chip>
        <Text size="sm" c="dimmed">
          {t(count(node.toolCount, 'tool'), `${node.toolCount} 个工具`)}
          {isDown && (
            <>
              {' '}
              · {node.nextAttemptAt ? <Countdown to={node.nextAttemptAt} /> : t('Connecting…', '正在连接…')}
            </>
          )}
          {!node.address && ` · ${t('No address', '没有地址')}`}
        </Text>
      </Group>
      {isDown && node.lastError && (
        <Text size="sm">
          {node.cannotConnect && <b>{t('Cannot connect. ', '无法连接。')}</b>}
          {explainFault(node.lastError)}
        </Text>
      )}
      {isDown && (
        <TrustButton
          fault={node.lastError}
          onTrust={(trustedCertificate) =>
            api.PATCH('/api/mcp-servers/{id}', { ...byId(node.id), body: { trustedCertificate } })
          }
        />
      )}
      {node.servicesDown.length > 0 && (
        <Text size="sm" c="var(--warn)">
          {t(`Service down: ${node.servicesDown.join(', ')}`, `服务不可用：${node.servicesDown.join('、')}`)}
        </Text>
      )}
    </Stack>
  );
}

export const NodeTimes = ({ node }: { node: Schemas['Node'] }): ReactNode => (
  <Text size="xs" c="dimmed">
    {t('Last connected: ', '上次连接：')}
    <Ago time={node.lastConnectedAt} />
    <br />
    {t('Last disconnected: ', '上次断开：')}
    <Ago time={node.lastDisconnectedAt} />
  </Text>
);
