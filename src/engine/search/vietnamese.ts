// What a search has to know of Vietnamese spelling.
import { withoutMarks } from '../../contracts/marks.js';

const SYLLABLE =
  /^(?:[bdghlmnrsvx]|[cknpt]h?|ngh?|g[hi]|qu|tr)?(?:(?:[aeiouy]|[iy]e|o[aeo]|u[aeoy]|uye)(?:[cmnpt]|ch|n[gh])?|[aeiou]u|[aou]i|[ae]o|[ai]a|ay|[iy]eu|oa[ioy]|oeo|ua[iy]|uo[iu]|uy[au])$/;

/** Whether a word in lower case is spelt as a Vietnamese syllable can be, whatever its marks. */
export const isSyllable = (word: string): boolean => word.length <= 7 && SYLLABLE.test(withoutMarks(word));

/** Keyboards disagree on which vowel carries the tone, as in "hoà" and "hòa". This gives the second. */
export const withUsualTone = (word: string): string =>
  word
    .normalize('NFD')
    .replace(/(o(?=[ae])|(?<!q)u(?=y))(.)([\u0300\u0301\u0303\u0309\u0323])$/, '$1$3$2')
    .normalize('NFC');
