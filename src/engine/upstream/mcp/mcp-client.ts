import type { Tool } from '@modelcontextprotocol/client';
import pTimeout from 'p-timeout';
import { type JsonObject, textOf } from '../../../contracts/json.js';
import type { ProblemCode } from '../../../contracts/problem-codes.js';
import { Problem } from '../../../platform/errors/problem.js';
import { type Redact, redactor } from '../../../platform/secrets/redaction.js';
import type { Catalog } from '../../state/records.js';
import type { CallOptions, ClientContext, DriverClient } from '../client.js';
import { ServiceFailure } from '../failure.js';
import { readCatalog } from './catalog.js';
import { Connection, type McpRequestOptions } from './connection.js';
import type { TransportCandidate } from './transport.js';

/** How long a call to a service that is down waits to see whether it has come back. */
const SECOND_CHANCE_MS = 2000;
/** Statuses that say "nothing of that kind here". */
const NOT_MCP_STATUSES = new Set<unknown>([404, 405, 406, 415, 501]);
/** After these failures of a handshake, another transport may do better. */
const WRONG_TRANSPORT = new Set<ProblemCode>([
  'service_not_mcp',
  'service_unreadable',
  'service_http_error',
  'service_error',
  'service_redirects',
]);
const CAUSED_BY_PROBE = new Set<ProblemCode>(['service_timeout', 'service_broke_off', 'proxy_failed']);
/** FastMCP speaks both versions of MCP, but a tool of it can ask only in the one that it was written for. It says so in these words. */
const ASKS_ONLY_IN = {
  legacy: /elicitation via server-initiated requests is unavailable on 2026-07-28/,
  modern: /returned an InputRequiredResult to request client input/,
};

export interface McpClientOptions extends ClientContext {
  /** The best candidate comes first. */
  candidates: TransportCandidate[];
  /** The secrets that the service is given beyond those of its definition. It is asked again at each dial. */
  moreSecrets(): string[];
  /** The handshake's time limit, if it needs longer than `connectTimeoutMs`. */
  startTimeoutMs?: number;
  /** A program that works on one thing at a time cannot answer a ping during a call. */
  mayBeSingleThreaded?: boolean;
}

/** The client of a service that speaks MCP, on whichever transport works. */
export class McpClient implements DriverClient {
  readonly redact: Redact = (text, isIdentifier) => {
    const rest = this.redactOwn(text, isIdentifier);
    return this.options.tokens?.redact(rest) ?? rest;
  };
  private redactOwn = this.newRedactor();
  private candidates = this.options.candidates;
  /** This is set as soon as a dial starts, so that `close` can end it. */
  private connection?: Connection;
  private connecting?: Promise<Connection>;
  private downBecause?: Problem;
  private isRetired = false;
  private checkMethod?: 'ping' | 'tools/list';

  constructor(private readonly options: McpClientOptions) {}

  async request(method: string, params: JsonObject, options: McpRequestOptions): Promise<JsonObject> {
    for (let isLastTry = false; ; isLastTry = true) {
      const connection = await this.connectQuickly();
      try {
        return await connection.request(method, params, options);
      } catch (error) {
        const { delivery } = error as ServiceFailure;
        if (delivery === 'unsent' || delivery === 'broken') this.discard(connection);
        if (delivery === 'unsent' && !isLastTry) continue;
        if (delivery !== 'refused') this.options.events.emit('checkNeeded');
        throw error;
      }
    }
  }

  async callTool(
    { name, inputSchema, execution }: Tool,
    args: JsonObject,
    { meta, catalog, node, owner, builtIn, ...options }: CallOptions,
  ): Promise<JsonObject> {
    const requiresTask = execution?.taskSupport === 'required';
    const call = (): Promise<JsonObject> =>
      this.request(
        'tools/call',
        { name: builtIn ?? name, arguments: args, _meta: meta },
        { inputSchema, requiresTask, ...options },
      );
    const result = await call().catch((error: ServiceFailure) => {
      if (error.delivery !== 'refused' || !ASKS_ONLY_IN.modern.test(error.message)) throw error;
      // Such a tool is written to be called again for each of its questions.
      this.changeVersion('modern');
      return call();
    });
    if (!result.isError || !this.connection?.isModern || !ASKS_ONLY_IN.legacy.test(textOf(result.content)))
      return result;
    // This tool has run up to its question, so only its caller may start it again.
    this.changeVersion('legacy');
    throw new ServiceFailure(new Problem('service_asks_otherwise'), 'abandoned');
  }

  connect(): Promise<Connection> {
    return (this.connecting ??= this.dial().catch((problem: Problem) => {
      this.connecting = undefined;
      this.setHealth(problem);
      throw new ServiceFailure(problem, 'unsent');
    }));
  }

  async readCatalog(): Promise<Catalog> {
    const timeoutMs = this.options.connectTimeoutMs;
    return readCatalog(await this.connect(), (method, params) => this.request(method, params, { timeoutMs }));
  }

  /** A service that has never answered a ping may not know the method, and is asked for its tools instead. */
  async ping(): Promise<void> {
    const ping = (await this.connect()).isModern ? 'server/discover' : 'ping';
    if (this.checkMethod) return this.expectAnswer(this.checkMethod === 'ping' ? ping : this.checkMethod);
    this.checkMethod = await this.expectAnswer(ping).then(
      () => 'ping' as const,
      async () =>
        this.mayBeBusy ? undefined : this.expectAnswer('tools/list').then(() => 'tools/list' as const),
    );
  }

  get mayBeBusy(): boolean {
    return Boolean(this.options.mayBeSingleThreaded && this.connection?.isBusy);
  }

  /** A session that has hung is given up, so that the next call gets a new one. */
  setHealth(problem: Problem | undefined): void {
    if (problem?.code === 'service_timeout' && this.connection?.isOpen) this.discard(this.connection);
    this.downBecause = problem;
    this.options.events.emit('health', problem);
  }

  retire(): void {
    this.isRetired = true;
    this.connection?.retire();
  }

  async close(): Promise<void> {
    this.isRetired = true;
    await this.connection?.close();
  }

  private async expectAnswer(method: string): Promise<void> {
    try {
      await this.request(method, {}, { timeoutMs: this.options.connectTimeoutMs });
    } catch (error) {
      // A service that does not know the method has still answered.
      if ((error as ServiceFailure).problem.code !== 'service_error') throw error;
    }
  }

  private connectQuickly(): Promise<Connection> {
    if (!this.downBecause) return this.connect();
    return pTimeout(this.connect(), {
      milliseconds: SECOND_CHANCE_MS,
      message: new ServiceFailure(this.downBecause, 'unsent'),
    });
  }

  /** Tries each candidate that might do better than the last, and remembers the one that worked. */
  private async dial(): Promise<Connection> {
    const problems: Problem[] = [];
    const probeProblems: Problem[] = [];
    // A program's .env may have changed since it last started.
    this.redactOwn = this.newRedactor();
    for (const candidate of this.candidates) {
      if (this.isRetired) throw new Problem('changed_meanwhile');
      const connection = (this.connection = this.newConnection(candidate));
      try {
        await connection.open(this.options.startTimeoutMs ?? this.options.connectTimeoutMs);
        if (!candidate.probes || connection.isModern)
          this.candidates = [...new Set([candidate, ...this.candidates])];
        this.options.events.emit('catalogStale');
        return connection;
      } catch (error) {
        const problem = asNotMcp(error as Problem);
        if (!WRONG_TRANSPORT.has(problem.code) && !(candidate.probes && CAUSED_BY_PROBE.has(problem.code)))
          throw problem;
        (candidate.probes ? probeProblems : problems).push(problem);
      }
    }
    // Report another transport's error if there is one, since a 404 only means that we guessed the transport wrongly.
    const all = [...problems, ...probeProblems];
    const informative = all.find(({ code }) => code !== 'service_not_mcp');
    // A web API often refuses the handshake's POST, but reveals itself to the GET of SSE. That becomes an offer to add it as one.
    const offer = problems.findLast(({ params }) => params.offer);
    const isOfMcp = informative?.code === 'service_http_error' && informative.params.rpcCode !== undefined;
    throw (isOfMcp ? undefined : offer) ?? informative ?? problems[0];
  }

  private changeVersion(era: keyof typeof ASKS_ONLY_IN): void {
    const wanted = this.candidates.filter(({ probes }) => probes === (era === 'modern'));
    this.candidates = [...new Set([...wanted, ...this.candidates])];
    if (this.connection?.isOpen && this.connection.isModern !== (era === 'modern'))
      this.discard(this.connection);
  }

  private newRedactor(): Redact {
    return redactor([...(this.options.secrets ?? []), ...this.options.moreSecrets()]);
  }

  private newConnection(candidate: TransportCandidate): Connection {
    const connection: Connection = new Connection(candidate, this.redact, {
      onListChanged: () => this.options.events.emit('catalogStale'),
      onLost: (cause) => this.discard(connection) && this.options.events.emit('lost', cause),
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

/** Some statuses mean that the URL is no MCP server. A JSON-RPC error shows that it is one, unless only the method was refused. */
function asNotMcp(problem: Problem): Problem {
  const { status, rpcCode } = problem.params;
  const isNotMcp = NOT_MCP_STATUSES.has(status) && (rpcCode === undefined || status === 405);
  return problem.code === 'service_http_error' && isNotMcp
    ? new Problem('service_not_mcp', { reason: `HTTP ${status}` })
    : problem;
}
