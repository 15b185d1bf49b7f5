// Works out when something is due, from what a model or a person has given.
import { phrase, type Translate } from '../../../contracts/language.js';
import {
  isLunar,
  parseRepeat,
  type Repeat,
  type Schedule,
  type When,
  writeRepeat,
} from '../../../contracts/schedule.js';
import { dateIn, localTimeIn, momentOf, sayTime } from '../../../platform/calendar.js';
import { invalidInput, type Problem } from '../../../platform/errors/problem.js';
import { DAY_MS } from '../../../platform/time.js';
import { calendarOf, nextOccurrence, weekdayOf } from './occurrences.js';
import { withTimeRead } from './vietnamese-time.js';

const MAX_YEARS = 10;
const ONCE = /^(|once|none|no|never|null|false|一次|不重复|m[ộo]t l[ầa]n|kh[ôo]ng( l[ặa]p( l[ạa]i)?)?)$/i;
/** A day, a time of day, and perhaps an offset. */
const AT =
  /^(.*?)(?:(?<![a-z])T|[\s,]*)(?:\bat )?(?<![\d+:.])(\d\d?)(?::(\d\d)(?::(\d\d)(\.\d+)?)?|(?= ?[ap]\.?m)) ?(?:([ap])\.?m\.?)? ?(Z|[+-]\d\d(?::?\d\d)?)?$/i;

export interface Timing {
  at?: string | null;
  inMinutes?: number | null;
  repeat?: string | null;
}

export interface Present {
  now: number;
  timeZone: string;
  t: Translate;
}

/** The first time, on the wall clock and as a moment. The two differ where daylight saving skips that time. */
type Start = [localTime: string, moment: number];

/** @throws Problem */
export async function whenOf({ at, inMinutes, ...given }: Timing, present: Present): Promise<Required<When>> {
  const { now, timeZone, t } = present;
  const repeat = readRepeat(given.repeat?.trim() ?? '');
  if (at && inMinutes) throw invalidInput(phrase('Give either "at" or "inMinutes", and not both.'), 'at');
  const minutes = inMinutes || (repeat?.every === 'minute' ? repeat.count : 0);
  if (!at && !minutes) throw invalidInput(phrase('Give "at" or "inMinutes". Ask the user when.'), 'at');
  const [start, first] = at ? await readStart(at, present, repeat) : startAt(now + minutes * 60_000, present);
  if (repeat) {
    const calendar = isLunar(repeat) && t.locale === 'vi' ? 'vietnamese' : undefined;
    const written = writeRepeat(await withDays(repeat, start, calendar));
    const schedule: Schedule = { repeat: written, start, timeZone, ...(calendar && { calendar }) };
    return { dueAt: new Date(await nextOccurrence(schedule, now)).toISOString(), schedule };
  }
  if (first > now) return { dueAt: new Date(first).toISOString(), schedule: null };
  const [time, clock] = [
    sayTime(first, timeZone, t),
    localTimeIn(timeZone, now).slice(0, 16).replace('T', ' '),
  ];
  throw invalidInput(
    phrase('Nothing was set, since {time} has passed. It is now {clock}.', { time, clock }),
    'at',
  );
}

function startAt(moment: number, { now, timeZone }: Present): Start {
  if (!(Math.abs(moment - now) < MAX_YEARS * 366 * DAY_MS))
    throw invalidInput(phrase('Give a time within {years} years from now.', { years: MAX_YEARS }), 'at');
  return [localTimeIn(timeZone, moment), Math.round(moment)];
}

function readRepeat(text: string): Repeat | undefined {
  const repeat = parseRepeat(text);
  if (repeat || ONCE.test(text.normalize('NFC'))) return repeat;
  throw invalidInput(
    phrase(
      'Write "repeat" as daily, weekdays, mon,thu, monthly 1,15, lunar monthly 1, yearly, lunar yearly or every 2 hours. The shortest is every 5 minutes.',
    ),
    'repeat',
  );
}

async function withDays(repeat: Repeat, start: string, calendar: Schedule['calendar']): Promise<Repeat> {
  const day = new Date(start.slice(0, 10));
  if (!('days' in repeat) || repeat.days.length) return repeat;
  return repeat.every === 'week'
    ? { ...repeat, days: [weekdayOf(day)] }
    : { ...repeat, days: [(await calendarOf(repeat, calendar))(day).day] };
}

const unreadable = (): Problem =>
  invalidInput(
    phrase(
      'Write "at" with its time of day, as 19:30, tomorrow 07:00 or 2030-12-31T07:00. Ask the user if they named none.',
    ),
    'at',
  );

async function readStart(at: string, present: Present, repeat?: Repeat): Promise<Start> {
  const { now, timeZone, t } = present;
  const text = at.normalize('NFKC').trim();
  const [, words = '', hours, minutes = '00', seconds = '00', fraction = '', half, offset] =
    AT.exec(t.locale === 'vi' ? withTimeRead(text) : text) ?? [];
  const hour =
    half && Number(hours) <= 12 ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  if (!(hour < 24 && minutes < '60' && seconds < '60')) throw unreadable();
  const time = `T${`${hour}`.padStart(2, '0')}:${minutes}:${seconds}`;
  const startOn = (day: string): Start => {
    const zone = offset?.toUpperCase().replace(/^(.\d\d):?(\d\d)?$/, (_, h, m = '00') => `${h}:${m}`);
    if (zone) return startAt(Date.parse(day + time + fraction + zone), present);
    return [day + time, startAt(momentOf(day + time, timeZone), present)[1]];
  };

  const today = dateIn(timeZone, now);
  const inDays = (count: number): string =>
    new Date(Date.parse(today) + count * DAY_MS).toISOString().slice(0, 10);
  const day = words ? await findDay(words, today, t) : today;
  const start = startOn(day);
  if (start[1] > now || day !== today) return start;
  // A time alone means its next occurrence, and so does a weekday. What repeats takes its days from today.
  if (!words) return repeat && repeat.every !== 'day' ? start : startOn(inDays(1));
  return !repeat && (await findDay(words, inDays(1), t)) === inDays(7) ? startOn(inDays(7)) : start;
}

async function findDay(words: string, today: string, t: Translate): Promise<string> {
  const parsed = new Date(words);
  if (/^\d{4}-\d\d-\d\d$/.test(words) && parsed.toJSON()?.startsWith(words)) return words;
  const { findIsoDate } = await import('../clock/find-date.js');
  return findIsoDate(words, today, t);
}
