import { DAY_MS, HOUR_MS } from '../../platform/time.js';

/** Every zone's day starts on a quarter of an hour. */
const QUARTER_MS = HOUR_MS / 4;

export function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

/** The starts of the last steps of equal length, oldest first. The last one ends with the current hour. */
export function stepStarts(count: number, stepMs: number, now: number): Date[] {
  const end = (Math.floor(now / HOUR_MS) + 1) * HOUR_MS;
  return Array.from({ length: count }, (_, step) => new Date(end - (count - step) * stepMs));
}

/** The starts of the last calendar days in a zone, oldest first, today's among them. */
export function dayStarts(count: number, timeZone: string, now: number): Date[] {
  const calendar = new Intl.DateTimeFormat('en', { timeZone });
  const starts: Date[] = [];
  for (let at = now - (now % QUARTER_MS); starts.length < count;) {
    const day = calendar.format(at);
    while (calendar.format(at - QUARTER_MS) === day) at -= QUARTER_MS;
    starts.unshift(new Date(at));
    // Into the day before, however short the clocks have made it.
    at -= DAY_MS - 3 * HOUR_MS;
  }
  return starts;
}
