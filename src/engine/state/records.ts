import { isDeepStrictEqual } from 'node:util';
import type { Prompt, Resource, ResourceTemplateType, Tool } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { isBridgeAddress } from '../../contracts/bridge.js';
import type { Devices } from '../../contracts/devices.js';
import type { JsonObject } from '../../contracts/json.js';
import type { Language } from '../../contracts/language.js';
import type { Limit, Rules } from '../../contracts/rules.js';
import type { Dialect, Listing, ServiceSource } from '../../platform/database/generated/enums.js';
import { reason } from '../../platform/errors/input-reason.js';
import { type Fault, faultSchema } from '../../platform/errors/problem.js';
import type { Role } from '../../platform/http/principal.js';
import { storable } from '../../platform/text.js';

export const nameSchema = z
  .string()
  .trim()
  .min(1, reason('A name is needed.'))
  .max(100, reason('A name has at most 100 characters.'))
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, reason('A name is one line of text.'));

export const descriptionSchema = z
  .string()
  .max(2000, reason('A description has at most 2,000 characters.'))
  .overwrite(storable);

export const listingSchema = z
  .enum(['all', 'fit'])
  .describe(
    'With `fit`, the tools that the token budget has no room for stand behind `find_tools` and `use_tool`.',
  );

// Records are never changed in place: a change makes a new one, so identity shows whether anything moved.

/** The user whom a record belongs to. The mirror reloads a user's records when the user changes. */
export interface Owner {
  id: string;
  name: string;
  role: Role;
  isSuspended: boolean;
  /** Limits the calls of all their nodes together. An admin has no limit. */
  limit: Limit | null;
}

export interface NodeRecord {
  id: string;
  position: number;
  owner: Owner;
  name: string;
  description: string;
  address: string | null;
  trustedCertificate: string | null;
  isEnabled: boolean;
  /** The dialect that was set by hand, if any. `dialectOf` gives the one that applies. */
  dialect: Dialect | null;
  listing: Listing;
  /** Null means its owner's. */
  language: Language | null;
  maxReplyBytes: number;
  deadlineMs: number;
  restarts: number;
  /** The node's own bindings, oldest first. `Registry.bindingsOf` adds those of its profile. */
  bindings: BindingRecord[];
  profileId: string | null;
  /** The services of its profile that it has switched off. */
  offServiceIds: string[];
  /**
   * By service id, a number that replaces the binding's `position` when tools are named. With it, a change of profile
   * renames no tool.
   */
  places: Record<string, number>;
  /** The tool names of removed services. They stay reserved, since another service's tool would otherwise take them. */
  keptNames: [name: string, serviceId: string][];
  /** How 0.2 wrote the names of this node's tools and services in ASCII, where they would now be written otherwise. */
  keptSpellings?: [name: string, spelling: string][] | null;
  variables: Record<string, string>;
  channelIds: string[];
  credentials: CredentialRecord[];
}

export interface ProfileRecord {
  id: string;
  position: number;
  name: string;
  description: string;
  owner: Owner;
  isDefault: boolean;
  isShared: boolean;
  /** In order of creation. */
  bindings: BindingRecord[];
}

/** What one node has of its own for one service. */
export interface CredentialRecord {
  serviceId: string;
  values: Record<string, string>;
  /** Identifies the node's current sign-in, if it has one. */
  signInId?: string;
  /** How the node's last call fared, with the fields of `Health`. It counts only while the connection's digest is this one. */
  trial: { cause: Fault | null; lastFailure?: Fault; digest: string } | null;
}

/** What a person chooses for a binding. */
export interface Choices {
  isActive: boolean;
  /** The service's own names of the selected tools, or null for all. */
  tools: string[] | null;
  fixedArguments: JsonObject;
  overrides: Record<string, { name?: string; description?: string; isPinned?: boolean; select?: string }>;
  rules: Rules;
  /** The guard on Home Assistant's tools, which applies whenever the service has any. Null lifts it. */
  devices: Devices | null;
  /**
   * The tools that someone has reviewed, each with the parameters that were bounded or fixed at that time. It is null
   * while the binding restricts nothing.
   */
  reviews: { tool: string; bounded: string[] }[] | null;
  /** The tools that a node has unticked among those of its profile. */
  toolsOff: string[];
  /**
   * The fields that wait for the service's first catalog to get their defaults. Until then, the binding offers no tool.
   */
  awaited: (keyof Defaults | 'reviews')[];
}

/** What a new binding of a service starts with. */
export type Defaults = Pick<Choices, 'tools' | 'rules' | 'devices' | 'overrides'>;

export interface BindingRecord extends Choices {
  id: string;
  /** The order of creation among all bindings, of nodes and of profiles. */
  position: number;
  /** Whether this binding of a node exists only to hold its differences from the profile's binding. */
  isCustomised: boolean;
  serviceId: string;
  /** The parts of its profile's binding that do not hold for this node, as `differences.ts` names them. */
  waivers: string[];
}

/** Choices that restrict nothing. */
export const NO_CHOICES: Choices = {
  isActive: true,
  tools: null,
  fixedArguments: {},
  overrides: {},
  rules: {},
  devices: null,
  reviews: null,
  toolsOff: [],
  awaited: [],
};

/**
 * Whether a binding restricts anything. If so, a new tool is held back, since it may be a restricted one under another
 * name.
 */
export const hasRestrictions = ({
  rules,
  fixedArguments,
}: Pick<Choices, 'rules' | 'fixedArguments'>): boolean =>
  Object.keys({ ...rules, ...fixedArguments }).length > 0;

export const CHOICE_FIELDS = Object.keys(NO_CHOICES) as (keyof Choices)[];

export function dialectOf({ dialect, address }: NodeRecord): Dialect {
  // Another Switchboard fits the tools to its own speakers.
  if (dialect || isBridgeAddress(address)) return dialect ?? 'standard';
  return address && /^[^?]*\/mcp_endpoint\//.test(address) ? 'relay' : 'cloud';
}

/** How to reach a service. Its other fields are its driver's, and a change to any of them needs a new connection. */
export interface ConnectionConfig {
  transport: string;
  /**
   * The `${NAME}` references of its config entry that have no value. The service is not contacted while there are any.
   */
  unsetVariables?: string[];
  /** Gives each node a connection of its own, also where their values are equal. */
  isSeparate?: boolean;
  /** Whether one owner's nodes share what the gateway stores for them through this service. */
  isCommon?: boolean;
  /** The sign-in of a kind that has one. The gateway keeps OAuth tokens for every kind in the same way. */
  auth?: { type: string; isPerNode?: boolean } | null;
}

/** Which of a service's tools are offered, and how long a call may run. It changes without touching the connection. */
export interface Offer {
  timeoutMs: number;
  toolsOff?: string[];
  toolsOnly?: string[] | null;
  toolDescriptions?: Record<string, string>;
  /** The defaults that the owner or a template has stated. The other defaults follow from the service's tools. */
  defaults?: Partial<Defaults>;
}

/** What a config says of a value that it asks a person for, as VS Code's `inputs` do. */
export const inputSchema = z.object({
  label: z.string().optional(),
  description: z.string().optional(),
  isSecret: z.boolean().optional(),
  default: z.string().optional(),
  choices: z.array(z.string()).optional(),
});
export type Input = z.infer<typeof inputSchema>;

export const labelSchema = z
  .strictObject({
    label: z.string().trim().min(1).max(200),
    hint: z.string().trim().max(500).optional().describe('Such as where to get the value.'),
  })
  .meta({ id: 'Label' });
export type Label = z.infer<typeof labelSchema>;

/** What is known of a service's values, by their names. It changes without touching the catalog. */
export interface Marks {
  /** These values are hidden from results. */
  secretNames?: string[];
  /** A person has said that these values are no secrets. */
  plainNames?: string[];
  /** A person has given these values, so they are no blanks, however they look. */
  literalNames?: string[];
}

/** A service's settings, stored as one flat, sealed object. `inputs` describes some of its `unsetVariables`. */
export type Definition = ConnectionConfig &
  Offer &
  Marks & { inputs?: Record<string, Input>; labels?: Record<string, Label> };

export const connectionOf = ({
  timeoutMs,
  toolsOff,
  toolsOnly,
  toolDescriptions,
  defaults,
  secretNames,
  plainNames,
  literalNames,
  inputs,
  labels,
  ...config
}: Definition): ConnectionConfig => config;

export const isSameConnection = (a: Definition, b: Definition): boolean =>
  isDeepStrictEqual(connectionOf(a), connectionOf(b));

/** When something happened: the `position` that the newest binding had then, and the time in milliseconds. */
export type Moment = [position: number, time: number];

export interface Catalog {
  tools: Tool[];
  prompts: Prompt[];
  resources: Resource[];
  resourceTemplates: ResourceTemplateType[];
  /** A service may have resources and list none. */
  hasResources?: boolean;
  /** Whether the catalog keeps changing, and is therefore read less often. */
  isUnstable?: boolean;
  /** The tools that came after the first reading. */
  lateTools?: [name: string, since: Moment][];
  /** The tools that the service dropped while another service had a tool of the same name. */
  goneTools?: [name: string, since: Moment, until: Moment][];
  /** Set by a driver whose new bindings start with only some of the tools. */
  defaultTools?: string[];
  /** Set by a driver whose new bindings start with rules. */
  defaultRules?: Rules;
  /** The tools that it had before Home Assistant's appeared in it, and that are therefore not Home Assistant's. */
  otherTools?: string[];
  /** What its driver needs to call the tools. It is never shown, and is not sealed, so it holds no secret. */
  notes?: unknown;
  /** Entries that were left out, and why. */
  problems: Fault[];
}

export const healthSchema = z
  .object({
    state: z.enum(['unknown', 'up', 'down']),
    since: z.iso.datetime().nullable(),
    cause: faultSchema.nullable(),
    lastFailure: faultSchema.optional().describe('Why the last call failed, though the service answered it.'),
    syncError: faultSchema.optional().describe('Why its document could not be read again.'),
  })
  .meta({ id: 'Health' });
export type Health = z.infer<typeof healthSchema>;

/** What people say when they want a tool, by the service's name for it. Only the search reads these. */
export type Phrases = Map<string, string[]>;

export interface ServiceRecord {
  id: string;
  position: number;
  source: ServiceSource;
  owner: Owner;
  isShared: boolean;
  name: string;
  description: string;
  definition: Definition;
  isEnabled: boolean;
  missingSince: Date | null;
  /** The enabled system service of the same name, which serves in this one's place. */
  overriddenBy?: string;
  catalog: Catalog;
  /** Equal for equal catalogs. */
  catalogHash: string;
  /** Absent until some are stored. */
  phrases?: Phrases;
  catalogNodeId: string | null;
  /** For a bridge, the hash of the token in its address. */
  tokenHash: string | null;
  syncedAt: Date | null;
  health: Health;
}

/** Whether a service may be contacted and its tools offered. */
export const isInUse = (
  service: Pick<ServiceRecord, 'isEnabled' | 'missingSince' | 'overriddenBy' | 'owner'>,
): boolean =>
  service.isEnabled && !service.missingSince && !service.overriddenBy && !service.owner.isSuspended;

/** Whether a node offers the tools of a service that is bound to it. */
export const isOffered = ({ isActive }: Pick<BindingRecord, 'isActive'>, service: ServiceRecord): boolean =>
  isActive && isInUse(service);

/** What a person or a file says of a service. */
export interface ServiceFields {
  name: string;
  description: string;
  definition: Definition;
}
