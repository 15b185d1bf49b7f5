import type { Translate } from '../../../contracts/language.js';
import { type Day, DAYS, type Hours, nameOfDay } from '../../../contracts/rules.js';

/** As a clock on the wall shows it. Times such as `07:30` compare as text. */
export interface WallTime {
  day: string;
  time: string;
}

const dayAfter = (day: string, days: number): Day =>
  DAYS.at((DAYS.indexOf(day as Day) + days) % DAYS.length) as Day;

/** Hours that pass midnight belong to the day on which they begin. */
export function isOpen({ from, to, days = [...DAYS] }: Hours, { day, time }: WallTime): boolean {
  const beganToday = time >= from && (time < to || to < from) && days.includes(day as Day);
  const beganYesterday = to < from && time < to && days.includes(dayAfter(day, -1));
  return beganToday || beganYesterday;
}

/** Says when all of these hours are next open together. Empty if they never are. */
export function sayNextOpening(all: Hours[], now: WallTime, t: Translate): string {
  const starts = all.map(({ from }) => from).toSorted();
  for (let ahead = 0; ahead <= DAYS.length; ahead++) {
    const day = dayAfter(now.day, ahead);
    const time = starts.find(
      (start) => (ahead > 0 || start > now.time) && all.every((hours) => isOpen(hours, { day, time: start })),
    );
    if (!time) continue;
    return t('Try again {ahead, plural, =0 {today} =1 {tomorrow} other {on {day}}} at {time}.', {
      ahead,
      day: nameOfDay(day, t),
      time,
    });
  }
  return '';
}
