import { maxBy } from 'es-toolkit/array';
import { sumBy } from 'es-toolkit/math';
import type { ConnectionPeriod } from '../../engine/state/status-store.js';
import { DAY_MS } from '../../platform/time.js';

const BEATS = 48;

/** A restart for new tools leaves a gap of about a second, which is no outage. */
const HARMLESS_GAP_MS = 5000;

/** `mixed` is connected for a part of the time, or with a loss. `none` is before the node first connected. */
export type Beat = 'up' | 'mixed' | 'down' | 'none';

const connectedMs = (periods: ConnectionPeriod[], from: number, to: number): number =>
  sumBy(periods, ({ startedAt, endedAt }) =>
    Math.max(0, Math.min(endedAt?.getTime() ?? to, to) - Math.max(startedAt.getTime(), from)),
  );

/** A connection that began while the clock was ahead is taken to have begun when the one before it ended. */
export function withPossibleStarts(periods: ConnectionPeriod[], now: number): ConnectionPeriod[] {
  const ends = periods.flatMap(({ endedAt }) => endedAt?.getTime() ?? []);
  return periods.map((period) => {
    const end = period.endedAt?.getTime() ?? now;
    if (period.startedAt.getTime() <= end + HARMLESS_GAP_MS) return period;
    return {
      ...period,
      startedAt: new Date(
        maxBy(
          ends.filter((each) => each < end),
          Number,
        ) ?? 0,
      ),
    };
  });
}

/** The share of a period for which a node was connected, counted from its first connection. Null if it never had one. */
export function uptime(
  periods: ConnectionPeriod[],
  firstAt: Date | null,
  periodMs: number,
  now: number,
): number | null {
  const from = Math.max(now - periodMs, firstAt?.getTime() ?? now);
  return from < now ? connectedMs(periods, from, now) / (now - from) : null;
}

/** The last 24 hours in equal steps, oldest first. */
export const heartbeat = (periods: ConnectionPeriod[], firstAt: Date | null, now: number): Beat[] =>
  Array.from({ length: BEATS }, (_, index) => {
    const to = now - ((BEATS - 1 - index) * DAY_MS) / BEATS;
    const from = Math.max(to - DAY_MS / BEATS, firstAt?.getTime() ?? Infinity);
    if (from >= to) return 'none';
    const connected = connectedMs(periods, from, to);
    if (connected === 0) return 'down';
    const wasLost = periods.some(
      ({ endedAt, cause }) => cause && endedAt && endedAt.getTime() >= from && endedAt.getTime() <= to,
    );
    return wasLost || to - from - connected > HARMLESS_GAP_MS ? 'mixed' : 'up';
  });
