// Rewrites a Vietnamese date in the words and the order that find-date.ts reads.
import { range } from 'es-toolkit/math';
import { withoutMarks } from '../../../contracts/marks.js';
import {
  type Rewrite,
  rewrite,
  SMALL_NUMBERS,
  WEEKDAYS_IN_ENGLISH,
  words,
} from '../../../contracts/vietnamese.js';
import { canChiOf } from './lunar.js';

const YEARS: Rewrite[] = [
  [words('năm ngoái|năm trước'), 'last year'],
  [words('năm nay'), 'this year'],
  [words('năm sau|năm tới|sang năm'), 'next year'],
  [words(String.raw`(?<!tháng )năm (\d{4})`), '$1'],
  // The "next" Monday stays unread, as in English, since people disagree on which one that is.
  [words('^(?!(?:ngày )?(?:thứ|chủ) )(.+?) (?:sắp )?tới$'), '$1'],
  [words('^((?:thứ|chủ) \\S+) này$'), '$1'],
];

/** "Tết Đinh Mùi" is that of the nearest year with this name. */
export function withYearRead(text: string, thisYear: number): string {
  const [, name] = /^tet (?:nguyen dan )?(?:nam )?(\w+ \w+)(?: \d{4})?$/.exec(withoutMarks(text)) ?? [];
  const year =
    name &&
    range(thisYear - 30, thisYear + 30).find((each) => withoutMarks(canChiOf(each)).toLowerCase() === name);
  return year ? `tết ${/\d{4}$/.exec(text)?.[0] ?? year}` : rewrite(text, YEARS);
}

const NEAR_DAYS: Rewrite[] = [
  [words('^hôm kia$'), 'day before yesterday'],
  [words('^(?:hôm )?qua$'), 'yesterday'],
  [words('^(?:hôm |bữa )?nay$'), 'today'],
  [words('^(?:ngày )?mai$'), 'tomorrow'],
  [words('^(?:ngày kia|(?:ngày )?mốt)$'), 'day after tomorrow'],
  ...SMALL_NUMBERS,
  [words('^ngày (?=thứ|chủ)(.*)'), '$1'],
  // A weekday before a date adds nothing to it.
  [words(String.raw`^(?:thứ [2-7]|chủ nhật),? (.*\d.*)`), '$1'],
  ...WEEKDAYS_IN_ENGLISH,
];

export const withNearDaysRead = (text: string): string => rewrite(text, NEAR_DAYS);

const MONTH_AND_DAY: Rewrite[] = [
  [words(String.raw`(?:mùng|mồng) (\d+) tết`), '$1 tháng giêng'],
  // The last days before a year's Tết belong to the lunar year before it.
  [
    words(String.raw`^(?:ngày )?(2\d) tết(?: (\d{4}))?$`),
    (_, day, year) => `${day} tháng chạp ${year ? Number(year) - 1 : ''}`,
  ],
  [words('tháng giêng'), 'tháng 1 lunar'],
  [words('tháng chạp'), 'tháng 12 lunar'],
  [words('rằm'), 'lunar 15'],
  [words('âm lịch|lịch âm|âm|âl'), 'lunar'],
  [words('nhuận'), 'lunar leap'],
  [words(String.raw`^(?:ngày )?(?:mùng|mồng) (\d+)(?: lunar)?$`), 'lunar $1'],
  // Without its calendar, "mùng 4 tháng 7" may be of either, so the word stays and the date is refused.
  [words('(?:mùng|mồng)(?=.*(?:lunar|dương))|(?<=lunar.*)(?:mùng|mồng)|dương(?: lịch)?|ngày'), ''],
  [words(String.raw`(\d+) tháng (\d+)`), 'month $2 day $1'],
];

/** Two digits on each side of a dash may also be MM-DD, which models write, so they must make a date in one order only. */
function dayFirst(text: string, isEnglish: boolean): string {
  return text.replace(
    /(?<![\d./-])(\d\d?)([./-])(\d\d?)(?:\2(\d{4}))?(?![\d./-])/,
    (whole, day: string, sign: string, month: string, year = '') => {
      const mayBeMonthFirst = sign === '-' && !year && whole.length === 5 && Number(day) <= 12;
      if (!mayBeMonthFirst) return `${year} month ${month} day ${day}`;
      return isEnglish || Number(month) > 12 || day === month ? whole : '?';
    },
  );
}

/** @param isDayFirst whether 2/9 is the second of September. In words, it always is. */
export function withMonthFirst(text: string, isDayFirst: boolean): string {
  const read = rewrite(text, MONTH_AND_DAY);
  const hasVietnamese = read !== text;
  return isDayFirst || hasVietnamese ? dayFirst(read, text.includes('lunar')).trim() : read;
}
