import { hash } from 'node:crypto';
import type { Tool } from '@modelcontextprotocol/client';
import type { Translate } from '../../contracts/language.js';
import { type BindingRecord, isOffered, type ServiceRecord } from '../state/records.js';
import { appUriOf, isVisibleTo, withApp, withoutApp } from './apps.js';
import type { LeftOutReason } from './left-out.js';
import { Library } from './library.js';
import { CONTINUE_CALL, Namer } from './names.js';
import { flattenSchema, type Schema } from './schema.js';

/** Who is looking: a Xiaozhi endpoint, a chat model, a plain MCP client, or a host that shows Apps. */
export type View = 'voice' | 'chat' | 'plain' | 'apps';

/** These views face a model directly, so names, schemas and arguments are adapted. */
export const isAdapted = (view: View): boolean => view === 'voice' || view === 'chat';

export interface BoundService extends Pick<BindingRecord, 'isActive' | 'tools' | 'overrides'> {
  service: ServiceRecord;
  /** Only their names, so that nodes which differ in the values still share a toolset. */
  fixedNames: string[];
}

/** One tool of a bound service, offered or not. */
export interface Entry {
  serviceId: string;
  /** As its service declares it. */
  original: Tool;
  /** As this view shows it. */
  tool: Tool;
  /** Its flattened schema, fixed arguments included. */
  schema: Schema;
  tokens: number;
  /** Whether its service's Apps may call it. */
  isOpenToApps: boolean;
  leftOut?: LeftOutReason;
}

export interface Toolset {
  tools: Tool[];
  entries: Entry[];
  /** The offered entries, by name. */
  routes: Map<string, Entry>;
  library: Library;
  tokens: number;
  /** Equal for toolsets that an endpoint cannot tell apart. */
  fingerprint: string;
}

/**
 * Works out what a node exposes. Names are given over all bindings and tools, in order, before switches and
 * selection apply, so that neither a switch nor a new binding moves a name.
 */
export function compileToolset(bound: BoundService[], view: View, t: Translate): Toolset {
  const namer = new Namer(view === 'voice' ? 'voice' : view === 'chat' ? 'model' : 'any');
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

    return catalog.tools.map((original, index): Entry => {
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
      const obstacle = reasonLeftOut(original, binding);
      const isHidden = !isVisibleTo('model', original) && (obstacle || !showsApps);
      return {
        serviceId,
        original,
        tool,
        schema,
        tokens: estimateTokens(tool),
        isOpenToApps: !obstacle && isVisibleTo('app', original),
        leftOut: isHidden ? 'app_only' : obstacle,
      };
    });
  });

  const offered = entries.filter((entry) => !entry.leftOut);
  const builtIns = view === 'voice' && offered.length ? [continueCall(t)] : [];
  const tools = [...offered.map((entry) => entry.tool), ...builtIns];
  const tokens = [...offered.map((entry) => entry.tokens), ...builtIns.map(estimateTokens)].reduce(
    (sum, each) => sum + each,
    0,
  );
  return {
    tools,
    entries,
    library,
    routes: new Map(offered.map((entry) => [entry.tool.name, entry])),
    tokens,
    fingerprint: hash(
      'sha256',
      JSON.stringify([tools, library.prompts, library.resources, library.resourceTemplates]),
    ),
  };
}

function reasonLeftOut(tool: Tool, binding: BoundService): Entry['leftOut'] {
  const { service, tools } = binding;
  // A tool that is only for Apps comes with any selected tool that has one.
  const deciding = isVisibleTo('model', tool) ? [tool] : service.catalog.tools.filter(appUriOf);
  if (service.definition.toolsOff?.includes(tool.name)) return 'off_in_config';
  if (tools && !deciding.some(({ name }) => tools.includes(name))) return 'not_selected';
  return isOffered(binding, service) ? undefined : 'switched_off';
}

/** What an App of a service may call, by that service's own name. */
export const routeForApp = ({ entries }: Toolset, serviceId: string, name: string): Entry | undefined =>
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

const continueCall = (t: Translate): Tool => ({
  name: CONTINUE_CALL,
  description: t(
    'When a reply ends with a ticket, this gets its next part, or the result of a call that was still running.',
    '当回复以 ticket 结尾时，用此工具获取后续内容，或获取仍在运行的调用的结果。',
  ),
  inputSchema: {
    type: 'object',
    properties: {
      ticket: { type: 'string', description: t('The id after the word "ticket".', '“ticket”后面的编号。') },
    },
    required: ['ticket'],
  },
});
