// The references to variables in a config file.
import { homedir } from 'node:os';
import { mapValues } from 'es-toolkit/object';
import { isRecord, textOf } from '../../contracts/json.js';
import { withoutPlaceholders } from '../../contracts/placeholders.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Environment } from '../../platform/settings/settings.js';

/** `${NAME}`, `${env:NAME}`, `${NAME:-default}` and OpenCode's `{env:NAME}`. */
const BRACED = /(?:\$\{(?!\{)(?:env:)?|\{env:)((?:input:)?[^{}:]+)(?::-([^{}]*))?\}/;
/** `$NAME` and `%NAME%` can also be part of a password, so they count only at the start of a value, and only if set. */
const BARE = /(?<=^|^Bearer )(?:\$([A-Z_][A-Z\d_]*)|%([A-Z_][A-Z\d_]*)%)(?=$|[\\/])/;
const VARIABLE = new RegExp(`${BRACED.source}|${BARE.source}`, 'g');

/** What looks like a reference in some client's spelling. */
const REFERENCE =
  /\$\{\{[\w. ]{1,80}\}\}|\$\{[\w.:-]{1,80}\}|\{file:[^{}]{1,200}\}|\{\{[\w. ]{1,80}\}\}|\$env:\w+|\$\([\w ./~-]{1,80}\)|(?<![^\s=:/])\$([A-Z_][A-Z\d_]{2,}|[a-z]+(_[a-z]+)+)\b|%[A-Z_][A-Za-z_]{2}\w*%/g;

/** A shorter value would be found by chance in text that has nothing to do with it. */
const MIN_VALUE_LENGTH = 6;

function refuse(name: string): never {
  throw new Problem('variable_missing', { name });
}

/**
 * Fills in the references in every string.
 * @param onUnset is told of a variable that is not set, whose reference then stays as `${NAME}`
 */
export const expand = (
  value: unknown,
  variables: Environment,
  onUnset: (name: string) => void = refuse,
  takesBare = false,
): unknown =>
  mapStrings(value, (text) =>
    text.replace(
      VARIABLE,
      (reference, braced?: string, fallback?: string, dollar?: string, percent?: string) => {
        if (!braced && !takesBare) return reference;
        const name = braced ?? dollar ?? percent ?? '';
        const found =
          (Object.hasOwn(variables, name) && variables[name]) || (name === 'userHome' ? homedir() : fallback);
        if (found !== undefined || !braced) return found ?? reference;
        onUnset(name);
        return `\${${name}}`;
      },
    ),
  );

/** The references in a value as it is written that `expand` leaves alone. */
export const unfilledIn = (written: unknown, variables: Environment): string[] =>
  stringsIn(written).flatMap((text) => {
    const rest = withoutPlaceholders(text).replace(VARIABLE, (reference, braced?: string) =>
      braced || expand(reference, variables, refuse, true) !== reference ? ' ' : reference,
    );
    // One with digits may be a password that only looks like a reference.
    return (rest.match(REFERENCE) ?? []).map((reference) => reference.replace(/^([$%])\w*\d\w*/, '$1…'));
  });

/**
 * Puts references back in place of their values, so that an edit writes no secret into the file.
 * @param written what the file said of the field, with the references that it used
 */
export function restoreReferences(value: unknown, written: unknown, variables: Environment): unknown {
  const originals = stringsIn(written);
  const filled = (text: string): string => textOf(expand(text, variables, () => {}, true));
  return mapStrings(value, (text) => {
    const unchanged = originals.find((original) => filled(original) === text);
    if (unchanged) return unchanged;
    let result = text;
    for (const [reference, braced, , dollar, percent] of originals.flatMap((original) => [
      ...original.matchAll(VARIABLE),
    ])) {
      const found = filled(reference);
      // A bare reference would not be filled in the middle of a text.
      if (found.length >= MIN_VALUE_LENGTH && found !== reference)
        result = result.replaceAll(found, () => (braced ? reference : `\${${dollar ?? percent}}`));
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
