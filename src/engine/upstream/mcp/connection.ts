import { setTimeout as sleep } from 'node:timers/promises';
import {
  Client,
  CLIENT_CAPABILITIES_META_KEY,
  METHOD_NOT_FOUND,
  ProtocolError,
  type RequestOptions as SdkOptions,
  type ServerCapabilities,
} from '@modelcontextprotocol/client';
import { TASKS_EXTENSION_ID, TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import pTimeout from 'p-timeout';
import { z } from 'zod';
import { type JsonObject, recordIn, textOf } from '../../../contracts/json.js';
import { Problem } from '../../../platform/errors/problem.js';
import { type Redact, redactDeep } from '../../../platform/secrets/redaction.js';
import { isTooDeep, limits } from '../../../platform/settings/limits.js';
import { product } from '../../../platform/settings/product.js';
import { appsCapability } from '../../toolset/apps.js';
import type { Ask, CallerOptions, RequestOptions } from '../client.js';
import { brokeOff, explain, ServiceFailure } from '../failure.js';
import { repairHandshake } from './envelope.js';
import { paramHeaders } from './param-headers.js';
import { answerAll, Askers, ELICIT } from './questions.js';
import { resultOfTask, taskIn } from './tasks.js';
import type { McpTransport, TransportCandidate } from './transport.js';

/** A program gets this many times as long to start as a server to connect: `npx` or `uvx` may first download it. */
export const START_TIMEOUT_FACTOR = 8;

const PROBE_MS = 3000;
const TERMINATE_MS = 1000;
/** A service that sends a request back without a question wants it again after a while. */
const RETRY_MS = 250;
/** A service may go on for at least this long with a request that was given up on. */
const LINGER_MS = 5 * 60_000;
const ASKING_METHODS = new Set(['tools/call', 'prompts/get', 'resources/read']);

/** The SDK's own schemas would reject a whole list for one odd entry, or a result after its tool has run. */
const anyResult = z.looseObject({});

/** Masking inside these would break a catalog, as a password `postgres` would the tool `postgres_query`. */
const IDENTIFIERS = new Set(['name', 'required', 'type', '$ref', 'nextCursor']);

export interface McpRequestOptions extends RequestOptions {
  /** The schema of the tool that is called. */
  inputSchema?: unknown;
  /** Whether that tool runs only as a task. */
  requiresTask?: boolean;
  /** Names the request to `Askers`. */
  origin?: number;
}

/** The SDK's client, with a more lenient check of the handshake's answer. */
class TolerantClient extends Client {
  override request(...args: [request: { method: string }, ...rest: unknown[]]): Promise<never> {
    const [request, options] = args;
    if (request.method !== 'initialize')
      return super.request(...(args as unknown as Parameters<Client['request']>)) as Promise<never>;
    return super.request(request, anyResult, options as SdkOptions).then(repairHandshake) as Promise<never>;
  }
}

interface ConnectionEvents {
  onListChanged: () => void;
  /** The other side ended it, or its program died. */
  onLost: (cause: Problem) => void;
}

/** One MCP session with a service. It is never reopened: after a break, a new one takes its place. */
export class Connection {
  /** Whether its handshake has succeeded. */
  isOpen = false;
  private readonly client: Client;
  private readonly transport: McpTransport;
  private readonly askers = new Askers();
  private inFlight = 0;
  private isRetired = false;
  private closed?: Promise<void>;

  constructor(
    candidate: TransportCandidate,
    private readonly redact: Redact,
    private readonly events: ConnectionEvents,
  ) {
    const onChange = { autoRefresh: false, onChanged: events.onListChanged };
    this.transport = candidate.createTransport(redact);
    this.client = new TolerantClient(product, {
      extensions: [new TasksClientExtension()],
      // Every node shares this client, so it declares Apps and each view filters.
      capabilities: { elicitation: { form: {}, url: {} }, extensions: appsCapability },
      versionNegotiation: candidate.probes ? { mode: 'auto', probe: { timeoutMs: PROBE_MS } } : undefined,
      listChanged: { tools: onChange, prompts: onChange, resources: onChange },
    });
    // The SDK's own handler would refuse a whole question for one odd field.
    this.client.fallbackRequestHandler = async ({ method, params }, { mcpReq }) => {
      if (method !== ELICIT) throw new ProtocolError(METHOD_NOT_FOUND, 'Method not found');
      return { ...(await this.askers.answer(recordIn(params), mcpReq.signal)) };
    };
  }

  get capabilities(): ServerCapabilities {
    return this.client.getServerCapabilities() ?? {};
  }

  get serverName(): string {
    return textOf(this.client.getServerVersion()?.name ?? '');
  }

  get isBusy(): boolean {
    return this.inFlight > 0;
  }

  get isModern(): boolean {
    return this.client.getProtocolEra() === 'modern';
  }

  /** Whether arguments may have to travel in headers. */
  get hasParamHeaders(): boolean {
    return this.isModern && this.transport.hasPerRequestStream === true;
  }

  /** @throws Problem */
  async open(timeoutMs: number): Promise<void> {
    try {
      // The SDK's own timeout does not cover the start of a transport.
      const tooSlow = new Problem('service_timeout', { seconds: timeoutMs / 1000 });
      await pTimeout(this.client.connect(this.transport, { timeout: timeoutMs }), {
        milliseconds: timeoutMs,
        message: tooSlow,
      });
    } catch (error) {
      const { problem } = this.explain(error, timeoutMs);
      void this.close();
      throw (problem.code === 'service_timeout' && this.transport.explainSilence?.()) || problem;
    }
    this.isOpen = true;
    const onLost = (): void =>
      void (this.closed || this.events.onLost(this.transport.endedBecause ?? brokeOff().problem));
    this.client.onclose = onLost;
    void this.client.autoOpenedSubscription?.closed.then(onLost);
  }

  /** Resolves with the result, secrets masked. @throws ServiceFailure */
  async request(method: string, params: JsonObject, given: McpRequestOptions): Promise<JsonObject> {
    const { isModern } = this;
    const ask = given.ask && this.redacting(given.ask);
    const origin = !isModern && ASKING_METHODS.has(method) ? this.askers.add(ask) : undefined;
    const options = { origin, ...given, ask };
    const asTask = options.requiresTask && !isModern ? { task: { ttl: options.timeoutMs } } : undefined;
    let mayGoOn = false;
    this.inFlight++;
    try {
      const result = await this.exchange(method, asTask ? { ...params, ...asTask } : params, options);
      const task = method === 'tools/call' && (asTask || result.resultType === 'task') && taskIn(result);
      // A task belongs to the session that began it.
      return task
        ? await resultOfTask(task, (...request) => this.exchange(...request), { ...options, isModern })
        : result;
    } catch (error) {
      mayGoOn = ['abandoned', 'broken'].includes((error as ServiceFailure).delivery);
      throw error;
    } finally {
      if (origin) this.askers.delete(origin, mayGoOn ? Math.max(options.timeoutMs, LINGER_MS) : 0);
      if (--this.inFlight === 0 && this.isRetired) void this.close();
    }
  }

  private redacting(ask: Ask): Ask {
    return async (question, signal) =>
      isTooDeep(question)
        ? { action: 'decline' }
        : ask(redactDeep(question, this.redact, IDENTIFIERS), signal);
  }

  private async exchange(
    method: string,
    params: JsonObject,
    { timeoutMs, signal, onProgress, input, inputSchema, ask, origin }: McpRequestOptions,
  ): Promise<JsonObject> {
    if (!this.client.transport) throw new ServiceFailure(brokeOff().problem, 'unsent');
    const headers = this.hasParamHeaders ? paramHeaders(inputSchema, params.arguments) : undefined;
    const send = (sent: JsonObject): Promise<JsonObject> =>
      this.client.request({ method, params: sent }, anyResult, {
        timeout: timeoutMs,
        signal,
        onprogress: onProgress && ((progress) => onProgress(redactDeep(progress, this.redact))),
        headers,
        relatedRequestId: origin,
        allowInputRequired: true,
      });
    try {
      let result = await send(this.isModern && input ? withInput(params, input) : params);
      // A host answers for itself. For any other caller, the request is sent again with the answers.
      for (let round = 1; result.resultType === 'input_required' && !input; round++) {
        if (round > limits.questionsPerCall)
          throw new ServiceFailure(new Problem('service_wants_more'), 'abandoned');
        const inputResponses = await answerAll(result.inputRequests, ask, signal);
        if (Object.keys(inputResponses).length === 0) await sleep(RETRY_MS, undefined, { signal });
        result = await send({ ...params, inputResponses, requestState: result.requestState });
      }
      // A list's entries are checked one by one, so that a deep one hides no other.
      if (method.endsWith('/list')) return redactDeep(result, this.redact, IDENTIFIERS);
      if (isTooDeep(result))
        throw new ServiceFailure(new Problem('too_deep', { limit: limits.nesting }), 'abandoned');
      return redactDeep(result, this.redact);
    } catch (error) {
      if (signal?.aborted) throw new ServiceFailure(new Problem('cancelled'), 'abandoned');
      const hadSession = this.transport.sessionId !== undefined || this.transport.hasImplicitSession;
      const failure = this.explain(error, timeoutMs, hadSession);
      // After a handshake, the URL is known to be right.
      if (failure.problem.code !== 'service_not_mcp') throw failure;
      throw new ServiceFailure(new Problem('service_unreadable', failure.problem.params), failure.delivery);
    }
  }

  /** Closes once the requests in flight have ended, since closing under them would hide whether they were delivered. */
  retire(): void {
    this.isRetired = true;
    if (this.inFlight === 0) void this.close();
  }

  /** It never rejects. */
  close(): Promise<void> {
    return (this.closed ??= (async () => {
      const terminating = this.transport.terminateSession?.() ?? Promise.resolve();
      await pTimeout(terminating, { milliseconds: TERMINATE_MS }).catch(() => {});
      await this.transport.close().catch(() => {});
    })());
  }

  private explain(error: unknown, timeoutMs: number, hadSession = false): ServiceFailure {
    const failure = explain(error, { redact: this.redact, timeoutMs, hadSession });
    const { endedBecause } = this.transport;
    return failure.delivery === 'broken' && endedBecause
      ? new ServiceFailure(endedBecause, 'broken')
      : failure;
  }
}

/** In MCP 2026-07-28 each request states its client's capabilities, so we can state those of this one caller. */
function withInput(
  params: JsonObject,
  { capabilities: { elicitation, sampling, roots }, ...answers }: NonNullable<CallerOptions['input']>,
): JsonObject {
  const capabilities = {
    elicitation,
    sampling,
    roots,
    extensions: { ...appsCapability, [TASKS_EXTENSION_ID]: {} },
  };
  return {
    ...params,
    ...answers,
    _meta: { ...(params._meta as JsonObject | undefined), [CLIENT_CAPABILITIES_META_KEY]: capabilities },
  };
}
