import { uniq } from 'es-toolkit/array';
import { rank } from '../../search/rank.js';
import { termsOf } from '../../search/terms.js';
import type { Item } from './items.js';

const MAX_TERMS = 32;
/** Of the best score, for an item that has only some of the words. */
const NEAR_SHARE = 0.6;

/** In their order, the items that have the phrase, or else all of its words, or else most of its rarer words. */
export function findItems(items: Item[], query: string): { items: Item[]; isPartial: boolean } {
  const texts = items.map(({ text }) => text.toLowerCase());
  const having = (parts: string[], howMany: 'every' | 'some' = 'every'): Item[] =>
    items.filter((_, index) => parts.length && parts[howMany]((part) => texts[index]?.includes(part)));
  // A stem is the start of its words, once it has lost the "i" that stands for "y".
  const terms = uniq(termsOf(query).map((term) => term.replace(/(?<=...)i$/, ''))).slice(0, MAX_TERMS);

  const exact = [[query.toLowerCase()], terms].map((parts) => having(parts)).find((found) => found.length);
  if (exact) return { items: exact, isPartial: false };
  const rare = terms.filter((term) => having([term]).length <= items.length / 2);
  const ranked = rank(having(rare, 'some'), new Map(rare.map((term) => [term, 1])), ({ text }, term) =>
    Number(text.toLowerCase().includes(term)),
  );
  const least = (ranked[0]?.score ?? 0) * NEAR_SHARE;
  const near = new Set(ranked.filter(({ score }) => score >= least).map(({ document }) => document));
  return { items: items.filter((item) => near.has(item)), isPartial: true };
}
