import { memoize } from 'es-toolkit/function';
import { LegalHoliday, type SolarDay } from 'tyme4ts';
import type { Phrase, Translate } from '../../../contracts/language.js';
import { dateIn } from '../../../platform/calendar.js';
import type { EverydayCall } from '../everyday-tool.js';
import { findDate, solarDayOf } from './find-date.js';
import { animalOf, canChiOf, monthNameOf, vietnamese } from './lunar.js';
import { almanacFor, type Occasion, VIETNAM } from './occasions.js';

const MAINLAND_CHINA = /^(Asia\/(Shanghai|Chongqing|Chungking|Harbin|Urumqi)|PRC)$/i;

const formatIn = memoize(
  (locale: string) => new Intl.DateTimeFormat(locale, { dateStyle: 'full', timeZone: 'UTC' }),
);

/** The occasions that may fall in a year. Those of the lunar year before reach into it. */
const daysOf = memoize((occasions: Occasion[]) =>
  memoize((year: number) =>
    occasions.flatMap(({ name, dayIn }) =>
      [year - 1, year].flatMap((each) => {
        const day = dayIn(each);
        return day ? { name, day } : [];
      }),
    ),
  ),
);

export function describeDate(text: string, { t, timeZone, now }: EverydayCall): string {
  const today = solarDayOf(dateIn(timeZone, now));
  const day = findDate(text, today, t);
  const isVietnamese = almanacFor(t) === VIETNAM;
  return t.sentences(
    sayDistance(day, today, t),
    isVietnamese ? sayVietnameseLunar(day, t) : sayLunar(day, t),
    ...sayOccasions(day, t),
    isVietnamese ? sayVietnameseHoliday(day, t) : sayHoliday(day, timeZone, t),
  );
}

function sayDistance(day: SolarDay, today: SolarDay, t: Translate): string {
  const date = formatIn(t.locale).format(Date.UTC(day.getYear(), day.getMonth() - 1, day.getDay()));
  const days = day.subtract(today);
  return days < 0
    ? t('{date} was {days, plural, one {yesterday} other {# days ago}}.', { date, days: -days })
    : t('{date} is {days, plural, =0 {today} one {tomorrow} other {in # days}}.', { date, days });
}

function sayLunar(day: SolarDay, t: Translate): string {
  const lunar = day.getLunarDay();
  const month = lunar.getLunarMonth();
  return t(
    'In the Chinese lunar calendar, it is day {day} of {isLeap, select, true {leap month} other {month}} {month}.',
    {
      day: lunar.getDay(),
      month: month.getMonth(),
      isLeap: `${month.isLeap()}`,
      dayName: lunar.getName(),
      monthName: month.getName(),
      yearName: month.getLunarYear().getSixtyCycle().getName(),
    },
  );
}

function sayVietnameseLunar(solarDay: SolarDay, t: Translate): string {
  const { year, month, day } = vietnamese.dateOf(solarDay);
  return t(
    'In the Vietnamese lunar calendar, it is day {day} of {isLeap, select, true {leap month} other {month}} {month} in the year {yearName} ({animal}).',
    {
      day,
      month: Math.abs(month),
      monthName: monthNameOf(Math.abs(month)),
      isLeap: `${month < 0}`,
      yearName: canChiOf(year),
      animal: animalOf(year),
    },
  );
}

function sayOccasions(day: SolarDay, t: Translate): (string | false)[] {
  const among = (occasions: Occasion[]): { name: Phrase; daysSince: number }[] =>
    daysOf(occasions)(day.getYear())
      .map((each) => ({ name: each.name, daysSince: day.subtract(each.day) }))
      .filter(({ daysSince }) => daysSince >= 0)
      .toSorted((a, b) => a.daysSince - b.daysSince);
  const almanac = almanacFor(t);
  const festivals = among(almanac.festivals).flatMap(({ name, daysSince }) => (daysSince ? [] : t.say(name)));
  const [term] = among(almanac.terms);
  return [
    festivals.length > 0 && t('Festival: {names}.', { names: t.list(festivals) }),
    term !== undefined &&
      t(
        '{days, plural, =0 {The solar term {term} begins on it} other {It lies within the solar term {term}}}.',
        {
          term: t.say(term.name),
          days: term.daysSince,
        },
      ),
  ];
}

/** China's State Council announces each year's days off in the autumn before, and the library lists those up to its release. */
function sayHoliday(day: SolarDay, timeZone: string, t: Translate): string {
  const holiday = day.getLegalHoliday();
  if (holiday)
    return holiday.isWork()
      ? t('In mainland China, it is a working day that makes up for a holiday.')
      : t('In mainland China, it is a public holiday.');
  if (!LegalHoliday.fromYmd(day.getYear(), 10, 1))
    return t('The public holidays of {year} are not known.', { year: `${day.getYear()}` });
  return MAINLAND_CHINA.test(timeZone)
    ? t('It is not a public holiday.')
    : t('Public holidays are known only for mainland China.');
}

/** These days are off under the Labour Code in force since 2021. Further ones are announced each year, so no day is called a working day. */
function sayVietnameseHoliday(solarDay: SolarDay, t: Translate): string | false {
  const { month, day } = vietnamese.dateOf(solarDay);
  const isHoliday =
    ['1/1', '30/4', '1/5', '2/9'].includes(`${solarDay.getDay()}/${solarDay.getMonth()}`) ||
    ['1/1', '2/1', '3/1', '10/3'].includes(`${day}/${month}`);
  return isHoliday && solarDay.getYear() >= 2021 && t('In Vietnam, it is a public holiday.');
}
