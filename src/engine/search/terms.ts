import { uniq } from 'es-toolkit/array';
import { once } from 'es-toolkit/function';
import { stemmer } from 'stemmer';
import { SYNONYMS } from './synonyms.js';

const STOP_WORDS = new Set(
  `a about all an and any are as at be by can do for from how i if in into is it its me my of or our please such that the
  their them then these they this to us use using was we what when which will with you your 的 了 吗 请 我 把 是`.split(
    /\s+/,
  ),
);

/** A run of Chinese characters, of other letters, or of digits. */
const RUN = /(?<chinese>\p{Script=Han}+)|[^\P{L}\p{Script=Han}]+|\p{N}+/gu;
const CAMEL_CASE = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;

const SYNONYM_WEIGHT = 0.5;

/**
 * What a text is matched by: the stems of its words, with names split into theirs, and Chinese as single characters and
 * pairs, which needs no dictionary.
 */
export const termsOf = (text: string): string[] =>
  [...text.normalize('NFKC').matchAll(RUN)]
    .flatMap(({ 0: run, groups }) => (groups?.chinese ? withPairs(Array.from(run)) : withParts(run)))
    .filter((word) => !STOP_WORDS.has(word))
    .map(stemmer);

const withPairs = (characters: string[]): string[] => [
  ...characters,
  ...characters.slice(1).map((character, index) => characters[index] + character),
];

const withParts = (word: string): string[] =>
  uniq([word, ...word.split(CAMEL_CASE)]).map((part) => part.toLowerCase());

const groups = SYNONYMS.split(/[|\n]/).map((group) => group.trim().split(' '));
const synonymGroups = once(() => groups.map((group) => group.map(stemmer)));

/** The terms of a query and their synonyms, each with how much it counts. */
export function weighQuery(query: string): Map<string, number> {
  const terms = new Set(termsOf(query));
  const synonyms = synonymGroups().flatMap((group) => (group.some((term) => terms.has(term)) ? group : []));
  return new Map([...terms, ...synonyms].map((term) => [term, terms.has(term) ? 1 : SYNONYM_WEIGHT]));
}

/** The English for the last everyday word of a Chinese text, which mostly names its subject. */
export function englishFor(text: string): string | undefined {
  return termsOf(text)
    .map((term) => groups.find((group) => group.includes(term))?.[0])
    .findLast(Boolean);
}
