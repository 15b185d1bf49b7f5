import { Text } from '@mantine/core';
import { Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { byId, type Schemas, useQuery } from '../../api/client';
import { explainFault } from '../../api/explain';
import { t } from '../../language';
import { Empty, Loaded } from '../../parts/loaded';
import { Rows, Section } from '../../parts/page';
import { Caption } from '../../parts/text';
import { fullTime } from '../../parts/time';
import { percent } from './heartbeat-bar';

export function ConnectionHistory({ node }: { node: Schemas['Node'] }): ReactNode {
  const history = useQuery('get', '/api/mcp-servers/{id}/history', byId(node.id));
  return (
    <Loaded query={history}>
      {({ items, uptime24h, uptime30d }) => (
        <Section
          title={t('Connections')}
          manual="nodes.md#staying-connected"
          hint={t('Uptime: {uptime24h} over 24 hours, {uptime30d} over 30 days.', {
            uptime24h: percent(uptime24h),
            uptime30d: percent(uptime30d),
          })}
        >
          {node.address && (
            <Caption ff="monospace">
              {node.address} · {node.dialect}
            </Caption>
          )}
          {items.length === 0 ? (
            <Empty icon={Unplug} text={t('It has not connected yet. Give it an address and enable it.')} />
          ) : (
            <Rows>
              {items.map(({ connectedAt, disconnectedAt, cause }) => (
                <div key={connectedAt}>
                  <Text size="sm">
                    {fullTime(connectedAt)} – {disconnectedAt ? fullTime(disconnectedAt) : t('now')}
                  </Text>
                  {disconnectedAt && (
                    <Text size="xs" c={cause ? 'var(--warn)' : 'dimmed'}>
                      {cause ? explainFault(cause) : t('Switchboard closed it, for a change or a stop.')}
                    </Text>
                  )}
                </div>
              ))}
            </Rows>
          )}
        </Section>
      )}
    </Loaded>
  );
}
