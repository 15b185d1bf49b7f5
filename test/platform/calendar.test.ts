import fc from 'fast-check';
import { dayStarts } from '../../src/platform/calendar.js';

const ZONES = [
  'UTC',
  'Asia/Shanghai',
  'Asia/Kathmandu',
  'Europe/Berlin',
  'America/Santiago',
  'Australia/Lord_Howe',
  'Pacific/Kiritimati',
];

test('the days start where the date changes in the zone, follow each other, and end with today', () => {
  fc.assert(
    fc.property(
      fc.constantFrom(...ZONES),
      fc.integer({ min: Date.UTC(2025, 0), max: Date.UTC(2028, 0) }),
      (timeZone, now) => {
        const calendar = new Intl.DateTimeFormat('en-CA', { timeZone });
        const daysAgo = (at) =>
          (Date.parse(calendar.format(now)) - Date.parse(calendar.format(at))) / 86_400_000;
        expect(
          dayStarts(30, timeZone, now).map((start) => [daysAgo(start), daysAgo(Number(start) - 1)]),
        ).toEqual(Array.from({ length: 30 }, (_, n) => [29 - n, 30 - n]));
      },
    ),
  );
});
