import { Anchor, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { ALL, type Schemas, useQuery } from '../../api/client';
import { explainFault } from '../../api/explain';
import { t } from '../../language';
import { Section } from '../../parts/page';
import { Notice } from '../../parts/tone';

/** `nodes` are the first few of the `total` that are disconnected. */
export function Attention({ nodes, total }: { nodes: Schemas['Node'][]; total: number }): ReactNode {
  const services = useQuery('get', '/api/mcp-services', { params: { query: ALL } }).data?.items ?? [];
  const file = useQuery('get', '/api/config-file').data;
  const matters = [
    ...(file?.error ? [{ name: t('Config file', '配置文件'), to: '/services', fault: file.error }] : []),
    ...(file?.problems ?? [])
      .slice(0, 5)
      .map(({ entry, error }) => ({ name: entry, to: '/services', fault: error })),
    ...services
      .filter((each) => each.isEnabled && !each.isMissing && !each.isOverridden && each.health.cause)
      .map(({ name, health }) => ({ name, to: '/services', fault: health.cause })),
    ...nodes.map(({ id, name, lastError }) => ({ name, to: `/nodes/${id}`, fault: lastError })),
  ];
  if (matters.length === 0) return <Notice tone="good">{t('Nothing needs attention.', '一切正常。')}</Notice>;
  return (
    <Section title={t('Needs attention', '需要处理')}>
      {matters.map(({ name, to, fault }, index) => (
        <Text key={index} size="sm">
          <Anchor component={Link} to={to} inherit fw={600} underline="always">
            {name}
          </Anchor>{' '}
          {fault ? explainFault(fault) : t('Connecting…', '正在连接…')}
        </Text>
      ))}
      {total > nodes.length && (
        <Anchor component={Link} to="/nodes?status=disconnected" size="sm">
          {t(`All ${total} disconnected nodes`, `查看全部 ${total} 个未连接节点`)}
        </Anchor>
      )}
    </Section>
  );
}
