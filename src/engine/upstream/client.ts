// The client that a driver makes for one service.
import type { EventEmitter } from 'node:events';
import type { ClientCapabilities, Progress, Tool } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../contracts/json.js';
import type { When } from '../../contracts/schedule.js';
import type { Problem } from '../../platform/errors/problem.js';
import type { Redact } from '../../platform/secrets/redaction.js';
import type { Catalog, Marks, NodeRecord } from '../state/records.js';
import type { User } from '../state/sharing.js';
import type { AccessTokens } from './http/oauth/access-tokens.js';

/**
 * Nodes share a client unless their values differ. It connects when needed and again after any break, and runs no tool twice.
 * It throws a Problem when the service refuses, or else a ServiceFailure, which says whether the request may have run.
 */
export interface DriverClient {
  readCatalog(reading?: Reading): Promise<ListedCatalog>;
  callTool(tool: Tool, args: JsonObject, options: CallOptions): Promise<JsonObject>;
  close(): Promise<void>;

  /** Masks the service's secrets in a text. A client that has secrets also applies this to all that it returns. */
  readonly redact?: Redact;
  /** Sends an MCP request for a prompt, a resource or a completion. */
  request?(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject>;
  /** A person's test of the settings calls this, for a kind whose catalog says nothing of whether they work. */
  probe?(): Promise<void>;
  /** Each health check begins with this. */
  connect?(): Promise<unknown>;
  /** A health check calls this when the catalog is not due. */
  ping?(): Promise<void>;
  /** While this is true, health checks wait, since the service may be unable to answer one during a call. */
  readonly mayBeBusy?: boolean;
  /** Takes the result of a health check. By default it is emitted as `health`. */
  setHealth?(problem: Problem | undefined): void;
  /** Starts nothing new, and lets running requests finish. By default the client is closed after its last call. */
  retire?(): void;
}

export interface Reading {
  /** Whether a person has asked for it. */
  isAskedFor?: boolean;
  /** Whether tools may go whose program is only away. */
  mayForget?: boolean;
}

export type ListedCatalog = Pick<Catalog, 'tools'> & Partial<Catalog>;

export interface ClientContext {
  /** This is empty for a service that is not saved. */
  serviceId: string;
  /** The client reports here what it learns of the service. */
  events: Pick<EventEmitter<ClientEvents>, 'emit'>;
  /** Gives one of the application's providers, so that a feature's driver reaches that feature's service. */
  inject: <Provider>(type: new (...args: never[]) => Provider) => Provider;
  connectTimeoutMs: number;
  /** These are given if the config asks for OAuth. */
  tokens?: AccessTokens;
  /** The values that are marked as secret, and the node's credentials. The client hides them in all that it passes on. */
  secrets?: string[];
  /** The definition's marks also hold for the variables that a program inherits. */
  marks?: Marks;
  /** Gives the notes of the service's stored catalog, if the service is saved. */
  storedNotes?: () => unknown;
  /** The client calls this whenever its program prints, with a way to get the last lines, secrets masked. */
  onOutput?: (lines: () => string[]) => void;
}

export interface ClientEvents {
  /** A session began, or the service announced a change. */
  catalogStale: [];
  /** The service was reached or, if there is a problem, it was not. */
  health: [Problem | undefined];
  /** A check passed without contacting the service. That clears only a cause which is marked `foundBy: 'check'`. */
  checked: [];
  /** A call was answered with a failure, which shows neither that the service works nor that it is down. */
  refused: [Problem];
  /** A check has read the document from which the tools are made or, if there is a problem, it could not. */
  documentRead: [Problem | undefined];
  /** A request got no answer, so the service's health should be checked now. */
  checkNeeded: [];
  /** The session ended by itself. */
  lost: [Problem];
}

/** The options that come from whoever made a request. */
export interface CallerOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** A caller that can answer `input_required` gives this, with its answers to the last question. */
  input?: { capabilities: ClientCapabilities; inputResponses?: JsonObject; requestState?: unknown };
}

export interface Answer {
  action: 'accept' | 'decline' | 'cancel';
  content?: JsonObject;
}

/** Puts a service's question, the params of an elicitation, to a person. The signal withdraws it. */
export type Ask = (question: JsonObject, signal?: AbortSignal) => Promise<Answer>;

export interface RequestOptions extends CallerOptions {
  timeoutMs: number;
  /** Without it, a question is declined. */
  ask?: Ask;
}

export interface LaterRequest extends When {
  name: string;
  arguments: JsonObject;
}

export interface CallOptions extends RequestOptions {
  meta?: JsonObject;
  /** The tool was taken from this catalog. */
  catalog: Catalog;
  /** The node that calls. There is none when a person tries a tool of a service that is not saved. */
  node?: NodeRecord;
  /** Asks that another tool of the node be set for later. What becomes of that is then the outcome of this call. */
  runLater?: (request: LaterRequest) => void;
  /** For a tool of another Switchboard, its built-in tool that is called in its place, with a ticket that the tool gave. */
  builtIn?: string;
  /** The node's owner, or else the owner of the service that is tried. */
  owner: User;
}

/** A client as one node uses it. */
export interface ServiceCaller extends Required<Pick<DriverClient, 'redact' | 'request'>> {
  callTool(tool: Tool, args: JsonObject, options: Omit<CallOptions, 'node' | 'owner'>): Promise<JsonObject>;
}
