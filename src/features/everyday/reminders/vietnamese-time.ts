// Rewrites a Vietnamese time, such as "7 giờ rưỡi tối mai", as a day followed by a time of the 24-hour clock.
import { words } from '../../../contracts/vietnamese.js';

const TIME = words(
  String.raw`(?:vào )?(?:lúc )?(?<![\d:+-])(\d\d?)(?: ?(?:giờ|h|g)(?: ?(\d\d?)(?![\d/.-]| tháng| tết| âm)(?: ?(?:phút|p))?| (rưỡi))?|:(\d\d)(?![:\d+-]))`,
);
const PARTS = ['sáng', 'trưa', 'chiều', 'tối', 'đêm'].map((part) => words(`(?:buổi )?${part}`));
/** Without marks, "toi" after a weekday may be the evening or "next". */
const NEXT_OR_EVENING = /\b(?:thu \w+|chu nhat) toi\b/;
/** The hours that each of those parts of a day can hold. */
const HOURS = [
  [0, 11],
  [10, 14],
  [12, 19],
  [17, 23],
  [19, 28],
];

/** Any other text comes back as it is, and so does an hour that its part of the day does not have. */
export function withTimeRead(given: string): string {
  const text = given.toLowerCase();
  const [[time = '', hours, minutes, half, afterColon] = []] = text.matchAll(TIME);
  const part = PARTS.findIndex((each) => text.search(each) >= 0);
  const isReadAlready =
    afterColon && part < 0 && /^\d.*:\d\d ?([ap]\.?m\.?|z|[+-][\d:]+)?$/.test(text.slice(text.indexOf(time)));
  if (!time || isReadAlready || NEXT_OR_EVENING.test(text)) return given;
  const day = text
    .replace(time, ' ')
    .replace(PARTS[part] ?? '', ' ')
    .replace(/[\s,]+/g, ' ')
    .trim();
  const [first = 0, last = 23] = HOURS[part] ?? [];
  const hour = [0, 12, 24].map((more) => Number(hours) + more).find((each) => each >= first && each <= last);
  // After midnight, people disagree on which day the night belongs to.
  if (hour === undefined || (hour > 23 && day)) return given;
  return `${day} ${hour % 24}:${(half ? '30' : (minutes ?? afterColon ?? '')).padStart(2, '0')}`.trim();
}
