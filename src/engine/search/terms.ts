import { uniq } from 'es-toolkit/array';
import { once } from 'es-toolkit/function';
import { sumBy } from 'es-toolkit/math';
import { stemmer } from 'stemmer';
import { withoutMarks } from '../../contracts/marks.js';
import { SYNONYMS } from './synonyms.js';
import { isSyllable, withUsualTone } from './vietnamese.js';

const STOP_WORDS = new Set(
  `a about all an and any are as at be by can do for from how i if in into is it its me my of or our please such that the
  their them then these they this to us use using was we what when which will with you your 的 了 吗 请 我 把 是
  ạ các của được giúp hãy là này nhé những tôi và với`.split(/\s+/),
);

/** English stop words such as "an" and "to", which are Vietnamese words too. They count in a Vietnamese text. */
const SHARED_WORDS = new Set([...STOP_WORDS].filter((word) => /^[a-z]+$/.test(word) && isSyllable(word)));

/** A run of Chinese characters, of other letters, or of digits, with the space that joins it to the run before. */
const RUN =
  /(?<gap>(?<=\p{L})[ _-])?(?:(?<chinese>\p{Script=Han}+)|(?<word>[^\P{L}\p{Script=Han}]+|\p{N}+))/gu;
const CAMEL_CASE = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const ASCII = /^\p{ASCII}*$/u;

const SYNONYM_WEIGHT = 0.5;
/** A word that was written without marks may be another than the one that a query spells with them. */
const UNMARKED_WEIGHT = 0.7;

interface Word {
  text: string;
  isSyllable?: boolean;
  /** Whether it follows the word before without punctuation. */
  isJoined?: boolean;
}

const splitWords = (text: string): Word[] =>
  [...text.normalize('NFKC').matchAll(RUN)].flatMap(
    ({ groups: { gap, chinese, word = '' } = {} }): Word[] => {
      if (chinese) return withPairs(Array.from(chinese)).map((each) => ({ text: each }));
      const parts = word.split(CAMEL_CASE).map((part, index) => {
        const lower = ASCII.test(part) ? part.toLowerCase() : withUsualTone(part.toLowerCase());
        return { text: lower, isSyllable: isSyllable(lower), isJoined: index > 0 || Boolean(gap) };
      });
      return parts.length > 1 ? [{ text: word.toLowerCase() }, ...parts] : parts;
    },
  );

const withPairs = (characters: string[]): string[] => [
  ...characters,
  ...characters.slice(1).map((character, index) => characters[index] + character),
];

/** The stemmer turns "tay" into "tai", which is another Vietnamese word, so a "y" after a vowel is put back. */
function stemOf(word: string): string {
  const stem = stemmer(word);
  return /[aeou]i$/.test(stem) ? word.slice(0, stem.length) : stem;
}

/** Most Vietnamese words have two syllables, so neighbouring syllables also count as a pair, such as `thời_tiết`. */
function read(text: string): { stems: string[]; pairs: string[]; isVietnamese: boolean } {
  const words = splitWords(text);
  const telling = words.filter((word) => !SHARED_WORDS.has(word.text) && !/^\d/.test(word.text));
  const isVietnamese = !telling.length || sumBy(telling, (word) => (word.isSyllable ? 1 : -1)) > 0;
  const stems = words
    .filter((word) => !STOP_WORDS.has(word.text) || (isVietnamese && SHARED_WORDS.has(word.text)))
    .map((word) => stemOf(word.text));
  const pairs = words.flatMap((word, index) => {
    const before = words[index - 1];
    if (!before?.isSyllable || !word.isSyllable || !word.isJoined) return [];
    const pair = `${before.text}_${word.text}`;
    return isVietnamese || !ASCII.test(pair) ? pair : [];
  });
  return { stems, pairs, isVietnamese };
}

/** The stems of a text's words, with names split into theirs, and Chinese as single characters and pairs. */
export const stemsOf = (text: string): string[] => read(text).stems;

const unmarked = (term: string): string => (ASCII.test(term) ? term : withoutMarks(term));

/** The term that "đèn" and "đen" share. Only a query without marks asks for it, so the two never find each other. */
const withAnyMarks = (term: string): string => `~${unmarked(term)}`;

/** What a text is matched by: its stems and pairs, which need no dictionary. */
export function termsOf(text: string): string[] {
  const { stems, pairs } = read(text);
  return [...stems, ...pairs].flatMap((term) =>
    unmarked(term) === term ? term : [term, withAnyMarks(term)],
  );
}

const synonymGroups = once(() =>
  SYNONYMS.split(/[|\n]/).map((group) => {
    const words = group.trim().split(' ');
    const terms = words.map((word) => (ASCII.test(word) ? stemOf(word) : word));
    return { english: words[0], terms, bare: terms.map(unmarked) };
  }),
);

/** Only in a Vietnamese query does "doc" also stand for "đọc". */
const groupsWith = (term: string, isVietnamese: boolean): ReturnType<typeof synonymGroups> =>
  synonymGroups().filter(({ terms, bare }) => terms.includes(term) || (isVietnamese && bare.includes(term)));

/** The terms of a query and their synonyms, each with how much it counts. */
export function weighQuery(query: string): Map<string, number> {
  const { stems, pairs, isVietnamese } = read(query);
  // A short English query such as "the map" looks Vietnamese, and must not find every text that has "the".
  const telling = ASCII.test(query) ? stems.filter((stem) => !SHARED_WORDS.has(stem)) : [];
  const terms = uniq([...(telling.length ? telling : stems), ...pairs]);
  const weights = new Map<string, number>();
  const add = (term: string, weight: number): unknown =>
    weights.set(term, Math.max(weight, weights.get(term) ?? 0));
  for (const term of terms) {
    add(term, 1);
    if (/^[a-z_]+$/.test(term)) add(withAnyMarks(term), 1);
    else add(unmarked(term), UNMARKED_WEIGHT);
  }
  for (const synonym of terms
    .flatMap((term) => groupsWith(term, isVietnamese))
    .flatMap((each) => each.terms)) {
    // A query without marks does not say which word it means, so that word gets no second share as its own synonym.
    if (terms.includes(unmarked(synonym))) continue;
    add(synonym, SYNONYM_WEIGHT);
    // One syllable without its marks may as well be English or pinyin.
    if (isVietnamese || synonym.includes('_')) add(unmarked(synonym), SYNONYM_WEIGHT * UNMARKED_WEIGHT);
  }
  return weights;
}

/** The English for the last everyday word of a Chinese or Vietnamese text, which mostly names its subject. */
export function englishFor(text: string): string | undefined {
  const { stems, pairs, isVietnamese } = read(text);
  return [...stems, ...pairs].map((term) => groupsWith(term, isVietnamese)[0]?.english).findLast(Boolean);
}
