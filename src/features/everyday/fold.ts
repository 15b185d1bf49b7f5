// Compares what people say, whatever the speech recognition made of its case, width and punctuation.
import { union } from 'es-toolkit/array';
import { distance } from 'fastest-levenshtein';
import { withoutMarks } from '../../contracts/marks.js';
import { nearestNames } from '../../contracts/nearest.js';
import { withoutInvisible } from '../../platform/text.js';

/** Signs within a text are kept, since "1.5 kg" is not "15 kg". Spaces beside Chinese characters come and go, and are dropped. */
export const foldText = (text: string): string =>
  withoutInvisible(text.normalize('NFKC'))
    .toLowerCase()
    .replaceAll('’', "'")
    .replace(/\s+/g, ' ')
    .replace(/ (?=\p{Script=Han})|(?<=\p{Script=Han}) /gu, '')
    .replace(/(?<=\S)[ .,!?。、]+$/, '')
    .trim();

/** A name also matches without its spaces and dashes, as "to-do" does "todo". */
export const foldName = (name: string): string => foldText(name).replace(/[\s_'-]/g, '');

/** Vietnamese writes both "hóa" and "hoá". */
export const withToneLast = (text: string): string =>
  text.normalize('NFD').replace(/([ou])([\u0300\u0301\u0303\u0309\u0323])([aey])/g, '$1$3$2');

/** Gives those whose folded text is the wanted one, with the same marks. */
export const spelledAs = <T>(wanted: string, all: T[], keyOf: (each: T) => string): T[] =>
  all.filter((each) => withToneLast(keyOf(each)) === withToneLast(wanted));

/**
 * As `spelledAs` or, if that finds none, with any marks where none were given. So "ca" gives both "cá" and "cà", while "cá" never
 * gives "cà". Marks find a text without any only if it has several words, since "cam" is as good a word as "cám".
 */
export function meantBy<T>(wanted: string, all: T[], keyOf: (each: T) => string): T[] {
  const bare = withoutMarks(wanted);
  const alike = all.filter((each) => withoutMarks(keyOf(each)) === bare);
  const same = spelledAs(wanted, alike, keyOf);
  if (same.length) return same;
  return alike.filter((each) => wanted === bare || (keyOf(each) === bare && bare.includes(' ')));
}

/** Finds up to three folded texts that may have been meant: they hold the wanted one, lie within it, or are spelt much like it. */
export function nearMisses(wanted: string, keys: string[]): string[] {
  const isNear = (key: string): boolean =>
    key.includes(wanted) ||
    wanted.includes(key) ||
    2 * distance(wanted, key) <= Math.max(wanted.length, key.length);
  const bare = withoutMarks(wanted);
  const alike = keys.filter((key) => withoutMarks(key) === bare);
  return union(alike, nearestNames(wanted, keys.filter(isNear), 3)).slice(0, 3);
}
