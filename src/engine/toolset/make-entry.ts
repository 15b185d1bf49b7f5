import { hash } from 'node:crypto';
import type { Tool } from '@modelcontextprotocol/client';
import { mapValues } from 'es-toolkit/object';
import type { Translate } from '../../contracts/language.js';
import type { KeyedRule } from '../../contracts/rules.js';
import { flattenSchema, type Schema } from '../../contracts/schema.js';
import { cached } from '../../platform/cached.js';
import { withApp, withoutApp } from './apps.js';
import type { BuiltInEntry, BuiltInTool, ListFacts, ServiceEntry } from './entries.js';
import { listedSchema } from './listed-schema.js';
import { tokensIn } from './tokens.js';

/** All that a binding and a view decide about one tool. */
interface Presentation extends Pick<
  ServiceEntry,
  | 'serviceId'
  | 'alias'
  | 'isOpenToApps'
  | 'isPinned'
  | 'leftOut'
  | 'rules'
  | 'conflict'
  | 'kinds'
  | 'isRoutine'
> {
  name: string;
  /** A description that replaces the service's own. */
  description?: string;
  fixedNames: string[];
  /** The parameters whose values under `*` hold, but are too many to be listed with each tool. */
  unlistedNames: string[];
  isAdapted: boolean;
  showsApps: boolean;
  appUri?: string;
}

/** A tool's cache of entries is emptied when it passes this size, so that looking through it stays quick. */
const MAX_PRESENTATIONS = 64;
/** A rule makes a copy of its tool's parameters. Past this many, the copy is made for each use, and is not kept. */
const MAX_KEPT_PARAMETERS = 16;

/** An entry stays in this cache for as long as a toolset has it. */
const entriesOf = cached((_: Tool) => new Map<string, WeakRef<ServiceEntry>>());

/** Many tools share these parts of a presentation, which may be long. */
const digestOf = cached((part: object): string => hash('sha256', JSON.stringify(part), 'base64'));

/** Toolsets that present a tool alike share its entry, so a further selection or catalog costs little time or memory. */
export function serviceEntry(original: Tool, presentation: Presentation): ServiceEntry {
  const known = entriesOf(original);
  const { rules, fixedNames, unlistedNames } = presentation;
  const bounds = (rule: KeyedRule): object => ({
    ...rule,
    arguments: mapValues(rule.arguments ?? {}, digestOf),
  });
  const key = JSON.stringify(
    Object.values({
      ...presentation,
      rules: rules.map(bounds),
      fixedNames: digestOf(fixedNames),
      unlistedNames: digestOf(unlistedNames),
    }),
  );
  const shared = known.get(key)?.deref();
  if (shared) return shared;
  if (known.size > MAX_PRESENTATIONS) known.clear();
  for (const [other, entry] of known) if (!entry.deref()) known.delete(other);
  const entry = createEntry(original, presentation);
  known.set(key, new WeakRef(entry));
  return entry;
}

function createEntry(original: Tool, presentation: Presentation): ServiceEntry {
  const { serviceId, alias, isOpenToApps, isPinned, leftOut, rules, conflict, kinds, isRoutine } =
    presentation;
  const tool = present(original, presentation);
  const schema = flatSchemaOf(original);
  return {
    kind: 'service',
    serviceId,
    original,
    isRoutine,
    tool,
    alias,
    schema,
    ...measure(tool),
    isOpenToApps,
    isPinned,
    leftOut,
    rules,
    conflict,
    kinds,
  };
}

function present(original: Tool, presentation: Presentation): Tool {
  const { name, description = original.description, appUri } = presentation;
  const flat = flatSchemaOf(original);
  const withSchema = (fields: Omit<Tool, 'inputSchema'>, from: Schema): Tool => {
    const get = (): Tool['inputSchema'] => listedSchema(flat, presentation, from);
    const tool = { ...fields, inputSchema: get() };
    const isKept =
      tool.inputSchema === from || Object.keys(flat.properties ?? {}).length <= MAX_KEPT_PARAMETERS;
    return isKept ? tool : Object.defineProperty(tool, 'inputSchema', { get });
  };
  if (presentation.isAdapted)
    return withSchema({ name, description: description ?? original.title ?? original.name }, flat);
  const declared = !presentation.showsApps
    ? withoutApp(original)
    : appUri
      ? withApp(original, appUri)
      : original;
  // The gateway waits for a task itself, so its callers make ordinary calls.
  const { execution, ...callable } = declared;
  return withSchema({ ...callable, name, description }, original.inputSchema as Schema);
}

export function builtInEntry(builtIn: BuiltInTool, list: ListFacts, t: Translate): BuiltInEntry {
  const tool = { name: list.builtInNames[builtIn.name] ?? builtIn.name, ...builtIn.describe(t, list) };
  return { kind: 'built-in', builtIn, tool, schema: flatSchemaOf(tool), ...measure(tool) };
}

export const flatSchemaOf = cached((tool: Tool): Schema => flattenSchema(tool.inputSchema));

function measure(tool: Tool): Pick<ServiceEntry, 'tokens' | 'digest'> {
  const json = JSON.stringify(tool);
  return { tokens: Math.ceil(tokensIn(json)), digest: hash('sha256', json, 'base64') };
}
