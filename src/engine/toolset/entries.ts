import type { Tool } from '@modelcontextprotocol/client';
import type { DeviceKind } from '../../contracts/devices.js';
import type { Translate } from '../../contracts/language.js';
import type { Schema } from '../../contracts/schema.js';
import type { ServiceRecord } from '../state/records.js';
import type { User } from '../state/sharing.js';
import type { LeftOutReason } from './left-out.js';
import { Library } from './library.js';
import type { ToolRules } from './tool-rules.js';

/** Who is looking: a Xiaozhi endpoint, a chat model, a plain MCP client, or a host that shows Apps. */
export type View = 'voice' | 'chat' | 'plain' | 'apps';

/** These views face a model directly, so names, schemas and arguments are adapted. */
export const isAdapted = (view: View): boolean => view === 'voice' || view === 'chat';

interface Entry {
  /** The tool as this view shows it. */
  tool: Tool;
  /** A name that is not listed, and by which it can be called too. */
  alias?: string;
  /** Its flattened schema, fixed arguments included. */
  schema: Schema;
  tokens: number;
  /** Two tools have the same digest if they are shown alike. */
  digest: string;
}

/** One tool of a bound service, offered or not. */
export interface ServiceEntry extends Entry, ToolRules {
  kind: 'service';
  serviceId: string;
  /** The tool as its service declares it. */
  original: Tool;
  /** Whether its service's Apps may call it. */
  isOpenToApps: boolean;
  /** Whether it is listed first when the list has no room for all tools. */
  isPinned: boolean;
  /** Set for a tool of Home Assistant: the kinds of device that it can control. */
  kinds?: readonly DeviceKind[];
  isRoutine?: boolean;
  /** Why the node does not offer the tool. It is then neither listed nor callable by its name. */
  leftOut?: LeftOutReason;
}

export interface BuiltInEntry extends Entry {
  kind: 'built-in';
  builtIn: BuiltInTool;
}

/** What a toolset needs to know of a tool that the gateway itself provides. */
export interface BuiltInTool {
  name: string;
  /** In this view, a service's tool of the same name is renamed. In any other view, the built-in is. */
  reservedIn?: View;
  isAlwaysCallable?: boolean;
  /**
   * Whether these tools need the built-in. It is listed if the offered tools need it. It is callable if any tool of the
   * bound services needs it, or would in a folded list.
   */
  isNeeded(entries: ServiceEntry[], list: { view: View; isFolded: boolean }): boolean;
  describe(t: Translate, list: ListFacts): Pick<Tool, 'description' | 'inputSchema'>;
}

/** What a built-in's description may say of the list that it is in. */
export interface ListFacts extends Pick<Toolset, 'builtInNames'> {
  /** The tools that stand behind the search. */
  directory: string;
}

export interface ServiceLabel extends Pick<ServiceRecord, 'id' | 'name' | 'description' | 'phrases'> {
  /** The service that the binding names, which a system service may override. */
  boundId?: string;
  owner?: User;
}

export interface Toolset {
  /** What is listed. */
  tools: Tool[];
  /** What can be called, by name. */
  routes: Map<string, ServiceEntry | BuiltInEntry>;
  /** Maps each built-in's own name to the name that it has in this toolset. */
  builtInNames: Record<string, string>;
  /** Every tool of the bound services, offered or not. */
  entries: ServiceEntry[];
  /** The entries that can be called, whether they are listed or stand behind the search. */
  offered: ServiceEntry[];
  /** The bound services, in the order of their bindings. */
  services: ServiceLabel[];
  library: Library;
  /** The estimated size of the listed tools. */
  tokens: number;
  /** Two toolsets have the same fingerprint if an endpoint cannot tell them apart. */
  fingerprint: string;
}
