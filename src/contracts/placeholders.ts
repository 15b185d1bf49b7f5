// Placeholders such as {{var.room}}. They substitute and do nothing else: a value is never searched for further ones.
import { isRecord, textOf } from './json.js';

const PLACEHOLDER = /\{\{ ?(node\.(?:id|name)|(?:var|credential|arg)\.[^{}\n]{1,200}?) ?\}\}/g;
/** The arguments of a routine's step also take an earlier step's result. Anywhere else, `{{step.1}}` is plain text. */
export const STEP_PLACEHOLDER = new RegExp(PLACEHOLDER.source.replace('(', String.raw`(step\.\d+|`), 'g');

/** Gives the value for a name such as `arg.city`. Undefined and null both mean that there is none. */
export type Lookup = (name: string) => unknown;

export const placeholderFor = (name: string): string => `{{${name}}}`;

/** The name of the placeholder that is this value's whole text. */
export function wholePlaceholder(value: unknown, pattern = PLACEHOLDER): string | undefined {
  const [first] = typeof value === 'string' && value.startsWith('{{') ? value.matchAll(pattern) : [];
  return first?.[0] === value ? first?.[1] : undefined;
}

/** The names in all strings of a JSON value, each once. */
export function placeholdersIn(value: unknown, pattern = PLACEHOLDER): string[] {
  if (typeof value === 'string')
    return [...new Set(Array.from(value.matchAll(pattern), ([, name = '']) => name))];
  return [...new Set(Object.values(value ?? {}).flatMap((item) => placeholdersIn(item, pattern)))];
}

/** Those that a node fills, which is all but a tool's arguments. */
export const nodePlaceholdersIn = (value: unknown): string[] =>
  placeholdersIn(value).filter((name) => !name.startsWith('arg.'));

export const withoutPlaceholders = (text: string): string => text.replace(PLACEHOLDER, '');

/** @param encode makes a value safe for its place */
export const fillText = (
  template: string,
  lookup: Lookup,
  encode: (text: string, name: string) => string = (text) => text,
  pattern = PLACEHOLDER,
): string => template.replace(pattern, (_, name: string) => encode(textOf(lookup(name) ?? ''), name));

/** A string that is one placeholder takes the value with its type, and is left out where there is none. Keys are not filled. */
export function fillValue(template: unknown, lookup: Lookup, pattern = PLACEHOLDER): unknown {
  if (Array.isArray(template))
    return template.map((item) => fillValue(item, lookup, pattern)).filter((item) => item !== undefined);
  if (isRecord(template)) {
    const entries = Object.entries(template).map(([key, item]) => [key, fillValue(item, lookup, pattern)]);
    return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
  }
  if (typeof template !== 'string') return template;
  const name = wholePlaceholder(template, pattern);
  return name ? (lookup(name) ?? undefined) : fillText(template, lookup, undefined, pattern);
}
