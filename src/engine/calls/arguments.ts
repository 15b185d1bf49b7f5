import { type JsonObject, textOf } from '../../contracts/json.js';
import type { KeyedRule } from '../../contracts/rules.js';
import type { Schema } from '../../contracts/schema.js';
import { boundsByName } from '../toolset/tool-rules.js';
import { convert, fitArguments, fits, hasParameter, propertyOf } from '../toolset/values.js';
import { type Call, isFitted, type PreparedCall, type ResolvedTool } from './call.js';

/** Corrects a model's arguments, and fills in what the binding and its rules give. */
export function prepareArguments(call: Call, tool: ResolvedTool): JsonObject {
  const given = isFitted(call) ? fitArguments(call.arguments, tool.schema) : call.arguments;
  if (tool.kind !== 'service') return given;
  const { binding, rules, schema, inherited } = tool;
  const args = withBoundArguments(given, binding.fixedArguments, rules, schema);
  return inherited ? withBoundArguments(args, inherited.fixedArguments, inherited.rules, schema) : args;
}

export const isEmpty = (value: unknown): boolean =>
  (value ?? '') === '' || (Array.isArray(value) && value.length === 0);

/**
 * Gives each parameter that the binding fixes or a rule names its value: the rule's fixed one, the binding's, the
 * caller's unless it is hidden, or the default.
 */
export function withBoundArguments(
  args: JsonObject,
  fixedArguments: JsonObject,
  rules: KeyedRule[],
  schema: Schema,
): JsonObject {
  const fixed = new Map(Object.entries(fixedArguments).filter(([name]) => hasParameter(schema, name)));
  if (fixed.size + rules.length === 0) return args;
  const bounds = boundsByName(rules);
  const names = new Set([...fixed.keys(), ...bounds.keys()]);
  // Some services match names whatever their case.
  const folded = new Set([...names].map(fold));
  const result = new Map(
    Object.entries(args).filter(([key]) => hasParameter(schema, key) || !folded.has(fold(key))),
  );
  for (const name of names) {
    const own = bounds.get(name) ?? [];
    const given = own.some(({ isHidden }) => isHidden) ? undefined : result.get(name);
    const candidates = [
      ...own.map(({ value }) => value),
      fixed.get(name),
      ...(isEmpty(given) ? own.map((bound) => bound.default).toReversed() : []),
      given,
    ];
    const value = candidates.find((each) => each !== undefined);
    if (value === undefined) result.delete(name);
    else result.set(name, convert(value, propertyOf(schema, name)));
  }
  return Object.fromEntries(result);
}

/**
 * Folds a name's case as Go's JSON does. Upper case comes first, which turns the long s and the Kelvin sign into plain
 * letters.
 */
const fold = (name: string): string => name.toUpperCase().toLowerCase();

/** The required arguments that are absent. */
export const missingArguments = (args: JsonObject, schema: Schema): string[] =>
  (schema.required ?? []).filter((name) => !Object.hasOwn(args, name));

/** A parameter's name with its type or choices and its description, so that the model can supply it. */
export function describeParameter(schema: Schema, name: string): string {
  const { type, description, enum: values, minimum, maximum } = propertyOf(schema, name);
  const range = (minimum ?? maximum) !== undefined && `${textOf(minimum ?? '')}..${textOf(maximum ?? '')}`;
  const hints = [values?.slice(0, 20).join(' | ') ?? type, range, description?.slice(0, 200)].filter(Boolean);
  return hints.length ? `${name} (${hints.join('; ')})` : name;
}

/** The caller's arguments that would be sent, and that the tool does not have or cannot take. */
export function unfitArguments({ call, tool, args }: PreparedCall): string[] {
  const { schema } = tool;
  const { additionalProperties, patternProperties } = (tool.kind === 'service' ? tool.original : tool.tool)
    .inputSchema;
  // Services write an empty schema for "anything" as well as for "nothing".
  const takesAny =
    Boolean(additionalProperties || patternProperties) ||
    (additionalProperties !== false && !Object.keys(schema.properties ?? {}).length);
  const isFitting = (name: string): boolean =>
    hasParameter(schema, name)
      ? fits(args[name], propertyOf(schema, name))
      : takesAny || Boolean(schema.required?.includes(name));
  return Object.keys(args).filter((name) => Object.hasOwn(call.arguments, name) && !isFitting(name));
}
