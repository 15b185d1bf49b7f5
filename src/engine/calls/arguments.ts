import { isRecord, type JsonObject, parseJson } from '../../contracts/json.js';
import { isAdapted } from '../toolset/entries.js';
import type { Schema } from '../toolset/schema.js';
import type { Call, ResolvedTool } from './call.js';

/** Corrects a model's arguments, and fills in those that the binding fixes. */
export function prepareArguments(call: Call, tool: ResolvedTool): JsonObject {
  const given = isAdapted(call.view) ? fitArguments(call.arguments, tool.schema) : call.arguments;
  return tool.kind === 'service'
    ? withFixedArguments(given, tool.binding.fixedArguments, tool.schema)
    : given;
}

/** Corrects what voice models habitually get wrong: a blank for "not given", and a string for everything. */
export function fitArguments(args: JsonObject, schema: Schema): JsonObject {
  const fitted = Object.entries(args).flatMap(([name, value]) => {
    const property = propertyOf(schema, name);
    const isBlank =
      (value === null && !property.nullable) ||
      (value === '' && !allowsEmpty(property, schema.required?.includes(name)));
    return isBlank ? [] : [[name, convert(value, property)]];
  });
  return Object.fromEntries(fitted) as JsonObject;
}

/** Gives each fixed argument to a tool that has that parameter, whatever the caller sent in its place. */
export function withFixedArguments(args: JsonObject, fixed: JsonObject, schema: Schema): JsonObject {
  const names = Object.keys(fixed).filter((name) => Object.hasOwn(schema.properties ?? {}, name));
  if (names.length === 0) return args;
  // Some services match names whatever their case.
  const isRival = (key: string): boolean =>
    !Object.hasOwn(schema.properties ?? {}, key) &&
    names.some((name) => name.toLowerCase() === key.toLowerCase());
  const own = Object.entries(args).filter(([key]) => !isRival(key));
  return Object.fromEntries([
    ...own,
    ...names.map((name) => [name, convert(fixed[name], propertyOf(schema, name))]),
  ]) as JsonObject;
}

/** The required arguments that are absent, each with what the model needs to know of it. */
export const missingArguments = (args: JsonObject, schema: Schema): string[] =>
  (schema.required ?? [])
    .filter((name) => !Object.hasOwn(args, name))
    .map((name) => {
      const { type, description, enum: values } = propertyOf(schema, name);
      const hints = [values?.slice(0, 20).join(' | ') ?? type, description?.slice(0, 200)].filter(Boolean);
      return hints.length ? `${name} (${hints.join('; ')})` : name;
    });

const propertyOf = ({ properties = {} }: Schema, name: string): Schema =>
  (Object.hasOwn(properties, name) && properties[name]) || {};

function allowsEmpty(property: Schema, isRequired = false): boolean {
  if (property.enum) return property.enum.includes('');
  if (
    property.minLength === 0 ||
    property.default === '' ||
    property.anyOf?.some((choice) => allowsEmpty(choice))
  )
    return true;
  return isRequired && (property.type ?? 'string') === 'string';
}

/** Converts only where the schema leaves no doubt. Anything else goes to the service as it came. */
function convert(value: unknown, schema: Schema): unknown {
  const meant = typeof value === 'string' ? fromString(value, schema) : value;
  if (schema.type === 'string' && typeof meant === 'number') return String(meant);
  if (Array.isArray(meant) && schema.items)
    return meant.map((item: unknown) => convert(item, schema.items ?? {}));
  return isRecord(meant) && schema.properties && !schema.anyOf ? fitNested(meant, schema) : meant;
}

/** Keys that a nested schema does not declare are the user's data, blank or not. */
function fitNested(value: JsonObject, schema: Schema): JsonObject {
  const entries = Object.entries(value);
  const isDeclared = ([name]: [string, unknown]): boolean => Object.hasOwn(schema.properties ?? {}, name);
  return {
    ...fitArguments(Object.fromEntries(entries.filter(isDeclared)), schema),
    ...Object.fromEntries(entries.filter((entry) => !isDeclared(entry))),
  };
}

function fromString(text: string, { type, items }: Schema): unknown {
  if (type === undefined || type === 'string') return text;
  const parsed = parseJson(type === 'boolean' ? text.toLowerCase() : text);
  // Past this size a number loses digits.
  const isNumber = typeof parsed === 'number' && Math.abs(parsed) <= Number.MAX_SAFE_INTEGER;
  const fits = {
    number: isNumber,
    integer: Number.isSafeInteger(parsed),
    boolean: typeof parsed === 'boolean',
    array: Array.isArray(parsed),
    object: isRecord(parsed),
  };
  if (fits[type as keyof typeof fits]) return parsed;
  // With a separator in it, it might be one item or several.
  return type === 'array' && items?.type === 'string' && !/[,，、;；[\n]/.test(text) ? [text] : text;
}
