// What the requests and the responses of all features have in common.
import { difference, intersection } from 'es-toolkit/array';
import { z } from 'zod';
import { withoutMarks } from '../../contracts/marks.js';
import { ROLES } from './principal.js';

export const timestamp = z.iso.datetime();
export const isoOrNull = (date: Date | null): string | null => date?.toISOString() ?? null;

export const ownerFields = {
  ownerId: z.string(),
  ownerName: z.string().describe('Empty for what is only shared with you.'),
  ownerRole: z.enum(ROLES),
};

export const listQuerySchema = z.object({
  q: z.string().max(200).default('').describe('Text to look for.'),
  limit: z.coerce.number().int().min(1).max(10_000).default(100),
  offset: z.coerce.number().int().min(0).default(0),
});
export type ListQuery = z.infer<typeof listQuerySchema>;

export interface List<T> {
  items: T[];
  total: number;
}

export const listOf = <T extends z.ZodType>(
  item: T,
): z.ZodObject<{ items: z.ZodArray<T>; total: z.ZodInt }> =>
  z.object({ items: z.array(item), total: z.int() });

/** What the live feed says of the things that have changed. */
export interface Changes<T> {
  items: T[];
  deletedIds: string[];
}

/** @param before what the listener could see before the change, since any other deletion is none of theirs */
export function changesOf<T extends { id: string }>(
  ids: string[],
  before: { id: string }[],
  items: T[],
): Changes<T> {
  const idsOf = (things: { id: string }[]): string[] => things.map(({ id }) => id);
  return { items, deletedIds: difference(intersection(ids, idsOf(before)), idsOf(items)) };
}

/** A list's `q`, for items that are held in memory. `contains` does the same in a query. */
export const matchesQuery = (text: string, q: string): boolean =>
  [text.normalize(), withoutMarks(text)].some((each) =>
    each.toLowerCase().includes(q.trim().normalize().toLowerCase()),
  );
