import { z } from 'zod';
import { canonicalJson, type JsonObject, textOf } from '../../contracts/json.js';
import { Problem } from '../errors/problem.js';

/** For the body of an edit. */
export const expectedField = {
  expected: z
    .record(z.string(), z.unknown())
    .optional()
    .describe(
      'Fields as you last read them, with null for one that was absent. If any has changed since, nothing is saved.',
    ),
};

/**
 * @param current the thing as the API shows it, so that no guess at a secret can be tested
 * @throws Problem
 */
export function assertUnchanged(current: object, expected: JsonObject = {}): void {
  for (const [field, seen] of Object.entries(expected)) {
    const value = Object.hasOwn(current, field) ? (current as JsonObject)[field] : undefined;
    if (canonicalJson(value ?? null) !== canonicalJson(seen))
      throw new Problem('edit_conflict', { field, value: textOf(value ?? '') || '""' });
  }
}
