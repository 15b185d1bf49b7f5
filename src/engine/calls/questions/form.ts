// The fields of a service's question: how the model is told them, and whether an answer fits.
import { isDeepStrictEqual } from 'node:util';
import { compact } from 'es-toolkit/array';
import { z } from 'zod';
import { isRecord, type JsonObject, listIn, recordIn, textOf } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import { compareNumbers } from '../../../contracts/long-number.js';
import { flattenSchema, type Schema } from '../../../contracts/schema.js';
import { clip } from '../../../platform/text.js';
import { convert, fits } from '../../toolset/values.js';
import { withoutLinks } from './links.js';

const FORMATS = new Map<unknown, z.ZodType>([
  ['email', z.email({ pattern: z.regexes.unicodeEmail })],
  ['uri', z.url()],
  ['date', z.iso.date()],
  ['date-time', z.iso.datetime({ offset: true })],
]);

const LIMITS = ['format', 'minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems'];

export interface Field {
  name: string;
  schema: Schema;
  isRequired: boolean;
  choices: { value: unknown; title?: unknown }[];
}

export function fieldsOf(requested: JsonObject): Field[] {
  const { properties, required } = flattenSchema(requested);
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    schema,
    isRequired: required.includes(name) && schema.default === undefined,
    choices: choicesOf(
      schema.items ?? schema,
      listIn(recordIn(recordIn(requested.properties)[name]).enumNames),
    ),
  }));
}

const choicesOf = ({ enum: values, anyOf = [] }: Schema, titles: unknown[]): Field['choices'] =>
  values?.map((value, index) => ({ value, title: titles[index] })) ??
  anyOf.flatMap(({ enum: own = [], title }) => own.map((value) => ({ value, title })));

export function sayField({ name, schema, isRequired, choices }: Field, t: Translate): string {
  const about = withoutLinks(textOf(schema.description ?? schema.title ?? ''), t);
  const listed = choices.map(({ value, title }) =>
    title ? `${textOf(value)} = ${textOf(title)}` : textOf(value),
  );
  const hints = compact([
    schema.type ?? 'string',
    isRequired && t('required'),
    listed.join(' | '),
    ...[...LIMITS, 'default'].map((key) => schema[key] !== undefined && `${key}: ${textOf(schema[key])}`),
  ]);
  return `- ${name} (${hints.join('; ')})${about && `: ${clip(about, 300)}`}`;
}

/** @returns the answer with its defaults, or the names of what is missing, unknown or wrong */
export function checkAnswer(given: unknown, fields: Field[]): { content: JsonObject } | { wrong: string[] } {
  // A model that is asked for one thing often gives just that.
  const answer = isRecord(given)
    ? given
    : { [fields.length === 1 ? (fields[0]?.name ?? '') : 'answer']: given };
  const wrong = Object.keys(answer).filter((name) => !fields.some((field) => field.name === name));
  const entries = fields.flatMap((field) => {
    const { name, schema, isRequired } = field;
    const said = Object.hasOwn(answer, name) ? answer[name] : undefined;
    const value = (said ?? '') === '' ? undefined : asMeant(said, field);
    if (value === undefined ? isRequired : !isValid(value, schema)) wrong.push(name);
    return (value ?? schema.default) === undefined ? [] : [[name, value ?? schema.default]];
  });
  return wrong.length ? { wrong } : { content: Object.fromEntries(entries) as JsonObject };
}

/** A person names a choice by its title, and a model writes a number as a text. */
function asMeant(said: unknown, { schema, choices }: Field): unknown {
  const fold = (text: unknown): string =>
    textOf(text ?? '')
      .trim()
      .toLowerCase();
  function choose(item: unknown): unknown {
    if (choices.some(({ value }) => isDeepStrictEqual(value, item))) return item;
    const [only, other] = choices.filter(({ value, title }) =>
      [value, title ?? value].map(fold).includes(fold(item)),
    );
    return only && !other ? only.value : item;
  }
  const value = convert(said, schema);
  if (schema.type !== 'array' || choices.length === 0) return choose(value);
  return [value].flat().map(choose);
}

function isValid(value: unknown, schema: Schema): boolean {
  const size = typeof value === 'string' ? Array.from(value).length : listIn(value).length;
  const [least, most] = Array.isArray(value)
    ? [schema.minItems, schema.maxItems]
    : [schema.minLength, schema.maxLength];
  return (
    fits(value, schema) &&
    !(compareNumbers(size, least) < 0 || compareNumbers(size, most) > 0) &&
    (FORMATS.get(schema.format)?.safeParse(value).success ?? true)
  );
}
