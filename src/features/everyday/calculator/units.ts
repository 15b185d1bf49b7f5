// Common units, each by the exact factor that defines it.
import type { Decimal } from 'decimal.js';
import { range } from 'es-toolkit/math';
import { phrase } from '../../../contracts/language.js';
import { withoutMarks } from '../../../contracts/marks.js';
import { invalidInput } from '../../../platform/errors/problem.js';
import { add, evaluate } from './evaluate.js';

/**
 * By quantity: the size of each unit, and its names. The first is said back for a name in Latin letters, and such a
 * name may also end in s. Gallons and what derives from them are those of the US, and Chinese units those of the mainland.
 */
const UNITS: Record<string, Record<string, string>> = {
  length: {
    '0.001': 'mm|millimeter|毫米',
    '0.01': 'cm|centimeter|厘米|公分',
    '1': 'm|meter|米',
    '1000': 'km|kilometer|千米|公里',
    '0.0254': 'inches|inch|in|英寸',
    '0.3048': 'feet|foot|ft|英尺',
    '0.9144': 'yards|yard|yd|码',
    '1609.344': 'miles|mile|mi|英里',
    '1852': 'nautical miles|nautical mile|海里',
    '1/30': 'cun|寸',
    '1/3': 'chi|尺',
    '500': 'li|里',
  },
  mass: {
    '0.001': 'mg|milligram|毫克',
    '1': 'g|gram|克',
    '1000': 'kg|kilogram|kilo|千克|公斤',
    '1000000': 'tonnes|tonne|t|吨',
    '28.349523125': 'ounces|ounce|oz|盎司',
    '453.59237': 'pounds|pound|lb|磅',
    '6350.29318': 'stone',
    '50': 'liang|两',
    '500': 'jin|斤',
    '3.75': 'chỉ',
    '37.5': 'lượng',
    '100': 'lạng',
    '10000': 'yến',
    '100000': 'tạ',
  },
  volume: {
    '1': 'ml|milliliter|cc|cm^3|cm3|毫升',
    '1000': 'l|liter|升',
    '1000000': 'cubic meters|cubic meter|m^3|m3|立方米',
    '3785.411784': 'US gallons|us gallon|gallon|gal|加仑',
    '3785.411784/4': 'US quarts|us quart|quart|qt',
    '3785.411784/8': 'US pints|us pint|pint|品脱',
    '3785.411784/16': 'US cups|us cup|cup|杯',
    '3785.411784/128': 'US fluid ounces|fluid ounce|fl oz',
    '3785.411784/256': 'US tablespoons|tablespoon|tbsp|汤匙',
    '3785.411784/768': 'US teaspoons|teaspoon|tsp|茶匙',
  },
  area: {
    '1': 'square meters|square meter|m^2|m2|sqm|平方米|平米',
    '1000000': 'square kilometers|square kilometer|km^2|km2|平方公里|平方千米',
    '0.09290304': 'square feet|square foot|ft^2|ft2|sq ft|sqft|平方英尺',
    '10000': 'hectares|hectare|ha|公顷',
    '4046.8564224': 'acres|acre|英亩',
    '2000/3': 'mu|亩',
  },
  speed: {
    '1': 'km/h|kph|kmh|kilometers per hour|公里每小时',
    '3.6': 'm/s|meters per second|米每秒',
    '1.609344': 'mph|miles per hour|英里每小时',
    '1.852': 'knots|knot|节',
  },
  time: {
    '0.001': 'ms|millisecond|毫秒',
    '1': 'seconds|second|sec|s|秒',
    '60': 'minutes|minute|min|分钟',
    '3600': 'hours|hour|hr|h|小时',
    '86400': 'days|day|天',
    '604800': 'weeks|week|周|星期',
  },
  // After the colon stands what the scale shows where water freezes.
  temperature: {
    '1': '°C|c|celsius|degrees celsius|degrees c|摄氏度',
    '5/9:32': '°F|f|fahrenheit|degrees fahrenheit|degrees f|华氏度',
    '1:273.15': 'kelvin|k|开尔文',
  },
};

/** By a unit's first name above. For a Vietnamese listener, the first of these is said back. */
const IN_VIETNAMESE: Record<string, string> = {
  mm: 'mm|milimét',
  cm: 'cm|xentimét|centimét|xăngtimét|phân',
  m: 'm|mét',
  km: 'km|kilômét|cây số',
  inches: 'inch',
  yards: 'yard',
  miles: 'dặm',
  'nautical miles': 'hải lý|hải lí',
  mg: 'mg|miligam',
  g: 'g|gam',
  kg: 'kg|kilôgam|kilô|cân|ký|kí',
  tonnes: 'tấn',
  ounces: 'ounce',
  pounds: 'pound',
  ml: 'ml|mililít',
  l: 'lít',
  'cubic meters': 'mét khối|khối',
  'US gallons': 'gallon Mỹ',
  'US quarts': 'quart Mỹ',
  'US pints': 'pint Mỹ',
  'US cups': 'cốc Mỹ|cốc',
  'US fluid ounces': 'fl oz Mỹ',
  'US tablespoons': 'thìa canh Mỹ|thìa canh|muỗng canh',
  'US teaspoons': 'thìa cà phê Mỹ|thìa cà phê|muỗng cà phê',
  'square meters': 'mét vuông',
  'square kilometers': 'km vuông|kilômét vuông|cây số vuông',
  'square feet': 'feet vuông',
  hectares: 'héc-ta',
  acres: 'mẫu Anh',
  'km/h': 'km/h|km/giờ|km trên giờ',
  'm/s': 'm/s|mét trên giây',
  mph: 'dặm/giờ|dặm trên giờ',
  knots: 'hải lý/giờ',
  seconds: 'giây',
  minutes: 'phút',
  hours: 'giờ|tiếng',
  days: 'ngày',
  weeks: 'tuần',
  '°C': '°C|độ c',
  '°F': '°F|độ f',
  kelvin: 'kelvin|độ k',
};

/** "Ki-lô-mét" is also written "kilômét" and "ki lo met". */
const joined = (name: string): string => name.toLowerCase().replace(/[ -]/g, '');

interface Unit {
  quantity: string;
  size: string;
  zero: string;
  label: string;
  vietnamese: string;
}

const units = new Map<string, Unit>();
const vietnameseUnits = new Map<string, Unit>();
for (const [quantity, sizes] of Object.entries(UNITS)) {
  for (const [definition, names] of Object.entries(sizes)) {
    const [size = '', zero = '0'] = definition.split(':');
    const all = names.split('|');
    const [label = ''] = all;
    const inVietnamese = IN_VIETNAMESE[label]?.split('|') ?? [label];
    const unit = { quantity, size, zero, label, vietnamese: inVietnamese[0] ?? label };
    for (const name of all)
      units.set(name.toLowerCase(), /\p{Script=Han}/u.test(name) ? { ...unit, label: name } : unit);
    for (const name of inVietnamese.map(joined))
      vietnameseUnits.set(name, unit).set(withoutMarks(name), unit);
  }
}

function unitNamed(text: string): Unit | undefined {
  const name = text
    .trim()
    .replace(/(?<=met|lit)re/, 'er')
    .replace(/^个/, '');
  return units.get(name) ?? units.get(name.replace(/s$/, '')) ?? vietnameseUnits.get(joined(name));
}

/** An "in" before another such word is the inch. */
const CONVERSION =
  /^(?:convert |把)?(.+?) ?(?:(?: to| into| in) (?!to |into |in .)|=|->|→|(?:[转换]+算?[成为]|换算|等于|是|有)(?:多少|几)?) ?(\D.*)$/;

export interface Conversion {
  amount: string;
  from: string;
  to: string;
  convert: (amount: Decimal) => Decimal;
}

/** Reads a text such as "5 km to miles". @throws Problem for units that are unknown, or that measure different things */
export function conversionIn(text: string, isVietnamese: boolean): Conversion | undefined {
  const [, source, target = ''] = CONVERSION.exec(text) ?? [];
  if (!source || target.startsWith('the power')) return undefined;
  // The amount may be a sum, so its unit is the longest known name at its end.
  const cut = range(1, source.length).find(
    (at) => /[\d)万亿 ]/.test(source.charAt(at - 1)) && unitNamed(source.slice(at)),
  );
  const [from, to] = [cut && unitNamed(source.slice(cut)), unitNamed(target)];
  if (!from || !to)
    throw invalidInput(
      phrase(
        'The unit of "{text}" is not known. There are units of length, mass, volume, area, speed, time and temperature.',
        {
          text: from ? target : source,
        },
      ),
    );
  const labelOf = ({ label, vietnamese }: Unit): string => (isVietnamese ? vietnamese : label);
  if (from.quantity !== to.quantity)
    throw invalidInput(
      phrase('{from} and {to} measure different things.', { from: labelOf(from), to: labelOf(to) }),
    );
  return {
    amount: source.slice(0, cut),
    from: labelOf(from),
    to: labelOf(to),
    convert: (amount) =>
      add(amount.minus(from.zero).times(evaluate(from.size)).div(evaluate(to.size)), evaluate(to.zero)),
  };
}
