// What a service still needs from a person: one value for each placeholder, and one for each variable that is not set.
import { uniqBy } from 'es-toolkit/array';
import { z } from 'zod';
import { Problem, validate } from '../../../platform/errors/problem.js';
import { credentialsInArgs } from '../../../platform/secrets/masking.js';
import { connectionOf, type Definition, inputSchema } from '../../state/records.js';
import { type DefinitionInput, definitionSchema, reviseDefinition, UNSET_URL } from '../definition.js';
import { type Blank, blanksIn, replaceBlanks } from './blanks.js';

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
  /key|token|secret|passw|_pwd|bearer|auth|cookie|credential|\b[as]k\b|密钥|秘钥|令牌|密码/i;

const blanksOf = (definition: Definition): Blank[] =>
  blanksIn({ ...connectionOf(definition) }, definition.unsetVariables);

/** The offset keeps a value from an older screen out of another placeholder of the same string. */
const idOf = ({ variable, path, start }: Blank): string =>
  variable ?? path.join('.') + (start ? `@${start}` : '');

/** The name of its parameter, flag, header or variable. */
export function labelOf({ path, lead, text }: Blank): string {
  const [field = '', key] =
    path[0] === 'requests' ? ['path', path.slice(3).findLast((part) => !/^\d+$/.test(part))] : path;
  const named = /([\w-]{1,64})(?:=|: ?(?:Bearer )?)$|^(--[\w-]{1,64}) $/.exec(lead);
  if (field !== 'args' && key) return key;
  return named?.[1] ?? named?.[2] ?? exampleOf(text)?.replace(/^[<${[]+|[>}\]]+$/g, '') ?? field;
}

/** One with digits or signs may be a password that only looks like a placeholder. */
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
        SECRET_WORDS.test([label, text, labelOf(blank), /Bearer $/.exec(blank.lead)].join(' '))),
    isVariable: variable !== undefined,
    isOptional: !text,
    example: variable ? undefined : exampleOf(text),
  };
}

/** With the optional ones, which only a draft asks for. */
export const allNeedsOf = (definition: Definition): Need[] =>
  uniqBy(
    blanksOf(definition).map((blank) => needOf(blank, definition)),
    ({ id }) => id,
  );

export const needsOf = (definition: Definition): Need[] =>
  allNeedsOf(definition).filter(({ isOptional }) => !isOptional);

/** Without the spaces, the invisible characters and the pair of quotes that copying brings along. */
export const tidyValue = (value: string): string =>
  value
    .replace(/\p{Cf}/gu, '')
    .trim()
    .replace(/^(?:"(.*)"|'(.*)'|“(.*)”)$/s, '$1$2$3');

/** The text that stands in the place of a need. */
export const placeholderOf = (definition: Definition, id: string): string =>
  blanksOf(definition).find((blank) => idOf(blank) === id)?.text ?? '';

/**
 * Puts each value in its own place. An empty one changes nothing.
 * @throws Problem
 */
export function fillNeeds(definition: Definition, values: Values): Definition {
  const blanks = blanksOf(definition);
  const unknown = Object.keys(values).find((id) => !blanks.some((blank) => idOf(blank) === id));
  if (unknown !== undefined) throw new Problem('need_unknown', { name: unknown });

  const secrets: Record<string, string> = {};
  const replacements = blanks.flatMap((blank): [Blank, string][] => {
    const value = tidyValue(Object.hasOwn(values, idOf(blank)) ? (values[idOf(blank)] ?? '') : '');
    if (!value) return [];
    if (!needOf(blank, definition).isSecret || !wouldShow(blank, value))
      return [[blank, encodedFor(blank, value)]];
    // Arguments are shown, so a secret that nothing marks as one there goes through a variable.
    const name = `ARGUMENT_${blank.path[1]}_${blank.start}_SECRET`;
    secrets[name] = value;
    return [[blank, `\${${name}}`]];
  });
  if (replacements.length === 0) return definition;

  const filled: DefinitionInput = replaceBlanks({ ...definition }, replacements);
  const url = typeof filled.url === 'string' ? filled.url.replace(UNSET_URL, '') : '';
  if (url && !url.includes('${')) filled.url = url;
  if (Object.keys(secrets).length) filled.env = { ...(filled.env as object), ...secrets };
  return reviseDefinition({ ...filled, ...validate<DefinitionInput>(definitionSchema, filled) });
}

const wouldShow = ({ path, start, lead }: Blank, value: string): boolean =>
  path[0] === 'args' && !credentialsInArgs(start ? [lead + value] : [lead.trim(), value]).includes(value);

/** People paste what already stands before the blank, such as `Bearer ` or `https://`. */
function encodedFor({ path, start, lead }: Blank, value: string): string {
  const before = start ? lead.replace(UNSET_URL, '') : '';
  const repeated = /(?:(?:bearer|basic|token) |https?:\/\/)$/i.exec(before)?.[0];
  const own =
    repeated && value.toLowerCase().startsWith(repeated.toLowerCase()) ? value.slice(repeated.length) : value;
  if (path[0] !== 'url') return own;
  if (!/\/\/.*\/|\?/.test(before)) return before || start ? own.replace(/\/+$/, '') : own;
  return /%[\da-f]{2}/i.test(own) ? own : encodeURIComponent(own);
}
