import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { ALL, type Schemas, useQuery } from '../../api/client';
import { explainFault } from '../../api/explain';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { InlineLink, PageLink } from '../../parts/links';
import { Section } from '../../parts/page';
import { Notice } from '../../parts/tone';
import { explainUndelivered } from '../settings/alerts-section';

interface Matter {
  name: string;
  to: string;
  text: string;
}

/** `nodes` are the first few of the `total` that are disconnected. */
export function Attention({ nodes, total }: { nodes: Schemas['Node'][]; total: number }): ReactNode {
  const { isAdmin, mayAct, labelOf } = useUser();
  const services = useQuery('get', '/api/mcp-services', { params: { query: ALL } }).data?.items;
  const file = useQuery('get', '/api/config-file', undefined, { enabled: isAdmin }).data;
  const alerts = useQuery('get', '/api/alerts', undefined, { enabled: mayAct }).data;
  const matter = (name: string, to: string, fault: Schemas['Fault'] | null): Matter => ({
    name,
    to,
    text: fault ? explainFault(fault) : t('Connecting…'),
  });
  const matters: Matter[] = [
    ...(alerts?.undelivered
      ? [{ name: t('Alerts'), to: '/settings', text: explainUndelivered(alerts.undelivered) }]
      : []),
    ...(file?.error ? [matter(t('Config file'), '/services', file.error)] : []),
    ...(file?.problems ?? []).slice(0, 5).map(({ entry, error }) => matter(entry, '/services', error)),
    ...(services ?? [])
      .filter((each) => each.isEnabled && !each.isMissing && !each.isOverridden && each.health.cause)
      .map((each) => matter(labelOf(each), '/services', each.health.cause)),
    ...nodes.map((node) => matter(labelOf(node), `/nodes/${node.id}`, node.lastError)),
  ];
  if (matters.length === 0)
    return (
      services &&
      (file || !isAdmin) &&
      (alerts || !mayAct) && <Notice tone="good">{t('Nothing needs attention.')}</Notice>
    );
  return (
    <Section title={t('Needs attention')}>
      <Stack role="list">
        {matters.map(({ name, to, text }, index) => (
          <Text key={index} size="sm" role="listitem">
            <InlineLink to={to} fw={600}>
              {name}
            </InlineLink>{' '}
            {text}
          </Text>
        ))}
      </Stack>
      {total > nodes.length && (
        <PageLink to="/nodes?status=disconnected" size="sm">
          {t('All {total} disconnected nodes', { total })}
        </PageLink>
      )}
    </Section>
  );
}
