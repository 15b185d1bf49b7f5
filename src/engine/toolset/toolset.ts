import { hash } from 'node:crypto';
import type { Tool } from '@modelcontextprotocol/client';
import { sumBy } from 'es-toolkit/math';
import type { Translate } from '../../contracts/language.js';
import { type BindingRecord, isOffered, type ServiceRecord } from '../state/records.js';
import { appUriOf, isVisibleTo, withApp, withoutApp } from './apps.js';
import {
  type BuiltInEntry,
  type BuiltInTool,
  isAdapted,
  type ServiceEntry,
  type Toolset,
  type View,
} from './entries.js';
import type { LeftOutReason } from './left-out.js';
import { Library } from './library.js';
import { Namer } from './names.js';
import { flattenSchema, type Schema } from './schema.js';

export interface BoundService extends Pick<BindingRecord, 'isActive' | 'tools' | 'overrides'> {
  service: ServiceRecord;
  /** Only their names, so that nodes which differ in the values still share a toolset. */
  fixedNames: string[];
}

/**
 * Works out what a node exposes. Names are given over all bindings and tools, in order, before switches and
 * selection apply, so that neither a switch nor a new binding moves a name.
 */
export function compileToolset(
  bound: BoundService[],
  view: View,
  t: Translate,
  allBuiltIns: BuiltInTool[],
): Toolset {
  const builtIns = allBuiltIns.filter(({ views }) => views.includes(view));
  const namer = new Namer(
    view === 'voice' ? 'voice' : view === 'chat' ? 'model' : 'any',
    builtIns.map(({ name }) => name),
  );
  const library = new Library(
    isAdapted(view)
      ? []
      : bound.map((binding) => ({
          service: binding.service,
          isOffered: isOffered(binding, binding.service),
        })),
  );
  const entries = bound.flatMap((binding) => {
    const { catalog, definition, id: serviceId, name: serviceName } = binding.service;
    const overrides = new Map(Object.entries(binding.overrides));
    const descriptions = new Map(Object.entries(definition.toolDescriptions ?? {}));
    const names = namer.nameAll(
      serviceName,
      catalog.tools.map(({ name }) => ({
        name: overrides.get(name)?.name ?? name,
        isChosen: overrides.get(name)?.name !== undefined,
      })),
    );

    // An App calls tools by their original names, so it would break, or reach another service, where one has changed.
    const showsApps = view === 'apps' && catalog.tools.every(({ name }, index) => name === names[index]);

    return catalog.tools.map((original, index): ServiceEntry => {
      const name = names[index] ?? original.name;
      const description =
        overrides.get(original.name)?.description ?? descriptions.get(original.name) ?? original.description;
      const schema = flatSchemaOf(original);
      const appUri = appUriOf(original);
      const declared = !showsApps
        ? withoutApp(original)
        : appUri
          ? withApp(original, library.publicUri(serviceId, appUri))
          : original;
      const tool = isAdapted(view)
        ? {
            name,
            description: description ?? original.title ?? original.name,
            inputSchema: without(schema, binding.fixedNames),
          }
        : { ...declared, name, description, inputSchema: withoutFixed(original, binding.fixedNames) };
      const reason = reasonLeftOut(original, binding);
      const isHidden = !isVisibleTo('model', original) && (reason || !showsApps);
      const leftOut = isHidden ? 'app_only' : reason;
      return {
        kind: 'service',
        serviceId,
        original,
        tool,
        schema,
        tokens: estimateTokens(tool),
        isOpenToApps: !reason && isVisibleTo('app', original),
        isListed: !leftOut,
        leftOut,
      };
    });
  });

  const offered = entries.filter((entry) => !entry.leftOut);
  const callable = [...offered, ...builtIns.map((builtIn) => entryOf(builtIn, offered, t))];
  const listed = callable.filter((entry) => entry.isListed);
  const tools = listed.map((entry) => entry.tool);
  return {
    tools,
    routes: new Map(callable.map((entry) => [entry.tool.name, entry])),
    entries,
    offeredCount: offered.length,
    library,
    tokens: sumBy(listed, (entry) => entry.tokens),
    fingerprint: hash(
      'sha256',
      JSON.stringify([tools, library.prompts, library.resources, library.resourceTemplates]),
    ),
  };
}

function entryOf(builtIn: BuiltInTool, offered: ServiceEntry[], t: Translate): BuiltInEntry {
  const tool = { name: builtIn.name, ...builtIn.describe(t) };
  return {
    kind: 'built-in',
    builtIn,
    tool,
    schema: flatSchemaOf(tool),
    tokens: estimateTokens(tool),
    isListed: builtIn.isListed(offered),
  };
}

function reasonLeftOut(tool: Tool, binding: BoundService): LeftOutReason | undefined {
  const { service, tools } = binding;
  // A tool that is only for Apps comes with any selected tool that has one.
  const deciding = isVisibleTo('model', tool) ? [tool] : service.catalog.tools.filter(appUriOf);
  if (service.definition.toolsOff?.includes(tool.name)) return 'off_in_config';
  if (tools && !deciding.some(({ name }) => tools.includes(name))) return 'not_selected';
  return isOffered(binding, service) ? undefined : 'switched_off';
}

/** What an App of a service may call, by that service's own name. */
export const routeForApp = (
  { entries }: Toolset,
  serviceId: string,
  name: string,
): ServiceEntry | undefined =>
  entries.find(
    (entry) => entry.serviceId === serviceId && entry.original.name === name && entry.isOpenToApps,
  );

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

/** A rule of thumb: four ASCII characters to a token, and one for each other character. */
function estimateTokens(tool: Tool): number {
  const json = JSON.stringify(tool);
  const others = json.replace(/[ -~]+/g, '').length;
  return Math.ceil((json.length - others) / 4) + others;
}
