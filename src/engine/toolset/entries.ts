import type { Tool } from '@modelcontextprotocol/client';
import type { DeviceKind } from '../../contracts/devices.js';
import type { Translate } from '../../contracts/language.js';
import type { Schema } from '../../contracts/schema.js';
import type { ServiceRecord } from '../state/records.js';
import type { LeftOutReason } from './left-out.js';
import { Library } from './library.js';
import type { ToolRules } from './tool-rules.js';

/** Who is looking: a Xiaozhi endpoint, a chat model, a plain MCP client, or a host that shows Apps. */
export type View = 'voice' | 'chat' | 'plain' | 'apps';

/** These views face a model directly, so names, schemas and arguments are adapted. */
export const isAdapted = (view: View): boolean => view === 'voice' || view === 'chat';

interface Entry {
  /** As this view shows it. */
  tool: Tool;
  /** A name that is not listed, and by which it can be called too. */
  alias?: string;
  /** Its flattened schema, fixed arguments included. */
  schema: Schema;
  tokens: number;
  /** Equal for tools that are shown alike. */
  digest: string;
}

/** One tool of a bound service, offered or not. */
export interface ServiceEntry extends Entry, ToolRules {
  kind: 'service';
  serviceId: string;
  /** As its service declares it. */
  original: Tool;
  /** Whether its service's Apps may call it. */
  isOpenToApps: boolean;
  /** Whether it goes before others into a list that has no room for all. */
  isPinned: boolean;
  /** Set for a tool of Home Assistant: the kinds of device that it can control. */
  kinds?: readonly DeviceKind[];
  /** Set if the node does not offer it, which makes it neither listed nor callable by its name. */
  leftOut?: LeftOutReason;
}

export interface BuiltInEntry extends Entry {
  kind: 'built-in';
  builtIn: BuiltInTool;
}

/** What a toolset needs to know of a tool that the gateway itself provides. */
export interface BuiltInTool {
  name: string;
  /** The view in which no service's tool gets this name. In any other, the built-in gives way. */
  reservedIn?: View;
  /**
   * It is listed if the offered tools need it, and callable if any tool of the bound services does, or would in a
   * folded list.
   */
  isNeeded(entries: ServiceEntry[], list: { view: View; isFolded: boolean }): boolean;
  describe(t: Translate, list: ListFacts): Pick<Tool, 'description' | 'inputSchema'>;
}

/** What a built-in's description may say of the list that it is in. */
export interface ListFacts extends Pick<Toolset, 'builtInNames'> {
  /** The tools that stand behind the search. */
  directory: string;
}

export type ServiceLabel = Pick<ServiceRecord, 'id' | 'name' | 'description'>;

export interface Toolset {
  /** What is listed. */
  tools: Tool[];
  /** What can be called, by name. */
  routes: Map<string, ServiceEntry | BuiltInEntry>;
  /** The name that each built-in has here, by its own. */
  builtInNames: Record<string, string>;
  /** Every tool of the bound services, offered or not. */
  entries: ServiceEntry[];
  /** Those of them that can be called, whether they are listed or stand behind the search. */
  offered: ServiceEntry[];
  /** In the order of their bindings. */
  services: ServiceLabel[];
  library: Library;
  /** Of what is listed. */
  tokens: number;
  /** Equal for toolsets that an endpoint cannot tell apart. */
  fingerprint: string;
}
