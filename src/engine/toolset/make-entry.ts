import { hash } from 'node:crypto';
import type { Tool } from '@modelcontextprotocol/client';
import type { Translate } from '../../contracts/language.js';
import { withApp, withoutApp } from './apps.js';
import type { BuiltInEntry, BuiltInTool, ServiceEntry } from './entries.js';
import { flattenSchema, type Schema } from './schema.js';

/** All that a binding and a view decide about one tool. */
interface Presentation extends Pick<ServiceEntry, 'serviceId' | 'alias' | 'isOpenToApps' | 'leftOut'> {
  name: string;
  /** Set where it replaces the service's own. */
  description?: string;
  fixedNames: string[];
  isAdapted: boolean;
  showsApps: boolean;
  appUri?: string;
}

/** For one tool. Past it, the presentations that no toolset uses any more are let go, with the others. */
const MAX_PRESENTATIONS = 64;

const entries = new WeakMap<Tool, Map<string, ServiceEntry>>();

/** Toolsets that present a tool alike share its entry, so a further selection or catalog costs little time or memory. */
export function serviceEntry(original: Tool, presentation: Presentation): ServiceEntry {
  const known = entries.get(original) ?? new Map<string, ServiceEntry>();
  const key = JSON.stringify(Object.values(presentation));
  const entry = known.get(key) ?? createEntry(original, presentation);
  if (known.size > MAX_PRESENTATIONS) known.clear();
  entries.set(original, known.set(key, entry));
  return entry;
}

function createEntry(original: Tool, presentation: Presentation): ServiceEntry {
  const { serviceId, alias, isOpenToApps, leftOut } = presentation;
  const tool = present(original, presentation);
  const schema = flatSchemaOf(original);
  return {
    kind: 'service',
    serviceId,
    original,
    tool,
    alias,
    schema,
    ...measure(tool),
    isOpenToApps,
    isListed: !leftOut,
    leftOut,
  };
}

function present(original: Tool, presentation: Presentation): Tool {
  const { name, description = original.description, fixedNames, appUri } = presentation;
  if (presentation.isAdapted) {
    return {
      name,
      description: description ?? original.title ?? original.name,
      inputSchema: without(flatSchemaOf(original), fixedNames),
    };
  }
  const declared = !presentation.showsApps
    ? withoutApp(original)
    : appUri
      ? withApp(original, appUri)
      : original;
  // The gateway waits for a task itself, so its callers make ordinary calls.
  const { execution, ...callable } = declared;
  return { ...callable, name, description, inputSchema: withoutFixed(original, fixedNames) };
}

export function builtInEntry(builtIn: BuiltInTool, offered: ServiceEntry[], t: Translate): BuiltInEntry {
  const tool = { name: builtIn.name, ...builtIn.describe(t) };
  return {
    kind: 'built-in',
    builtIn,
    tool,
    schema: flatSchemaOf(tool),
    ...measure(tool),
    isListed: builtIn.isListed(offered),
  };
}

const flatSchemas = new WeakMap<Tool, Schema>();

function flatSchemaOf(tool: Tool): Schema {
  const schema = flatSchemas.get(tool) ?? flattenSchema(tool.inputSchema);
  flatSchemas.set(tool, schema);
  return schema;
}

function without(schema: Schema, names: string[]): Tool['inputSchema'] {
  const { properties = {}, required } = schema;
  if (!names.some((name) => Object.hasOwn(properties, name))) return schema as Tool['inputSchema'];
  const kept = Object.entries(properties).filter(([name]) => !names.includes(name));
  return {
    ...schema,
    properties: Object.fromEntries(kept),
    required: Array.isArray(required) ? required.filter((name) => !names.includes(name)) : undefined,
  } as Tool['inputSchema'];
}

/** A fixed argument that hides behind a reference or an alternative can be taken only out of the flattened schema. */
function withoutFixed(tool: Tool, names: string[]): Tool['inputSchema'] {
  const flat = flatSchemaOf(tool);
  if (!names.some((name) => Object.hasOwn(flat.properties ?? {}, name))) return tool.inputSchema;
  const isComposed = ['$ref', 'allOf', 'anyOf', 'oneOf'].some((keyword) => keyword in tool.inputSchema);
  return without(isComposed ? flat : (tool.inputSchema as Schema), names);
}

/** The estimate is a rule of thumb: four ASCII characters to a token, and one for each other character. */
function measure(tool: Tool): Pick<ServiceEntry, 'tokens' | 'digest'> {
  const json = JSON.stringify(tool);
  const others = json.replace(/[ -~]+/g, '').length;
  return { tokens: Math.ceil((json.length - others) / 4) + others, digest: hash('sha256', json, 'base64') };
}
