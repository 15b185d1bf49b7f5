import type { Decimal } from 'decimal.js';
import type { Translate } from '../../../contracts/language.js';
import { evaluate, settled } from './evaluate.js';
import { inPlainSigns, withPlainCharacters } from './spoken.js';
import { conversionIn } from './units.js';
import {
  grouped,
  withAmountsRead,
  withDecimalCommas,
  withDecimalPoints,
  withSignsRead,
} from './vietnamese.js';

/** A result with more decimal places is taken to have no end, and is rounded. */
const EXACT_PLACES = 30;
const SPOKEN_DIGITS = 12;

/** The reply repeats the sum as it was read, so that a misheard one is noticed. @throws Problem */
export function calculate(given: string, t: Translate): string {
  const isVietnamese = t.locale === 'vi';
  const plain = withPlainCharacters(given);
  const text = withAmountsRead(isVietnamese ? withDecimalPoints(plain) : plain);
  const conversion = conversionIn(text, isVietnamese);
  const sum = inPlainSigns(withSignsRead(conversion?.amount ?? text));
  const value = settled(conversion ? conversion.convert(evaluate(sum)) : evaluate(sum));
  const isExact = value.decimalPlaces() <= EXACT_PLACES;
  const digits = isExact ? value.toFixed() : rounded(value);
  const [read, result] = isVietnamese
    ? [withDecimalCommas(unambiguous(sum)), grouped(digits)]
    : [unambiguous(sum), digits];
  const [question, answer] = conversion
    ? [`${read} ${conversion.from}`, `${result} ${conversion.to}`]
    : [read, result];
  return isExact ? `${question} = ${answer}` : t('{question} is about {answer}', { question, answer });
}

/** Where 1.500 was read as one and a half, it is said back as 1.5, since many countries write 1500 that way. */
const unambiguous = (sum: string): string =>
  sum.replace(/(?<![\d.])[1-9]\d{0,2}\.\d\d0(?!\d)/g, (number) => `${Number(number)}`);

/** Keeps the whole part and the cents of a large amount. */
const rounded = (value: Decimal): string =>
  value.toSignificantDigits(Math.max(SPOKEN_DIGITS, value.e + 3)).toString();
