// The Vietnamese words that dates, times, schedules and sums share. Each text is in lower case, and composed.
import { withoutMarks } from './marks.js';

/**
 * Finds whole words with their marks or without them, but not with other marks: "mốt" finds "mot", and not "một".
 * @param source a regular expression with no marked letter between square brackets
 */
export function words(source: string): RegExp {
  const loose = source.replace(/\P{ASCII}/gu, (letter) => `[${letter}${withoutMarks(letter)}]`);
  return new RegExp(String.raw`(?<!\p{L})(?:${loose})(?!\p{L})`, 'gu');
}

export type Rewrite = [RegExp, string | ((whole: string, ...groups: string[]) => string)];

/** Applies the rules in order, and tidies the spaces after each. */
export const rewrite = (text: string, rules: Rewrite[]): string =>
  rules.reduce(
    (result, [pattern, form]) =>
      result
        .replace(pattern, form as string)
        .replace(/ +/g, ' ')
        .trim(),
    text,
  );

/** Writes the numbers up to 59 in digits. "Năm" is also the year, so a caller reads that meaning first. */
export const SMALL_NUMBERS: Rewrite[] = [
  [words('(?<=mươi )mốt'), '1'],
  [words('(?<=(?:thứ|tháng|mươi) )tư'), '4'],
  ...'một hai ba bốn năm|lăm sáu bảy tám chín'
    .split(' ')
    .map((names, index): Rewrite => [words(names), `${index + 1}`]),
  [words(String.raw`([2-5]) mươi(?: (\d))?`), (_, tens, units = '0') => `${tens}${units}`],
  [words(String.raw`mười(?: (\d)(?!\d))?`), (_, units = '0') => `1${units}`],
];

const DAY_NAMES = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];

/** The weekdays are numbered from Monday, which is the second, and "thứ 2, 4, 6" names three of them. */
export const WEEKDAYS_IN_ENGLISH: Rewrite[] = [
  [
    words(String.raw`(?:thứ ?|t)[2-7](?:(?:,? |,| và )[2-7])*`),
    (days) => days.replace(/\D*(\d)/g, (_, day) => ` ${DAY_NAMES[day - 2]}`),
  ],
  [words('chủ nhật|chúa nhật|cn'), 'sunday'],
];
