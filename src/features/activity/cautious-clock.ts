import { type Clock, DAY_MS } from '../../platform/time.js';

/**
 * The time by which old records are deleted. It follows a jump forward only when the new time has held for a day, since a
 * wrong clock would otherwise erase the logs for good.
 */
export class CautiousClock {
  /** What the wall clock has shown lately, each with its time on the monotonic clock. */
  private readings: { wall: number; at: number }[];

  /** @param lastKnown the latest time that what was stored before this start vouches for */
  constructor(
    private readonly clock: Pick<Clock, 'now'>,
    lastKnown: number,
  ) {
    this.readings = [{ wall: lastKnown, at: clock.now() }];
  }

  read(wall: number): Date {
    const now = this.clock.now();
    this.readings = [...this.readings.filter(({ at }) => now - at < DAY_MS), { wall, at: now }];
    return new Date(Math.min(...this.readings.map((reading) => reading.wall + (now - reading.at))));
  }
}
