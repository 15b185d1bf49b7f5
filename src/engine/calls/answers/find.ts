import { uniq } from 'es-toolkit/array';
import { withoutMarks } from '../../../contracts/marks.js';
import { rank } from '../../search/rank.js';
import { stemsOf } from '../../search/terms.js';
import type { Item } from './items.js';

const MAX_TERMS = 32;
/** An item that has only some of the words is found if it reaches this share of the best score. */
const NEAR_SHARE = 0.6;

export interface Matches {
  /** The matches in their order, with the context that they need, such as a table's header. */
  items: Item[];
  count: number;
  isPartial: boolean;
}

export function findItems(items: Item[], query: string): Matches {
  const { found, isPartial } = search(items, query);
  // A match within a large record comes with the record's short fields.
  const records = new Set(
    found.map(({ parent }) => parent).filter((parent) => parent?.open === '{' && parent.parent?.open),
  );
  const shown = new Set([...found, ...(found.length ? headerOf(items) : [])]);
  return {
    items: items.filter((item) => shown.has(item) || records.has(item.parent)),
    count: found.length,
    isPartial,
  };
}

/** The first line of a table, which has as many separators as the second. */
function headerOf([first, second]: Item[]): Item[] {
  const separatorsIn = (item?: Item): number =>
    item && !item.parent?.open && /^[^[{].*\r?\n$/.test(item.text)
      ? item.text.split(/,(?! )|[\t|]/).length - 1
      : 0;
  return first && separatorsIn(first) > 0 && separatorsIn(first) === separatorsIn(second) ? [first] : [];
}

/**
 * The text of an item that is searched: with its key, with the escapes of JSON within a string resolved, and once more
 * without its marks.
 */
function searchedTextOf({ text, parent }: Item): string {
  const marked = `${parent?.name ?? ''} ${text}`
    .replace(/\\\\?u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
    .normalize()
    .toLowerCase();
  return /[à-ỹ]/.test(marked) ? `${marked}\n${withoutMarks(marked)}` : marked;
}

/** The items that have the phrase, or else all of its words, or else most of its rarer words. */
function search(items: Item[], query: string): { found: Item[]; isPartial: boolean } {
  const texts = items.map(searchedTextOf);
  const having = (parts: string[], howMany: 'every' | 'some' = 'every'): Item[] =>
    items.filter((_, index) => parts.length && parts[howMany]((part) => texts[index]?.includes(part)));
  // A stem is the start of its words, once it has lost the "i" that stands for "y".
  const terms = uniq(stemsOf(query).map((term) => term.replace(/(?<=...)i$/, ''))).slice(0, MAX_TERMS);

  const exact = [[query.normalize().toLowerCase()], terms]
    .map((parts) => having(parts))
    .find((found) => found.length);
  if (exact) return { found: exact, isPartial: false };
  const rare = terms.filter((term) => having([term]).length <= items.length / 2);
  const ranked = rank(having(rare, 'some'), new Map(rare.map((term) => [term, 1])), (item, term) =>
    Number(searchedTextOf(item).includes(term)),
  );
  const least = (ranked[0]?.score ?? 0) * NEAR_SHARE;
  return {
    found: ranked.filter(({ score }) => score >= least).map(({ document }) => document),
    isPartial: true,
  };
}
