import { EventEmitter } from 'node:events';
import type { Tool } from '@modelcontextprotocol/client';
import pTimeout from 'p-timeout';
import type { JsonObject } from '../../../contracts/json.js';
import { Problem } from '../../../platform/errors/problem.js';
import { type Redact, redactor } from '../../../platform/secrets/masking.js';
import { credentialsIn, type Definition } from '../definition.js';
import { ServiceFailure } from '../failure.js';
import type { AccessTokens } from '../http/oauth/access-tokens.js';
import { Connection, type RequestOptions } from './connection.js';
import { type Wire, wiresFor } from './wire.js';

/** How long a call to a service that is down waits to see whether it has come back. */
const SECOND_CHANCE_MS = 2000;
/** `npx` and `uvx` download a program the first time that they run it. */
const PROGRAM_START_FACTOR = 8;
/** Statuses that say "nothing of that kind here". */
const NOT_MCP_STATUSES = new Set<unknown>([404, 405, 406, 415, 501]);

/** The one client of a service. It connects when needed and again after any break, and runs no tool twice. */
export class ServiceClient extends EventEmitter<{
  /** A session began, or the service announced a change. */
  catalogStale: [];
  /** The service was reached, or with a problem, was not. */
  health: [Problem | undefined];
  /** A request ended in a way that leaves the service's health in doubt. */
  doubt: [];
  /** The session ended by itself. */
  lost: [Problem];
}> {
  readonly redact: Redact = (text) => this.tokens?.redact(this.redactOwn(text)) ?? this.redactOwn(text);
  private redactOwn = redactor(credentialsIn(this.definition));
  private wires: Wire[];
  /** Set from the start of a dial. */
  private connection?: Connection;
  private connecting?: Promise<Connection>;
  private downBecause?: Problem;
  private isRetired = false;

  constructor(
    readonly definition: Definition,
    private readonly connectTimeoutMs: number,
    readonly tokens?: AccessTokens,
  ) {
    super();
    this.wires = wiresFor(definition, this.redact, tokens && ((fetch) => tokens.authorize(fetch)));
  }

  /** @throws ServiceFailure */
  async request(
    method: string,
    params: JsonObject,
    options: Partial<RequestOptions> = {},
  ): Promise<JsonObject> {
    for (let isLastTry = false; ; isLastTry = true) {
      const connection = await this.connectQuickly();
      try {
        return await connection.request(method, params, {
          ...options,
          timeoutMs: options.timeoutMs ?? this.definition.timeoutMs,
        });
      } catch (error) {
        const { delivery } = error as ServiceFailure;
        if (delivery === 'unsent' || delivery === 'broken') this.discard(connection);
        if (delivery === 'unsent' && !isLastTry) continue;
        if (delivery !== 'refused') this.emit('doubt');
        throw error;
      }
    }
  }

  /** @throws ServiceFailure */
  callTool(
    { name, inputSchema }: Tool,
    args: JsonObject,
    { meta, ...options }: RequestOptions & { meta?: JsonObject },
  ): Promise<JsonObject> {
    return this.request('tools/call', { name, arguments: args, _meta: meta }, { ...options, inputSchema });
  }

  /** @throws ServiceFailure */
  connect(): Promise<Connection> {
    return (this.connecting ??= this.dial().catch((problem: Problem) => {
      this.connecting = undefined;
      this.setHealth(problem);
      throw new ServiceFailure(problem, 'unsent');
    }));
  }

  /** A program that works on one thing at a time cannot answer a ping during a call. */
  get mayBeBusy(): boolean {
    return this.definition.transport === 'stdio' && Boolean(this.connection?.isBusy);
  }

  /** Records the verdict of a check. A session that has hung is given up, so that the next call gets a new one. */
  setHealth(problem: Problem | undefined): void {
    if (problem?.code === 'service_timeout' && this.connection?.isOpen) this.discard(this.connection);
    this.downBecause = problem;
    this.emit('health', problem);
  }

  /** Starts no more sessions, and lets the requests in flight finish. */
  retire(): void {
    this.isRetired = true;
    this.connection?.retire();
  }

  async close(): Promise<void> {
    this.isRetired = true;
    await this.connection?.close();
  }

  private connectQuickly(): Promise<Connection> {
    if (!this.downBecause) return this.connect();
    return pTimeout(this.connect(), {
      milliseconds: SECOND_CHANCE_MS,
      message: new ServiceFailure(this.downBecause, 'unsent'),
    });
  }

  /** Tries each wire that might do better than the last, and remembers the one that worked. */
  private async dial(): Promise<Connection> {
    const isProgram = this.definition.transport === 'stdio';
    const problems: Problem[] = [];
    // A program's .env may have changed since it last started.
    this.redactOwn = redactor(credentialsIn(this.definition));
    for (const wire of this.wires) {
      if (this.isRetired) throw new Problem('changed_meanwhile');
      const connection = (this.connection = this.newConnection(wire));
      try {
        await connection.open(this.connectTimeoutMs * (isProgram ? PROGRAM_START_FACTOR : 1));
        if (!wire.probes || connection.isModern) this.wires = [...new Set([wire, ...this.wires])];
        this.emit('catalogStale');
        return connection;
      } catch (error) {
        const problem = asNotMcp(error as Problem);
        const mayBeTheProbe = wire.probes && ['service_timeout', 'service_broke_off'].includes(problem.code);
        problems.push(problem);
        if (
          !mayBeTheProbe &&
          !['service_not_mcp', 'service_http_error', 'service_error'].includes(problem.code)
        )
          throw problem;
      }
    }
    // That the wrong wire finds nothing says less than any other failure.
    throw problems.findLast(({ code }) => code !== 'service_not_mcp') ?? problems[0];
  }

  private newConnection(wire: Wire): Connection {
    const connection: Connection = new Connection(wire, this.redact, {
      onListChanged: () => this.emit('catalogStale'),
      onLost: (cause) => this.discard(connection) && this.emit('lost', cause),
    });
    return connection;
  }

  private discard(connection: Connection): boolean {
    if (this.connection !== connection) return false;
    this.connection = this.connecting = undefined;
    connection.retire();
    return true;
  }
}

const asNotMcp = (problem: Problem): Problem =>
  problem.code === 'service_http_error' && NOT_MCP_STATUSES.has(problem.params.status)
    ? new Problem('service_not_mcp', { reason: `HTTP ${problem.params.status}` })
    : problem;
