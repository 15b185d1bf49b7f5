import { Injectable } from '@nestjs/common';
import { Registry } from '../../engine/state/registry.js';
import { StatusStore } from '../../engine/state/status-store.js';
import { isoOrNull, type ListQuery } from '../../platform/http/conventions.js';
import { DAY_MS, HOUR_MS } from '../../platform/time.js';
import type { HeartbeatListDto, HistoryDto, StatsDto, StatsQuery } from './activity.dto.js';
import { ActivityRepository } from './activity.repository.js';
import { CallLog } from './call-log.js';
import { heartbeat, uptime } from './uptime.js';

const RANGES = { '24h': { steps: 24, stepMs: HOUR_MS }, '30d': { steps: 30, stepMs: DAY_MS } };
const NO_CALLS = { calls: 0, failures: 0, meanMs: null, maxMs: null };

@Injectable()
export class ActivityService {
  constructor(
    private readonly reader: ActivityRepository,
    private readonly callLog: CallLog,
    private readonly registry: Registry,
    private readonly statuses: StatusStore,
  ) {}

  async stats({ range }: StatsQuery): Promise<StatsDto> {
    const { steps, stepMs } = RANGES[range];
    const since = new Date((Math.floor(Date.now() / HOUR_MS) + 1) * HOUR_MS - steps * stepMs);
    const figures = await this.reader.series(since, stepMs);
    return {
      series: Array.from({ length: steps }, (_, step) => ({
        at: new Date(since.getTime() + step * stepMs).toISOString(),
        ...(figures.get(step) ?? NO_CALLS),
      })),
      slowest: await this.reader.topTools(since, 'meanMs'),
      mostFailing: await this.reader.topTools(since, 'failures'),
      droppedRecords: this.callLog.dropped,
    };
  }

  async heartbeats(nodeIds: string[]): Promise<HeartbeatListDto> {
    const all = await this.reader.periods(nodeIds, new Date(Date.now() - DAY_MS));
    const now = Date.now();
    const items = nodeIds.map((nodeId) => {
      const periods = all.filter((period) => period.nodeId === nodeId);
      const { firstConnectedAt } = this.statuses.of(nodeId);
      return {
        nodeId,
        beats: heartbeat(periods, firstConnectedAt, now),
        uptime24h: uptime(periods, firstConnectedAt, DAY_MS, now),
      };
    });
    return { items, total: items.length };
  }

  async history(nodeId: string, { limit, offset }: ListQuery): Promise<HistoryDto> {
    const periods = await this.reader.periods(
      [this.registry.node(nodeId).id],
      new Date(Date.now() - 30 * DAY_MS),
    );
    const over = (days: number): number | null =>
      uptime(periods, this.statuses.of(nodeId).firstConnectedAt, days * DAY_MS, Date.now());
    const items = periods.slice(offset, offset + limit).map(({ startedAt, endedAt, cause }) => ({
      connectedAt: startedAt.toISOString(),
      disconnectedAt: isoOrNull(endedAt),
      cause,
    }));
    return { items, total: periods.length, uptime24h: over(1), uptime30d: over(30) };
  }
}
