import { memoize } from 'es-toolkit/function';
import { attempt } from 'es-toolkit/util';
import { phrase } from '../../../contracts/language.js';
import { withoutMarks } from '../../../contracts/marks.js';
import { invalidInput } from '../../../platform/errors/problem.js';
import type { EverydayCall } from '../everyday-tool.js';
import { foldName } from '../fold.js';

/** Models name these places as if they were zones. */
const PLACES: Record<string, string[]> = {
  'Asia/Shanghai': ['beijing', 'china', 'backinh', 'thuonghai', 'trungquoc', '北京', '上海', '中国'],
  'Asia/Ho_Chi_Minh': [
    'hanoi',
    'hochiminh',
    'hochiminhcity',
    'vietnam',
    'saigon',
    'danang',
    'tphcm',
    'thanhphohochiminh',
    '河内',
    '越南',
  ],
  'Asia/Tokyo': ['japan', 'nhat', 'nhatban', '东京', '日本'],
  'Asia/Seoul': ['hanquoc'],
  'Asia/Taipei': ['dailoan', 'daibac'],
  'Europe/Berlin': ['duc'],
  'Europe/London': ['anh', 'luandon', '伦敦', '英国'],
  'Europe/Paris': ['phap', '巴黎', '法国'],
  'America/New_York': ['纽约'],
  'America/Los_Angeles': ['洛杉矶'],
};

const REGIONS = ['Africa', 'America', 'Asia', 'Europe'];

const resolve = (timeZone: string): string | null =>
  attempt(() => new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone)[1];

const cityOf = (zone: string): string => foldName(zone.split('/').at(-1) ?? '');

/** An abbreviation is refused, since Intl would take CST for Chicago and BST for Dhaka. @throws Problem */
function zoneNamed(name: string): string {
  const text = withoutMarks(name.normalize('NFKC')).replace(/^gio |\s*(time|时间)$/gi, '');
  const [, sign, hours] = /^(?:utc|gmt)? ?([+-])0?(\d\d?)(?::?00)?$/i.exec(text) ?? [];
  // The names under Etc have the opposite sign.
  const id = hours ? `Etc/GMT${sign === '+' ? '-' : '+'}${hours}` : text.replaceAll(' ', '_');
  const known = /\/|^(utc|gmt)$/i.test(id) && resolve(id);
  if (known) return known;
  const city = cityOf(text);
  const zone =
    Object.keys(PLACES).find((each) => PLACES[each]?.includes(city)) ??
    Intl.supportedValuesOf('timeZone').find((each) => cityOf(each) === city) ??
    // Intl lists a renamed city, such as Kolkata or Kyiv, only by its old name.
    REGIONS.map((region) => resolve(`${region}/${id}`)).find(Boolean);
  // The region must agree, since Europe/Perth is not the Perth of Australia.
  if (zone?.toLowerCase().startsWith(/^.*?\//.exec(foldName(text))?.[0] ?? '')) return zone;
  throw invalidInput(
    phrase('The time zone "{name}" is not known. Give one such as Europe/London or Asia/Shanghai.', { name }),
  );
}

const formatOf = memoize((key: string) => {
  const [locale, timeZone] = key.split(' ');
  return new Intl.DateTimeFormat(locale, {
    timeZone,
    weekday: 'long',
    year: 'numeric',
    month: 'long',
    day: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
    timeZoneName: 'shortOffset',
  });
});

export function tellTime(name: string | undefined, { t, timeZone, now }: EverydayCall): string {
  const zone = name ? zoneNamed(name) : timeZone;
  const time = formatOf(`${t.locale} ${zone}`).format(now);
  // A name such as Etc/GMT-8 would mislead, and the time has its offset already.
  return zone.startsWith('Etc/')
    ? t('It is {time}.', { time })
    : t('In {zone}, it is {time}.', { zone, time });
}
