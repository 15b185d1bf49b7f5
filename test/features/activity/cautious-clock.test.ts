import { CautiousClock } from '../../../src/features/activity/cautious-clock.js';
import { DAY_MS, HOUR_MS } from '../../../src/platform/time.js';
import { ManualClock } from '../../support/clock.js';

test('it follows a jump forward after a day, and a jump back at once', () => {
  const monotonic = new ManualClock();
  const clock = new CautiousClock(monotonic, 0);
  const daysAheadAfter = (hours, shiftDays) => {
    monotonic.freeze(hours * HOUR_MS);
    return (clock.read(monotonic.now() + shiftDays * DAY_MS).getTime() - monotonic.now()) / DAY_MS;
  };
  expect([
    daysAheadAfter(0, 30),
    daysAheadAfter(23, 30),
    daysAheadAfter(2, 30),
    daysAheadAfter(1, 5),
  ]).toEqual([0, 0, 30, 5]);
});
