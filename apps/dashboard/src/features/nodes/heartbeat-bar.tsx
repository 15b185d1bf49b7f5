import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { KEEP_PREVIOUS, type Schemas, useQuery } from '../../api/client';
import { t } from '../../language';
import { Caption } from '../../parts/text';

export const percent = (share: number | null): string =>
  share === null ? '–' : `${Math.floor(share * 1000) / 10}%`;

export function useHeartbeats(nodeIds: string[]): (nodeId: string) => Schemas['Heartbeat'] | undefined {
  const { data } = useQuery(
    'get',
    '/api/heartbeats',
    { params: { query: { ids: nodeIds.join() } } },
    KEEP_PREVIOUS,
  );
  return (nodeId) => data?.items.find((heartbeat) => heartbeat.nodeId === nodeId);
}

/** The last 24 hours in half hours. A beat's height tells its state too, for those who cannot tell the colours apart. */
export function HeartbeatBar({ heartbeat }: { heartbeat?: Schemas['Heartbeat'] }): ReactNode {
  const { beats = [], uptime24h = null } = heartbeat ?? {};
  const label = t('Connected for {uptime24h} of the last 24 hours', { uptime24h: percent(uptime24h) });
  return (
    <Group gap={6} wrap="nowrap" h={20}>
      <div className="heartbeat" role="img" aria-label={label} title={label}>
        {beats.map((beat, index) => (
          <span key={index} data-beat={beat} />
        ))}
      </div>
      <Caption miw={88} flex="none">
        {t('Uptime {percent}', { percent: percent(uptime24h) })}
      </Caption>
    </Group>
  );
}
