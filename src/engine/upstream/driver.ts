import type { EventEmitter } from 'node:events';
import type { ClientCapabilities, Progress, Tool } from '@modelcontextprotocol/client';
import type { z } from 'zod';
import type { JsonObject } from '../../contracts/json.js';
import type { Lookup } from '../../contracts/placeholders.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Redact } from '../../platform/secrets/redaction.js';
import type { Catalog, ConnectionConfig } from '../state/records.js';
import { AccessTokens } from './http/oauth/access-tokens.js';
import type { AuthorizationServer, OAuthTarget } from './http/oauth/authorization-server.js';

/** A kind of service: its fields, its secrets, its catalog and its call. Nothing outside a driver asks which kind it is. */
export interface Driver<Config extends ConnectionConfig = ConnectionConfig> {
  /** The values of `transport` that mean this kind. The first is its default. */
  transports: [Config['transport'], ...Config['transport'][]];
  /** All optional. The API and config files take them beside those of the other kinds. */
  fields: z.ZodRawShape;
  /** A definition that has one of these fields, and names no transport, is of this kind. */
  impliedBy: string[];
  /** The dotted paths of its strings that are documents or explanations, in which `<x>` is no placeholder. */
  prose?: RegExp;
  /** Such a service can be forbidden, and is not started just to check its health. */
  runsProgram?: boolean;
  /**
   * Makes a whole config of what a user gave. A masked secret comes from the stored one, which may be of another kind.
   * @throws Problem
   */
  revise(given: Partial<Config> & Pick<Config, 'transport'>, stored: Partial<Config>): Config;
  /** @param plainNames the headers or variables whose values may be shown */
  mask(config: Config, plainNames?: string[]): Config;
  /** Puts a node's values in place of its placeholders. @throws Problem for a value that does not fit its place */
  fill(config: Config, lookup: Lookup): Config;
  /** Its URL or its command line. */
  targetOf(config: Config): string;
  /** What else tells two services with one target apart. */
  identityOf?(config: Config): unknown;
  /** For a kind whose services are not to be asked who issues their tokens. */
  findAuthorizationServer?(config: Config & OAuthTarget, notes: unknown): Promise<AuthorizationServer>;
  /** It must contact nothing until it is used. */
  createClient(config: Config, context: ClientContext): ServiceClient;
  localFiles?: LocalFiles<Config>;
}

/** For a kind that names files on this machine. */
interface LocalFiles<Config> {
  /** The fields that hold paths, which a pasted config does not know. */
  fields: string[];
  /** The fields by which the owner has given one program their variables. A paste of another one does not get them. */
  trustFields: string[];
  /** The `.env` file whose variables a backup takes along. */
  envFileOf(config: Config): string | undefined;
  /** The config for a machine that may lack those files, given the variables that the backup has. */
  relocate(config: Config, variables: Record<string, string>): Config;
}

export interface ClientContext {
  connectTimeoutMs: number;
  /** Set if the config asks for OAuth. */
  tokens?: AccessTokens;
  /** A node's credentials, which are secret wherever they were filled in. */
  nodeSecrets?: string[];
  /** Gives the notes of the service's stored catalog, if it is saved. */
  storedNotes?: () => unknown;
  /** Set if the service must not be contacted. Every attempt then fails with it. */
  refusal?: Problem;
  /** Is told the last lines that a program has printed, secrets masked, each time that it prints. */
  onOutput?: (lines: () => string[]) => void;
}

/** What belongs to whoever asked. */
export interface CallerOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Set for a caller that can answer `input_required`, with its answers to the last one. */
  input?: { capabilities: ClientCapabilities; inputResponses?: JsonObject; requestState?: unknown };
}

export interface RequestOptions extends CallerOptions {
  timeoutMs: number;
}

export interface CallOptions extends RequestOptions {
  meta?: JsonObject;
  /** The one that the tool is from. */
  catalog: Catalog;
}

export interface ClientEvents {
  /** A session began, or the service announced a change. */
  catalogStale: [];
  /** The service was reached, or with a problem, was not. */
  health: [Problem | undefined];
  /** A check passed that does not reach the service. What an earlier one found, marked `foundBy: 'check'`, no longer holds. */
  checked: [];
  /** A request ended in a way that leaves the service's health in doubt. */
  doubt: [];
  /** The session ended by itself. */
  lost: [Problem];
}

/**
 * A client of a service, which nodes share unless their values differ. It connects when needed and again after any break, runs no tool
 * twice, and masks the service's secrets in all that it returns. Whatever contacts the service throws a ServiceFailure.
 */
export interface ServiceClient extends EventEmitter<ClientEvents> {
  readonly redact: Redact;
  /** Whether a check must wait, since the service may be unable to answer one during a call. */
  readonly mayBeBusy: boolean;
  connect(): Promise<unknown>;
  ping(): Promise<void>;
  readCatalog(): Promise<Catalog>;
  callTool(tool: Tool, args: JsonObject, options: CallOptions): Promise<JsonObject>;
  /** An MCP request for a prompt, a resource or a completion. */
  request(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject>;
  /** Records the verdict of a check, and emits it as `health`. */
  setHealth(problem: Problem | undefined): void;
  /** Starts nothing new, and lets the requests in flight finish. */
  retire(): void;
  close(): Promise<void>;
}

/** What a call needs of a client. */
export type ServiceCaller = Pick<ServiceClient, 'redact' | 'callTool' | 'request'>;
