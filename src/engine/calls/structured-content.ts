import { omitBy } from 'es-toolkit/object';
import { isRecord, parseJson } from '../../contracts/json.js';
import { isTooDeep } from '../../platform/settings/limits.js';

/** Each is searched for in the whole text, so past this many they count as not said. */
const MAX_VALUES_IN_PROSE = 200;
const INSIDE_WORD = /^[A-Za-z\d]{2}$/;

/** A result's `structuredContent`, unless its items already say every value in it, as JSON or in prose. */
export function unsaidPart(structured: unknown, items: unknown[], texts: string[]): unknown {
  if (texts.length === 0) return structured ?? undefined;
  const json = texts.map(parseJson).filter((value) => !isTooDeep(value));
  const said = new Set(valuesIn([items, json]));
  const missing = valuesIn(structured).filter((value) => !said.has(value));
  const prose = texts.join('\n');
  if (missing.length <= MAX_VALUES_IN_PROSE && missing.every((value) => mentions(prose, value)))
    return undefined;
  return isRecord(structured) ? omitBy(structured, (field) => texts.includes(field as string)) : structured;
}

/** Every string, number and boolean in a value, as text. */
function valuesIn(value: unknown, found: string[] = []): string[] {
  if (value && typeof value === 'object') for (const item of Object.values(value)) valuesIn(item, found);
  else if ((value ?? '') !== '') found.push(String(value as string));
  return found;
}

/** "21" is not said by "2021". */
function mentions(prose: string, value: string): boolean {
  const splitsWord = (at: number): boolean => INSIDE_WORD.test(prose.charAt(at - 1) + prose.charAt(at));
  for (let at = prose.indexOf(value); at >= 0; at = prose.indexOf(value, at + value.length))
    if (!splitsWord(at) && !splitsWord(at + value.length)) return true;
  return false;
}
