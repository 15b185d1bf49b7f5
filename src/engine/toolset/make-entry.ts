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
  'serviceId' | 'alias' | 'isOpenToApps' | 'isPinned' | 'leftOut' | 'rules' | 'conflict' | 'kinds'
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

/** A tool's cache of entries is emptied when it passes this size, so that unused ones do not pile up. */
const MAX_PRESENTATIONS = 64;

const entries = new WeakMap<Tool, Map<string, ServiceEntry>>();

/** Many tools share these parts of a presentation, which may be long. */
const digestOf = cached((part: object): string => hash('sha256', JSON.stringify(part), 'base64'));

/** Toolsets that present a tool alike share its entry, so a further selection or catalog costs little time or memory. */
export function serviceEntry(original: Tool, presentation: Presentation): ServiceEntry {
  const known = entries.get(original) ?? new Map<string, ServiceEntry>();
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
  const entry = known.get(key) ?? createEntry(original, presentation);
  if (known.size > MAX_PRESENTATIONS) known.clear();
  entries.set(original, known.set(key, entry));
  return entry;
}

function createEntry(original: Tool, presentation: Presentation): ServiceEntry {
  const { serviceId, alias, isOpenToApps, isPinned, leftOut, rules, conflict, kinds } = presentation;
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
  if (presentation.isAdapted) {
    return {
      name,
      description: description ?? original.title ?? original.name,
      inputSchema: listedSchema(flat, presentation),
    };
  }
  const declared = !presentation.showsApps
    ? withoutApp(original)
    : appUri
      ? withApp(original, appUri)
      : original;
  // The gateway waits for a task itself, so its callers make ordinary calls.
  const { execution, ...callable } = declared;
  const inputSchema = listedSchema(flat, presentation, original.inputSchema as Schema);
  return { ...callable, name, description, inputSchema };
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
