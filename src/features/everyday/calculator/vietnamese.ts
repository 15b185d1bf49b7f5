// Reads and writes sums in Vietnamese, where a comma begins the decimals and a dot groups the thousands.
import { type Rewrite, rewrite, words } from '../../../contracts/vietnamese.js';
import { Exact } from './evaluate.js';

/**
 * A dot groups thousands only where it can, so 1.5 and 0.125 keep the meaning that a model gives them. So do 1,234.5 and
 * 1,500,000. In a function of two arguments, a comma separates them unless a semicolon or a comma with a space does.
 */
export function withDecimalPoints(text: string): string {
  const separatesArguments = /(round|root|pow|log|min|max) ?\(/.test(text) && !/;|, /.test(text);
  return text
    .replace(/(?<![\d.])[1-9]\d{0,2}(\.\d{3})+(?![\d.])/g, (number) => number.replaceAll('.', ''))
    .replace(/(?<![\d.,])(\d+),(\d+)(?![.,]?\d)/g, separatesArguments ? '$&' : '$1.$2')
    .replace(/(?<=\d)k(?!\p{L}| (to|in|sang|ra) )/gu, ' nghìn')
    .replaceAll(';', ',');
}

export const withDecimalCommas = (text: string): string => text.replace(/, ?/g, '; ').replaceAll('.', ',');

export const grouped = (digits: string): string =>
  withDecimalCommas(digits).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, '.'));

const NUMBER = String.raw`\d+(?:\.\d+)?`;
const SCALES = Object.entries({ trăm: 2, 'nghìn|ngàn': 3, vạn: 4, 'triệu|tr': 6, 'tỷ|tỉ': 9 }).map(
  ([names, zeros]) => ({ pattern: words(names), zeros }),
);
const PART = `(${NUMBER}) ?((?:trăm )?(?:(?:nghìn|ngàn) (?:tỷ|tỉ)|nghìn|ngàn|vạn|triệu|tr|tỷ|tỉ))`;
const PARTS = words(PART);

/** "2 triệu 500 nghìn", "2 triệu rưỡi", "2 triệu 5" and "2 triệu 500" are one amount. Parts that do not descend stay unread. */
function readAmount(whole: string): string {
  const parts = Array.from(whole.matchAll(PARTS), ([, count = '', names = '']) => ({
    count,
    zeros: SCALES.reduce((all, { pattern, zeros }) => all + (names.search(pattern) < 0 ? 0 : zeros), 0),
  }));
  if (parts.some(({ zeros }, index) => zeros >= (parts[index - 1]?.zeros ?? Infinity))) return whole;
  const rest = whole.replace(PARTS, '').trim().replace(/^\D+$/, '5');
  return Exact.sum(
    `0.${rest}0e${parts.at(-1)?.zeros}`,
    ...parts.map(({ count, zeros }) => `${count}e${zeros}`),
  ).toFixed();
}

const AMOUNTS: Rewrite[] = [
  [words('^(?:tính|đổi|chuyển)|(?:(?:bằng|là) )?(?:bao nhiêu|mấy)$|bằng$'), ''],
  [words('(?:(?:đổi|chuyển) )?(?:sang|ra|thành)|(?:bằng|là) (?:bao nhiêu|mấy)'), 'to'],
  [words(String.raw`(\d+) phẩy (\d+)`), '$1.$2'],
  [words(String.raw`${PART}(?: ${PART})*(?: rưỡi|(?:\d{1,3}| \d{3}| \d)(?![\d.]))?(?!\d)`), readAmount],
  [words(String.raw`(?<![\d.])(\d+) ?(\p{L}+) rưỡi`), '$1.5 $2'],
  [words(String.raw`(?<=\d ?)(?:đồng|vnđ|₫)|(?<=\d{3} ?)đ`), ''],
];

/** Writes amounts in digits, and a conversion with "to". */
export const withAmountsRead = (text: string): string => rewrite(text, AMOUNTS);

const SIGNS: Rewrite[] = [
  [words('phần trăm'), 'percent'],
  [words(`(${NUMBER}) phần (${NUMBER})`), '($1/$2)'],
  [words(`âm (${NUMBER})`), '(-$1)'],
  [words(`căn bậc (?:ba|3)(?: của)? (${NUMBER})`), 'cbrt($1)'],
  [words('căn(?: bậc (?:hai|2))?(?: của)?'), '√'],
  [words(`bình phương(?: của)? (${NUMBER})`), '$1 squared'],
  [words('bình phương'), 'squared'],
  [words('lập phương'), 'cubed'],
  [words('mũ|lũy thừa'), '^'],
  [words('cộng(?: với| thêm)?|tăng(?: thêm)?'), '+'],
  [words('trừ(?: đi)?|giảm(?: đi)?'), '-'],
  [words('nhân(?: với| cho)?|của'), '*'],
  [words('chia(?: cho)?'), '/'],
];

export const withSignsRead = (text: string): string => rewrite(text, SIGNS);
