// What a service still needs from a person: one value for each blank, and one for each variable that is not set.
import { isDeepStrictEqual } from 'node:util';
import { compact, difference, groupBy, partition, union, uniqBy } from 'es-toolkit/array';
import { z } from 'zod';
import { withoutMarks } from '../../../contracts/marks.js';
import { Problem, validate } from '../../../platform/errors/problem.js';
import { type ConnectionConfig, connectionOf, type Definition, inputSchema } from '../../state/records.js';
import { type Answer, type Blank, replaceBlanks } from '../blank.js';
import { type DefinitionInput, definitionSchema, reviseDefinition } from '../definition.js';
import { driverOf } from '../driver.js';
import { markedByHand, valuesOf } from '../marks.js';
import type { Value } from '../value.js';
import { blanksIn } from './blanks.js';
import { keyIn } from './key-text.js';

export const needSchema = inputSchema
  .extend({
    id: z.string().describe('The key under which its value is given.'),
    label: z.string(),
    isSecret: z.boolean(),
    isVariable: z.boolean().describe('The service is not contacted without it. A placeholder stops nothing.'),
    isOptional: z.boolean().describe('A key that is empty, and may be meant to be.'),
    example: z.string().optional().describe('The placeholder that stands there.'),
  })
  .meta({ id: 'Need' });
export type Need = z.infer<typeof needSchema>;

export const valuesSchema = z.record(z.string(), z.string().max(65_536)).describe('By the id of each need.');
export type Values = z.infer<typeof valuesSchema>;

const SECRET_WORDS =
  /key|token|secret|passw|_pwd|bearer|auth|cookie|credential|\b[as]k\b|密钥|秘钥|令牌|密码|(?<![a-z])(?:khoa(?![a-z])|mat[ _-]?khau|bi[ _-]mat|ma[ _-](?:api|truy[ _-]cap))/i;

/** Gives what finds the name of the value in which a blank starts. */
function valueFinder(definition: Definition): (blank: Blank) => string | undefined {
  const byPath = groupBy([...valuesOf(definition).values()], ({ path }) => JSON.stringify(path));
  return ({ path, start }) =>
    byPath[JSON.stringify(path)]?.find(
      (value) => value.start <= start && start <= value.start + value.text.length,
    )?.name;
}

function blanksOf(definition: Definition): Blank[] {
  const { unsetVariables, literalNames } = definition;
  const blanks = blanksIn(connectionOf(definition), unsetVariables);
  if (!literalNames) return blanks;
  const nameOf = valueFinder(definition);
  return blanks.filter((blank) => blank.variable || !literalNames.includes(nameOf(blank) ?? ''));
}

/** The offset keeps a value from an older screen out of another blank of the same string. */
const idOf = ({ variable, path, start }: Blank): string =>
  variable ?? path.join('.') + (start ? `@${start}` : '');

const isIndex = (part = ''): boolean => /^\d+$/.test(part);

/** Gives the name of a blank's parameter, flag, header or variable. */
export function labelOf({ path, lead, text }: Blank): string {
  // A blank inside a list of objects is named after the item's own field.
  const names = path.slice(path.length > 2 && isIndex(path[1]) ? 2 : 0).filter((part) => !isIndex(part));
  if (names.length > 1) return names.at(-1) ?? '';
  const named = /([\w-]{1,64})(?:=|: ?(?:Bearer )?)$|^(--[\w-]{1,64}) $/.exec(lead);
  return named?.[1] ?? named?.[2] ?? exampleOf(text)?.replace(/^[<${[]+|[>}\]]+$/g, '') ?? names.join();
}

/** Gives the label of a value that has no stored one. It is never made of the value's text, which may be a secret. */
export function defaultLabelOf({ name, path, lead }: Value): string {
  const label = labelOf({ path, lead, start: 0, text: '' });
  return /^(url|path|args|command)$/.test(label) ? name : label;
}

/** A text with digits or signs is not shown, since it may be a password that only looks like a blank. */
export const exampleOf = (text: string): string | undefined =>
  text && !/[\d!#%^&+=?~]/.test(text) ? text : undefined;

function needOf(blank: Blank, { inputs = {} }: Definition): Need {
  const { variable, text, path } = blank;
  const input = variable && Object.hasOwn(inputs, variable) ? inputs[variable] : undefined;
  const label = input?.label ?? variable?.replace(/^input:/, '') ?? labelOf(blank);
  return {
    ...input,
    id: idOf(blank),
    label,
    isSecret:
      input?.isSecret ??
      (path[0] === 'headers' ||
        SECRET_WORDS.test(
          withoutMarks([label, text, labelOf(blank), /Bearer $/.exec(blank.lead)].join(' ')),
        )),
    isVariable: variable !== undefined,
    isOptional: !text,
    example: variable ? undefined : exampleOf(text),
  };
}

/** This includes the optional needs, which only a draft asks for. */
export const allNeedsOf = (definition: Definition): Need[] =>
  uniqBy(
    blanksOf(definition).map((blank) => needOf(blank, definition)),
    ({ id }) => id,
  );

export const needsOf = (definition: Definition): Need[] =>
  allNeedsOf(definition).filter(({ isOptional }) => !isOptional);

export function needIdsByValue(definition: Definition): Map<string | undefined, string[]> {
  const nameOf = valueFinder(definition);
  const ids = new Map<string | undefined, string[]>();
  for (const blank of blanksOf(definition))
    ids.set(nameOf(blank), union(ids.get(nameOf(blank)) ?? [], [idOf(blank)]));
  return ids;
}

/** Removes the spaces, the invisible characters and the pair of quotes that copying brings along. */
export const tidyValue = (value: string): string =>
  value
    .replace(/\p{Cf}/gu, '')
    .trim()
    .replace(/^(?:"(.*)"|'(.*)'|“(.*)”)$/s, '$1$2$3');

/** The text that stands in the place of a need. */
export const blankTextOf = (definition: Definition, id: string): string =>
  blanksOf(definition).find((blank) => idOf(blank) === id)?.text ?? '';

/**
 * Puts each value in its own place. An empty one changes nothing.
 * @throws Problem
 */
export function fillNeeds(definition: Definition, values: Values): Definition {
  const blanks = blanksOf(definition);
  const unknown = Object.keys(values).find((id) => !blanks.some((blank) => idOf(blank) === id));
  if (unknown !== undefined) throw new Problem('need_unknown', { name: unknown });

  const answers = blanks.flatMap((blank): Answer[] => {
    const value = tidyValue(Object.hasOwn(values, idOf(blank)) ? (values[idOf(blank)] ?? '') : '');
    const { isSecret } = needOf(blank, definition);
    return value ? [{ ...blank, value: withoutRepeat(blank, value), isSecret }] : [];
  });
  if (answers.length === 0) return definition;
  // What was guessed of a blank says nothing of its value, but what its config or document has stated does.
  const stated = answers.filter(({ variable }) => definition.inputs?.[variable ?? '']?.isSecret);
  const secretNames = union(markedByHand(definition), compact(stated.map(valueFinder(definition))));
  const filled = withAnswers(
    { ...definition, secretNames: difference(secretNames, definition.plainNames ?? []) },
    answers,
  );
  return withLabels(filled, answers, definition);
}

/** A secret keeps the label under which it was asked for, so that it has the same one when it is edited. */
function withLabels(filled: Definition, answers: Answer[], before: Definition): Definition {
  const values = [...valuesOf(filled).values()];
  const labels = answers.flatMap((answer) => {
    // The label would mislead on a value that holds more than the answer, since a new key replaces all of it.
    const value = values.find((each) => [each.text, keyIn(each)].includes(answer.value));
    const label = needOf(answer, before).label.trim().slice(0, 200);
    return answer.isSecret && value && label && label !== defaultLabelOf(value)
      ? [[value.name, { label }]]
      : [];
  });
  return labels.length ? { ...filled, labels: { ...Object.fromEntries(labels), ...filled.labels } } : filled;
}

export const fillBlanks = (definition: Definition, answers: Answer[]): ConnectionConfig =>
  driverOf(definition).blanks?.fill?.(definition, answers) ?? replaceBlanks(definition, answers);

/** Puts the answers in their places. An answer that itself looks like a blank is not asked for again. @throws Problem */
export function withAnswers(definition: Definition, answers: Answer[]): Definition {
  if (answers.length === 0) return definition;
  const filled = fillBlanks(definition, answers);
  const revised = reviseDefinition({ ...filled, ...validate<DefinitionInput>(definitionSchema(), filled) });
  const [given, open] = partition(blanksOf(revised), ({ path, text }) =>
    answers.some((answer) => text && answer.value.includes(text) && isDeepStrictEqual(answer.path, path)),
  );
  if (given.length === 0) return revised;
  const nameOf = valueFinder(revised);
  const literalNames = compact(difference(given.map(nameOf), open.map(nameOf)));
  return reviseDefinition({ ...revised, literalNames: union(revised.literalNames ?? [], literalNames) });
}

/** People often paste what already stands before the blank, such as `Bearer ` or `https://`. */
function withoutRepeat({ start, lead }: Blank, value: string): string {
  const repeated = start && /(?:(?:bearer|basic|token) |https?:\/\/)$/i.exec(lead)?.[0];
  return repeated && value.toLowerCase().startsWith(repeated.toLowerCase())
    ? value.slice(repeated.length)
    : value;
}
