// The lunar calendars of China and of Vietnam. They have the same rules, but Vietnam's day begins an hour later.
import { memoize } from 'es-toolkit/function';
import { range } from 'es-toolkit/math';
import { JulianDay, LunarDay, LunarMonth, LunarYear, ShouXingUtil, type SolarDay, SolarTerm } from 'tyme4ts';

export interface LunarDate {
  year: number;
  /** It is negative for a leap month. */
  month: number;
  day: number;
  daysInMonth: number;
}

export interface LunarCalendar {
  dateOf(day: SolarDay): LunarDate;
  /** Gives nothing if that year lacks the month, or that month the day. */
  dayOf(year: number, month: number, day: number): SolarDay | undefined;
  /** @param index counts the solar terms from the winter solstice of the year before */
  termDay(year: number, index: number): SolarDay;
}

export const chinese: LunarCalendar = {
  dateOf(day) {
    const lunar = day.getLunarDay();
    const daysInMonth = lunar.getLunarMonth().getDayCount();
    return { year: lunar.getYear(), month: lunar.getMonth(), day: lunar.getDay(), daysInMonth };
  },
  dayOf(year, month, day) {
    const hasMonth = month > 0 || LunarYear.fromYear(year).getLeapMonth() === -month;
    const exists = hasMonth && day <= LunarMonth.fromYm(year, month).getDayCount();
    return exists ? LunarDay.fromYmd(year, month, day).getSolarDay() : undefined;
  },
  termDay: (year, index) => SolarTerm.fromIndex(year, index).getSolarDay(),
};

// Below, a day is a number that counts from 1 January 2000, as in the library's astronomy.
const solarDayAt = (day: number): SolarDay => JulianDay.fromJulianDay(JulianDay.J2000 + day).getSolarDay();
const DAY_ZERO = solarDayAt(0);
const [FIRST_NEW_MOON, DAYS_PER_MOON] = [5.1, 29.530_588];
/** Vietnam has reckoned at UTC+7 since 1968, and at UTC+8 before. */
const START_OF_1968 = -11_688;

/** @param centuries a moment in the astronomers' uniform time */
function dayInVietnam(centuries: number): number {
  const days = centuries * 36_525;
  return Math.round(days - ShouXingUtil.dtT(days) + (days < START_OF_1968 ? 8 : 7) / 24);
}

const newMoon = (count: number): number => dayInVietnam(ShouXingUtil.msaLonT(2 * Math.PI * count));

const solarTerm = (year: number, index: number): number =>
  dayInVietnam(ShouXingUtil.saLonT(2 * Math.PI * (year - 2000 + (index + 18) / 24)));

function moonOf(day: number): number {
  const nearest = Math.round((day - FIRST_NEW_MOON) / DAYS_PER_MOON);
  return newMoon(nearest) <= day ? nearest : nearest - 1;
}

/**
 * The months from the eleventh of the year before, which holds the winter solstice, up to the next eleventh. Where
 * those are thirteen, the first that holds no even-numbered solar term is a leap month.
 */
const monthsUpTo = memoize((year: number) => {
  const moons = range(13).map((each) => moonOf(solarTerm(year, 2 * each)));
  const all = range(moons[0] as number, moons[12] as number);
  const leap = (all.length > 12 ? all.find((moon) => !moons.includes(moon)) : undefined) ?? Infinity;
  return all.map((moon, index) => {
    const place = index - Number(moon >= leap);
    const start = newMoon(moon);
    return {
      year: place < 2 ? year - 1 : year,
      month: (((place + 10) % 12) + 1) * (moon === leap ? -1 : 1),
      start,
      daysInMonth: newMoon(moon + 1) - start,
    };
  });
});

const monthsAround = (year: number): ReturnType<typeof monthsUpTo> => [
  ...monthsUpTo(year),
  ...monthsUpTo(year + 1),
];

export const vietnamese: LunarCalendar = {
  dateOf(solarDay) {
    const day = solarDay.subtract(DAY_ZERO);
    const { start, ...month } = monthsAround(solarDay.getYear()).reduce((found, each) =>
      each.start <= day ? each : found,
    );
    return { ...month, day: day - start + 1 };
  },
  dayOf(year, month, day) {
    const found = monthsAround(year).find((each) => each.year === year && each.month === month);
    return found && day <= found.daysInMonth ? solarDayAt(found.start + day - 1) : undefined;
  },
  termDay: (year, index) => solarDayAt(solarTerm(year, index)),
};

const STEMS = 'Canh Tân Nhâm Quý Giáp Ất Bính Đinh Mậu Kỷ'.split(' ');
const BRANCHES = 'Thân Dậu Tuất Hợi Tý Sửu Dần Mão Thìn Tỵ Ngọ Mùi'.split(' ');
const ANIMALS = 'khỉ gà chó lợn chuột trâu hổ mèo rồng rắn ngựa dê'.split(' ');

/** A year's name in the cycle of sixty, such as Đinh Mùi. */
export const canChiOf = (year: number): string => `${STEMS[year % 10]} ${BRANCHES[year % 12]}`;

/** Vietnam's zodiac has the buffalo and the cat, where China's has the ox and the rabbit. */
export const animalOf = (year: number): string => ANIMALS[year % 12] as string;

export const monthNameOf = (month: number): string => ({ 1: 'Giêng', 12: 'Chạp' })[month] ?? `${month}`;
