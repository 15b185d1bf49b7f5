import fc from 'fast-check';
import { heartbeat, uptime, withPossibleStarts } from '../../../src/features/activity/uptime.js';
import { DAY_MS } from '../../../src/platform/time.js';

const HOUR = 3_600_000;
const now = 100 * DAY_MS;
const period = (fromHours, toHours?, cause = null): any => ({
  startedAt: new Date(now - fromHours * HOUR),
  endedAt: toHours === undefined ? null : new Date(now - toHours * HOUR),
  cause,
});

test('uptime and the heartbeat count from the first connection', () => {
  const periods = [period(3, 2.25, { code: 'endpoint_silent' }), period(1)];
  const first = periods[0].startedAt;
  expect(uptime(periods, first, DAY_MS, now)).toBeCloseTo(1.75 / 3);
  expect(uptime([], null, DAY_MS, now)).toBeNull();
  expect(heartbeat(periods, first, now).slice(-8)).toEqual([
    'none',
    'none',
    'up',
    'mixed',
    'down',
    'down',
    'up',
    'up',
  ]);
});

test('uptime stays between none and all of the time', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.integer({ min: 1, max: 1000 }), { minLength: 1 }), (hours) => {
      const edges = hours.toSorted((a, b) => b - a);
      const periods = edges.flatMap((edge, index) => (index % 2 ? [] : period(edge, edges[index + 1])));
      const share = uptime(periods, periods[0].startedAt, DAY_MS, now);
      expect(share >= 0 && share <= 1).toBe(true);
    }),
  );
});

test('a connection that began while the clock was ahead counts as up', () => {
  const periods = withPossibleStarts([period(-720), period(4, 3)], now);
  expect(uptime(periods, period(4).startedAt, DAY_MS, now)).toBe(1);
});
