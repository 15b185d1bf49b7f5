// Gives every text, list and object of new input a size, whether or not its schema names one.
import { z } from 'zod';
import { valueAt } from '../../contracts/json.js';
import { type Phrase, phrase } from '../../contracts/language.js';
import { describeIssue, tooBig } from '../errors/input-reason.js';
import { invalidInput, type Problem } from '../errors/problem.js';
import { limits } from '../settings/limits.js';
import { containerFor, partOf, type Schema } from './schema-parts.js';

/** zod makes an issue for each wrong item. After this many values, items are validated singly, so that the first ends it. */
const VALIDATED_TOGETHER = 1000;
const MAX_FIELD_LENGTH = 200;

const ANYTHING = z.unknown();
const sizes = z.registry<{ max: number }>();

/** States a size in place of the usual one. Unlike zod's `max`, it does not hold for a config file or a stored value. */
export function withSize<T extends z.ZodType>(schema: T, max: number): T {
  const copy = schema.clone();
  sizes.add(copy as z.ZodType, { max });
  return copy;
}

/** A value that is only passed on or compared, such as a call's argument. Only the limits of the whole request hold for it. */
export const payload = withSize(z.unknown(), Infinity);

/**
 * Call this before the schema sees the input.
 * @param stored what the input edits. A part may stay as large as it is there, since an earlier release took any size
 * @throws Problem for the first part that is too large, or for the first wrong item of a large input
 */
export function assertSizes(input: unknown, inputSchema: Schema, stored?: unknown): void {
  const path: (string | number)[] = [];
  let count = 0;

  function assertSize(value: string | object, max: number): void {
    const size = sizeOf(value);
    if (size <= max || size <= sizeOf(valueAt(stored, path))) return;
    throw refusal(tooBig(Array.isArray(value) ? 'array' : typeof value, max), path);
  }

  function visit(value: unknown, schema: Schema): void {
    count++;
    if (!value || (typeof value !== 'string' && typeof value !== 'object')) return;
    const inner = innermost(schema);
    const stated = inner && sizes.get(inner)?.max;
    if (stated === Infinity) return;
    const max = stated ?? maxOf(inner);
    if (typeof value === 'string') {
      // A text of a usual length is left to its own `max`, since zod trims it first and has the schema's message.
      if (stated || value.length > limits.textCharacters) assertSize(value, max ?? limits.textCharacters);
      return;
    }
    assertSize(value, max ?? limits.listItems);

    const isFreeForm = inner instanceof z.ZodUnknown;
    const container = containerFor(value, schema);
    for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      const part = isFreeForm ? ANYTHING : partOf(container, String(key));
      if (!part) continue;
      if (String(key).length > limits.textCharacters && valueAt(stored, [...path, key]) === undefined)
        throw refusal(phrase('A name in this is too long.'), path);
      path.push(key);
      visit(item, part);
      if (count > VALIDATED_TOGETHER && container instanceof z.ZodArray) validateAt(path, part, item);
      path.pop();
      if (count > VALIDATED_TOGETHER && container instanceof z.ZodRecord)
        validateAt(path, container, { [key]: item });
    }
  }

  visit(input, inputSchema);
}

function validateAt(path: PropertyKey[], schema: z.core.$ZodType, value: unknown): void {
  const [issue] = z.safeParse(schema, value).error?.issues ?? [];
  if (issue) throw refusal(describeIssue(issue), [...path, ...issue.path]);
}

function sizeOf(value: unknown): number {
  if (typeof value === 'string' || Array.isArray(value)) return value.length;
  return Object.keys(value ?? {}).length;
}

/** Looks through what makes a schema optional, lazy or a pipe. */
function innermost(schema: Schema): Schema {
  if (schema instanceof z.ZodPipe) return innermost(schema.in);
  const isWrapper = schema && 'unwrap' in schema && !(schema instanceof z.ZodArray);
  return isWrapper ? innermost((schema as z.ZodOptional).unwrap()) : schema;
}

const maxOf = (schema: Schema): number | undefined =>
  schema?._zod.def.checks?.find((check) => check instanceof z.core.$ZodCheckMaxLength)?._zod.def.maximum;

const refusal = (reason: Phrase, path: PropertyKey[]): Problem =>
  invalidInput(reason, path.join('.').slice(0, MAX_FIELD_LENGTH).toWellFormed() || undefined);
