// Finds the day that a text means.
import { memoize } from 'es-toolkit/function';
import { range } from 'es-toolkit/math';
import { SolarDay } from 'tyme4ts';
import { type Language, LANGUAGES, phrase, type Translate, translator } from '../../../contracts/language.js';
import { withoutMarks } from '../../../contracts/marks.js';
import { invalidInput } from '../../../platform/errors/problem.js';
import { foldName, foldText } from '../fold.js';
import type { LunarCalendar } from './lunar.js';
import { type Almanac, almanacFor, CHINA, lunarDate, solarDate, VIETNAM, type Yearly } from './occasions.js';
import { withMonthFirst, withNearDaysRead, withYearRead } from './vietnamese-date.js';

const [FIRST_YEAR, LAST_YEAR] = [1901, 2100];

const DAYS_OFF = new Map(
  [
    'day before yesterday|前天',
    'yesterday|昨天',
    'today|now|今天|今日',
    'tomorrow|明天',
    'day after tomorrow|后天',
  ].flatMap((words, index) => words.split('|').map((word) => [word, index - 2])),
);
const YEAR = /(?<!\d)(\d{4})(?!\d)年?|(last year|去年)|(this year|今年)|(next year|明年)/;
const LUNAR = /lunar|[农阴旧農陰舊][历曆]|[正冬腊]月|初|廿|闰/;
const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);
const WEEKDAYS = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ');
const DIGITS = '一二三四五六七八九';

const keyOf = (name: string): string =>
  foldName(
    withoutMarks(withNearDaysRead(foldText(name)))
      .replace(/^((ngay|dai le|le|dip|tiet|cung) )+/, '')
      .replace(/\bmong\b/, 'mung')
      .replace(/\b(the|next|in|of)\b|下一?[个次]|的/g, ''),
  ).replace(/(festival|day|节)$/, '');

const namesIn = ({ festivals, terms }: Almanac, languages: Language[]): [string, Yearly][] =>
  [...festivals, ...terms].flatMap(({ name, aliases, dayIn }) =>
    [...languages.map((each) => translator(each).say(name)), ...aliases].map((each): [string, Yearly] => [
      keyOf(each),
      dayIn,
    ]),
  );

/** A name that both countries use means the listener's own day, but a Vietnamese name always means Vietnam's. */
const occasionsByName = memoize(
  (almanac: Almanac) =>
    new Map([
      ...namesIn(CHINA, LANGUAGES),
      ...namesIn(VIETNAM, LANGUAGES),
      ...(almanac === CHINA ? namesIn(CHINA, ['en', 'zh']) : []),
    ]),
);

/** Writes the numbers of a Chinese date, such as 腊月廿三, in digits. */
const withDigits = (text: string): string =>
  text
    .replace(/(正|冬|腊)月|大年(?=初)/, (_, name) => `${{ 冬: 11, 腊: 12 }[name as string] ?? 1}月`)
    .replace('廿', '二十')
    .replace(/([二三]?十)([一-鿿]?)|[一二三四五六七八九]/g, (whole, tens?: string, next = '') => {
      if (!tens) return `${DIGITS.indexOf(whole) + 1}`;
      const units = next ? DIGITS.indexOf(next) + 1 : 0;
      return `${10 * Math.max(1, DIGITS.indexOf(tens.charAt(0)) + 1) + units}${units ? '' : next}`;
    });

/** 01/02/2027 means another day in each country, and 八月二十 without 日 or 号 may be of either calendar. */
const isAmbiguous = (text: string): boolean =>
  /^\d+[ ./-]\d+[ ,./-]+\d{4}$|^\d+[ ./]\d+$/.test(text) ||
  (/月[一二三四五六七八九十]+$/.test(text) && !LUNAR.test(text) && !/[公阳][历曆]/.test(text));

/** Reads a month and a day. In digits the month comes first, as in ISO 8601 and in Chinese. */
function monthAndDay(text: string, lunar: LunarCalendar): Yearly | undefined {
  const isLunar = LUNAR.test(text);
  const word = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*/.exec(text)?.[0];
  const named = word ? [MONTHS.findIndex((month) => month.startsWith(word)) + 1] : [];
  const digits = withDigits(text);
  const [month = 0, day = 0, more] = [...named, ...(digits.match(/\d+/g) ?? []).map(Number)];
  const rest = digits
    .replace(word ?? '', '')
    .replace(
      /lunar|leap|month|day|next|the|of|(?<=\d)(st|nd|rd|th)|[农阴旧農陰舊公阳][历曆]|[闰初月日号的\d\s,./-]/g,
      '',
    );
  if (rest || more !== undefined || month < 1 || month > 12 || day < 1 || day > 31) return undefined;
  return isLunar ? lunarDate(/leap|闰/.test(text) ? -month : month, day, lunar) : solarDate(month, day);
}

/** A calendar lists a festival of the last lunar month under the year in which it falls. */
const inSolarYear =
  (dayIn: Yearly): Yearly =>
  (year) =>
    [dayIn(year - 1), dayIn(year)].find((day) => day?.getYear() === year);

/** Without a year, that is the next such day, today included. @throws Problem */
export function findDate(given: string, today: SolarDay, t: Translate): SolarDay {
  const almanac = almanacFor(t);
  const { lunar } = almanac;
  const plain = foldText(given)
    .replace(/^the /, '')
    .replace(/[〇零一二三四五六七八九]{4}(?=年)/, (year) =>
      year.replace(/./g, (each) => `${DIGITS.indexOf(each) + 1}`),
    )
    .replace(/([t ]|(?<=[日号]))\d\d:\d\d[\d:.]*(z|[+-][\d:]+)?$/, '')
    .replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3');
  const named = withNearDaysRead(withYearRead(plain, today.getYear()));
  const text = withMonthFirst(named, almanac === VIETNAM);
  const daysOff = DAYS_OFF.get(text);
  if (daysOff !== undefined) return today.next(daysOff);
  const chinese = /^(?:周|星期|礼拜)([日天一二三四五六])$/.exec(text)?.[1];
  const weekday = chinese ? DIGITS.indexOf(chinese) + 1 : WEEKDAYS.indexOf(text);
  if (weekday >= 0) return today.next((weekday - today.getWeek().getIndex() + 7) % 7);
  // "Rằm" is the next fifteenth of any lunar month.
  const dayOfMonth = Number(/^lunar ([12]?\d)$/.exec(text)?.[1]);
  if (dayOfMonth) {
    const { day, daysInMonth } = lunar.dateOf(today);
    return today.next((dayOfMonth - day + daysInMonth) % daysInMonth);
  }

  const [stated = '', digits, ...relative] = YEAR.exec(text) ?? [];
  const year = stated ? Number(digits ?? today.getYear() + relative.findIndex(Boolean) - 1) : undefined;
  const rest = text.replace(stated, ' ');
  const occasion = occasionsByName(almanac).get(keyOf(named.replace(stated, ' ')));
  const yearly = occasion ?? (isAmbiguous(text) ? undefined : monthAndDay(rest, lunar));
  if (!yearly)
    throw invalidInput(
      phrase(
        '"{date}" is not a date or a festival that is known here. Write it as YYYY-MM-DD, MM-DD or lunar MM-DD.',
        {
          date: given,
        },
      ),
    );
  if (year !== undefined && (year < FIRST_YEAR || year > LAST_YEAR))
    throw invalidInput(
      phrase('Only the years from {first} to {last} are known.', {
        first: `${FIRST_YEAR}`,
        last: `${LAST_YEAR}`,
      }),
    );
  // Before the Spring Festival, 今年腊月 is the month at hand, although its lunar year began last year.
  const isBeforeNewYear = lunar.dateOf(today).year < today.getYear();
  const dayIn = occasion || (stated && !digits && isBeforeNewYear) ? inSolarYear(yearly) : yearly;
  // A lunar date that is still to come may belong to the lunar year which began last year.
  for (const each of year === undefined ? range(today.getYear() - 1, LAST_YEAR + 1) : [year]) {
    const day = dayIn(each);
    if (day && (year !== undefined || !day.isBefore(today))) return day;
  }
  throw invalidInput(phrase('The calendar has no day "{date}".', { date: given }));
}

/** @param date as `2027-03-08` */
export function solarDayOf(date: string): SolarDay {
  const [year = 0, month = 0, day = 0] = date.split('-').map(Number);
  return SolarDay.fromYmd(year, month, day);
}

/** As `findDate`, with both days as `2027-03-08`. */
export function findIsoDate(given: string, today: string, t: Translate): string {
  const day = findDate(given, solarDayOf(today), t);
  return new Date(Date.UTC(day.getYear(), day.getMonth() - 1, day.getDay())).toISOString().slice(0, 10);
}
