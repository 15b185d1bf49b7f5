// How something repeats, as it is written and as it is said. docs/reminders.md lists the forms.
import type { Translate } from './language.js';
import { type Day, DAYS, nameOfDay } from './rules.js';
import { type Rewrite, rewrite, SMALL_NUMBERS, WEEKDAYS_IN_ENGLISH, words } from './vietnamese.js';

export interface Schedule {
  /** With its days filled in, as `writeRepeat` gives it. */
  repeat: string;
  /** The first day and the time of day, on the zone's wall clock: `2027-03-08T07:00:00`. */
  start: string;
  timeZone: string;
  /** The lunar calendar of the node when it was set. Without one, it is China's. */
  calendar?: 'vietnamese';
}

export interface When {
  /** In ISO 8601. */
  dueAt: string;
  schedule?: Schedule | null;
}

/** Without days, it repeats on the weekday or the day of the month on which it starts. */
export type Repeat =
  | { every: 'minute' | 'day'; count: number }
  | { every: 'week'; days: Day[] }
  | { every: 'month'; days: number[]; isLunar: boolean }
  | { every: 'year'; isLunar: boolean };

export const isLunar = (repeat: Repeat): boolean => 'isLunar' in repeat && repeat.isLunar;

const SHORTEST_MINUTES = 5;
const LONGEST_DAYS = 366;

const EACH = '(?:mỗi|hàng|hằng)';

const VIETNAMESE: Rewrite[] = [
  [words(`${EACH} năm(?! (?:phút|giờ|tiếng|ngày|tuần))`), 'yearly'],
  [words(`${EACH} tháng`), 'monthly'],
  ...SMALL_NUMBERS,
  [words('(?:từ )?thứ 2 (?:đến|tới|-) thứ 6|ngày (?:thường|làm việc|trong tuần)'), 'weekdays'],
  [words('cuối tuần'), 'weekends'],
  ...WEEKDAYS_IN_ENGLISH,
  [words(`(?<=days? )${EACH} tuần|(?:1|mỗi) lần|vào|các|cứ|và`), ''],
  [words('âm lịch|âm'), 'lunar'],
  [words('(?:ngày )?rằm'), '15 lunar'],
  // "Mùng 1" of every month is the day of the new moon, on which families burn incense.
  [words('(?:ngày )?(?:mùng|mồng) 1(?!\\d)(?!.*dương)'), '1 lunar'],
  // Any other "mùng" may be of either calendar, so one has to be named.
  [words(String.raw`(?:(?<=lunar.*)|(?=.*(?:lunar|dương)))(?:mùng|mồng) (\d+)`), '$1'],
  [words(String.raw`ngày (\d+)(?!\d| ?(?:giờ|tiếng|phút))|dương lịch|${EACH}`), '$1'],
  [words('phút'), 'minutes'],
  [words('giờ|tiếng'), 'hours'],
  [words('ngày'), 'day'],
  [words('tuần'), 'week'],
  // The days of a month come before it or after it.
  [
    /^(?=.*lunar)(?=.*(?:monthly|\b15? lunar))(?:[\d, ]|lunar)*(?:monthly)?(?:[\d, ]|lunar)*$/,
    (all) => `lunar monthly ${all.replace(/\D+/g, ' ')}`,
  ],
  [/^([\d, ]+) monthly$/, 'monthly $1'],
];

/** Other words that models and people use, each with the form that it stands for. */
const SYNONYMS: [RegExp, string][] = [
  [/^(?:every|each|on)\b ?|\b(?:on|the|and)\b|(?<=\d)(?:st|nd|rd|th)\b|[,、_]/g, ' '],
  [/农历/g, ' lunar '],
  [/daily|everyday|每[天日]/, 'day'],
  [/hourly|每小时/, 'hour'],
  [/(?:week|work)days?|每?个?工作日/, 'mon tue wed thu fri'],
  [/weekends?|每?个?周末/, 'sat sun'],
  [/weekly|每周$/, 'week'],
  [/monthly|每个?月/, 'month '],
  [/yearly|annually|每年/, 'year'],
  [/\b(mon|tue|wed|thu|fri|sat|sun)(?:s|r|rs|(?:s|nes|rs|ur)?days?)\b/g, '$1'],
  [/(month|year) +lunar/, 'lunar $1'],
  [/ +/g, ' '],
];

export function parseRepeat(given: string): Repeat | undefined {
  const text = SYNONYMS.reduce(
    (result, [pattern, form]) => result.replace(pattern, form),
    rewrite(given.normalize('NFKC').toLowerCase(), VIETNAMESE),
  ).trim();
  const names = text.replace(/^week\b ?/, '').split(' ');
  if (text === 'week' || names.every((word) => DAYS.includes(word as Day)))
    return { every: 'week', days: DAYS.filter((day) => names.includes(day)) };

  const [, lunar, period, numbers = ''] = /^(lunar )?(month|year)((?: \d+)*)$/.exec(text) ?? [];
  const days = [...new Set(numbers.match(/\d+/g)?.map(Number))].toSorted((a, b) => a - b);
  if (period === 'year') return days.length ? undefined : { every: 'year', isLunar: Boolean(lunar) };
  if (period)
    return days.every((day) => day >= 1 && day <= (lunar ? 30 : 31))
      ? { every: 'month', days, isLunar: Boolean(lunar) }
      : undefined;

  const [, count = 1, unit] = /^(?:(\d+) ?)?(minute|min|hour|day|week)s?$/.exec(text) ?? [];
  if (unit === 'day' || unit === 'week') {
    const all = Number(count) * (unit === 'week' ? 7 : 1);
    return all >= 1 && all <= LONGEST_DAYS ? { every: 'day', count: all } : undefined;
  }
  const minutes = Number(count) * (unit === 'hour' ? 60 : 1);
  return unit && minutes >= SHORTEST_MINUTES && minutes <= LONGEST_DAYS * 1440
    ? { every: 'minute', count: minutes }
    : undefined;
}

export function writeRepeat(repeat: Repeat): string {
  const lunar = isLunar(repeat) ? 'lunar ' : '';
  switch (repeat.every) {
    case 'minute':
      return repeat.count % 60 ? `every ${repeat.count} minutes` : `every ${repeat.count / 60} hours`;
    case 'day':
      return repeat.count === 1 ? 'daily' : `every ${repeat.count} days`;
    case 'week':
      return repeat.days.join() || 'weekly';
    case 'month':
      return `${lunar}monthly ${repeat.days.join()}`.trim();
    case 'year':
      return `${lunar}yearly`;
  }
}

/** Says a schedule's `repeat` as a sentence. */
export function describeRepeat(written: string, t: Translate): string {
  const repeat = parseRepeat(written);
  switch (repeat?.every) {
    case 'minute':
      return repeat.count % 60
        ? t('It repeats every {count} minutes.', { count: repeat.count })
        : t('It repeats every {count, plural, one {hour} other {# hours}}.', { count: repeat.count / 60 });
    case 'day':
      return t('It repeats every {count, plural, one {day} other {# days}}.', { count: repeat.count });
    case 'week':
      return repeat.days.join() === DAYS.slice(0, 5).join()
        ? t('It repeats from Monday to Friday.')
        : t('It repeats each week on {days}.', { days: t.list(repeat.days.map((day) => nameOfDay(day, t))) });
    case 'month': {
      const days = t.list(repeat.days.map(String));
      return repeat.isLunar
        ? t('It repeats on day {days} of each lunar month.', { days })
        : t('It repeats on day {days} of each month.', { days });
    }
    case 'year':
      return repeat.isLunar ? t('It repeats on that lunar date each year.') : t('It repeats each year.');
    default:
      return '';
  }
}
