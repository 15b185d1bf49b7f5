// The ${VAR} references of a config file.
import { mapValues } from 'es-toolkit/object';
import { isRecord, textOf } from '../../contracts/json.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Environment } from '../../platform/settings/settings.js';

const VARIABLE = /\$\{(?:env:)?((?:input:)?[^{}:]+)(?::-([^{}]*))?\}/g;

/** A shorter value would be found by chance in text that has nothing to do with it. */
const MIN_VALUE_LENGTH = 6;

/** Fills in `${NAME}`, `${env:NAME}` and `${NAME:-default}`, in every string. */
export const expand = (value: unknown, variables: Environment): unknown =>
  mapStrings(value, (text) =>
    text.replace(VARIABLE, (_, name: string, fallback?: string) => {
      const found = (Object.hasOwn(variables, name) && variables[name]) || fallback;
      if (found === undefined) throw new Problem('variable_missing', { name });
      return found;
    }),
  );

/**
 * Puts references back in place of their values, so that an edit writes no secret into the file.
 * @param written what the file said of the field, with the references that it used
 */
export function restoreReferences(value: unknown, written: unknown, variables: Environment): unknown {
  const originals = stringsIn(written);
  return mapStrings(value, (text) => {
    const unchanged = originals.find((original) => expand(original, variables) === text);
    if (unchanged) return unchanged;
    let result = text;
    for (const reference of originals.flatMap((original) => original.match(VARIABLE) ?? [])) {
      const found = textOf(expand(reference, variables));
      if (found.length >= MIN_VALUE_LENGTH) result = result.replaceAll(found, () => reference);
    }
    return result;
  });
}

function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (isRecord(value)) return mapValues(value, (item) => mapStrings(item, change));
  return typeof value === 'string' ? change(value) : value;
}

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
