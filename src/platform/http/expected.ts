import { z } from 'zod';
import { canonicalJson, type JsonObject, textOf } from '../../contracts/json.js';
import { Problem } from '../errors/problem.js';
import { payload } from './sizes.js';

/** For the body of an edit. */
export const expectedField = {
  expected: z
    .record(z.string(), payload)
    .optional()
    .describe(
      'Fields as you last read them, with null for one that was absent. If any has changed since, nothing is saved.',
    ),
};

const valueOf = (thing: object, field: string): unknown =>
  Object.hasOwn(thing, field) ? (thing as JsonObject)[field] : undefined;

/** @param current the thing as the API shows it, so that no guess at a secret can be tested */
export const changedField = (current: object, expected: JsonObject = {}): string | undefined =>
  Object.keys(expected).find(
    (field) => canonicalJson(valueOf(current, field) ?? null) !== canonicalJson(expected[field]),
  );

/** @throws Problem */
export function assertUnchanged(current: object, expected?: JsonObject): void {
  const field = changedField(current, expected);
  if (field !== undefined)
    throw new Problem('edit_conflict', { field, value: textOf(valueOf(current, field) ?? '') || '""' });
}
