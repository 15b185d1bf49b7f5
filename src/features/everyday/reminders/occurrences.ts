// The times at which a schedule is due.
import { memoize } from 'es-toolkit/function';
import { DAYS } from '../../../contracts/rules.js';
import { isLunar, parseRepeat, type Repeat, type Schedule } from '../../../contracts/schedule.js';
import { dateIn, momentOf } from '../../../platform/calendar.js';
import { DAY_MS } from '../../../platform/time.js';

/** Two years hold an occurrence of any schedule. */
const SEARCHED_DAYS = 800;

export interface CalendarDay {
  /** It is negative for a leap month. */
  month: number;
  day: number;
  daysInMonth: number;
}

/** A day is given as its midnight in UTC. */
type Calendar = (day: Date) => CalendarDay;

const solar: Calendar = (day) => ({
  month: day.getUTCMonth() + 1,
  day: day.getUTCDate(),
  daysInMonth: new Date(Date.UTC(day.getUTCFullYear(), day.getUTCMonth() + 1, 0)).getUTCDate(),
});

/** Converting a day takes long, and all schedules search the same few thousand. */
const lunarDays = { chinese: new Map<number, CalendarDay>(), vietnamese: new Map<number, CalendarDay>() };

/** The lunar calendar is loaded only for a schedule that needs it. */
export async function calendarOf(repeat: Repeat, name: Schedule['calendar']): Promise<Calendar> {
  if (!isLunar(repeat)) return solar;
  const [{ SolarDay }, calendars] = await Promise.all([import('tyme4ts'), import('../clock/lunar.js')]);
  const convert: Calendar = (day) =>
    calendars[name ?? 'chinese'].dateOf(
      SolarDay.fromYmd(day.getUTCFullYear(), day.getUTCMonth() + 1, day.getUTCDate()),
    );
  return memoize(convert, { cache: lunarDays[name ?? 'chinese'], getCacheKey: Number });
}

export const weekdayOf = (day: Date): (typeof DAYS)[number] => DAYS.at(day.getUTCDay() - 1) ?? 'sun';

/** A month that is too short has the occurrence on its last day. */
const isOn = (wanted: number, { day, daysInMonth }: CalendarDay): boolean =>
  day === Math.min(wanted, daysInMonth);

function fallsOn(repeat: Repeat, day: Date, start: Date, calendar: Calendar): boolean {
  const daysSinceStart = (day.getTime() - start.getTime()) / DAY_MS;
  if (daysSinceStart < 0) return false;
  if ('count' in repeat) return daysSinceStart % repeat.count === 0;
  if (repeat.every === 'week') return repeat.days.includes(weekdayOf(day));
  const found = calendar(day);
  if (repeat.every === 'month') return repeat.days.some((wanted) => isOn(wanted, found));
  const first = calendar(start);
  return daysSinceStart === 0 || (found.month === Math.abs(first.month) && isOn(first.day, found));
}

/** A yearly search leaves out the rest of a month that is not the one in which the schedule starts. */
function daysToSkip({ month, day, daysInMonth }: CalendarDay, first: CalendarDay, step: 1 | -1): number {
  if (Math.abs(month) === Math.abs(first.month)) return 0;
  return step > 0 ? daysInMonth - day : day - 1;
}

/** Gives the first occurrence after a time or, with a step of -1, the last one up to it. */
async function search(schedule: Schedule, time: number, step: 1 | -1): Promise<number | undefined> {
  const { start, timeZone } = schedule;
  const repeat = parseRepeat(schedule.repeat) as Repeat;
  if (repeat.every === 'minute') {
    const [first, everyMs] = [momentOf(start, timeZone), repeat.count * 60_000];
    const passed = Math.max(Math.floor((time - first) / everyMs), -1) + Number(step > 0);
    return passed < 0 ? undefined : first + passed * everyMs;
  }
  const calendar = await calendarOf(repeat, schedule.calendar);
  const firstDay = new Date(start.slice(0, 10));
  // It begins a day early, since daylight saving may move a time into the next day.
  const from = Math.max(Date.parse(dateIn(timeZone, time)) - Number(step > 0) * DAY_MS, firstDay.getTime());
  for (let count = 0; count < SEARCHED_DAYS; count++) {
    const day = new Date(from + count * step * DAY_MS);
    if (repeat.every === 'year') count += daysToSkip(calendar(day), calendar(firstDay), step);
    if (!fallsOn(repeat, day, firstDay, calendar)) continue;
    const moment = momentOf(day.toISOString().slice(0, 10) + start.slice(10), timeZone);
    if (moment > time === step > 0) return moment;
  }
  return undefined;
}

export const nextOccurrence = async (schedule: Schedule, after: number): Promise<number> =>
  (await search(schedule, after, 1)) as number;

export const lastOccurrence = (schedule: Schedule, upTo: number): Promise<number | undefined> =>
  search(schedule, upTo, -1);
