import { setTimeout as sleep } from 'node:timers/promises';
import type {
  JSONRPCMessage,
  RequestId,
  Transport,
  TransportSendOptions,
} from '@modelcontextprotocol/client';
import { SdkHttpError } from '@modelcontextprotocol/client';
import { clamp } from 'es-toolkit/math';
import { parseJson } from '../../../../contracts/json.js';
import { brokeOff, complaintIn, errorOf, ServiceFailure } from '../../failure.js';
import {
  AbortEmitter,
  discard,
  type HttpReply,
  type HttpRequest,
  type HttpSend,
} from '../../http/http-sender.js';
import { failureMessage, messagesIn, parseMessages } from '../../mcp/envelope.js';
import { ELICIT, ORIGIN_META } from '../../mcp/questions.js';
import type { McpTransport } from '../../mcp/transport.js';
import { notMcp, readEvents, refusalOf } from './replies.js';
import { modernHeadersOf } from './request-headers.js';

const NOTIFICATION_MS = 15_000;
/** A service that ends its stream within this time after the answer keeps its connection for the next request. */
const LINGER_MS = 1000;
/** The pause before a stream is opened again, unless the service names one within these bounds. */
const RETRY_MS = { usual: 1000, least: 50, most: 30_000 };
const MAX_FAILED_RESUMPTIONS = 3;
const HANDSHAKES = new Set(['initialize', 'server/discover']);
const POST_HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };

/** One request with the streams that carry its answer or, without an id, the stream of the service's own messages. */
class Exchange extends AbortEmitter {
  isAnswered = false;
  lastEventId?: string;
  retryMs = RETRY_MS.usual;
  linger?: NodeJS.Timeout;
  /** What the connection calls this request, where it may raise a question. */
  origin?: RequestId;

  constructor(readonly id?: RequestId) {
    super();
  }

  get isOver(): boolean {
    return this.aborted || this.isAnswered;
  }
}

/**
 * Streamable HTTP, in every version of MCP. Unlike the SDK's it repairs envelopes, fails a request whose stream is
 * lost, closes one that is answered or cancelled, and uses no web streams, which would take most of a call's time.
 */
export class StreamableHttpTransport implements McpTransport {
  readonly hasPerRequestStream = true;
  onmessage?: Transport['onmessage'];
  onclose?: Transport['onclose'];
  sessionId?: string;
  private protocolVersion?: string;
  /** The key is the id as text, since some services answer 1 with "1". */
  private readonly exchanges = new Map<string, Exchange>();

  constructor(
    private url: URL,
    private readonly sendHttp: HttpSend,
  ) {}

  async start(): Promise<void> {}

  setProtocolVersion(version: string): void {
    this.protocolVersion = version;
  }

  /** Resolves when the service has taken the message. */
  async send(message: JSONRPCMessage, options: TransportSendOptions = {}): Promise<void> {
    if (!('method' in message && 'id' in message)) return this.notify(message);
    const exchange = this.open(message.id);
    exchange.origin = options.relatedRequestId;
    options.requestSignal?.addEventListener('abort', () => this.end(exchange));
    if (options.requestSignal?.aborted) return this.end(exchange);
    try {
      const reply = await this.post(message, exchange, options.headers);
      if (message.method === 'initialize')
        this.sessionId = reply.headers['mcp-session-id']?.toString() || undefined;
      void this.readAnswer(reply, exchange);
    } catch (error) {
      this.end(exchange);
      const answer = modernHeadersOf(message) && answerIn(error, message.id);
      if (!answer) throw error;
      this.onmessage?.(answer);
    }
  }

  async terminateSession(): Promise<void> {
    if (this.sessionId)
      discard(await this.request({ method: 'DELETE', headers: {}, signal: this.open('end') }));
  }

  async close(): Promise<void> {
    for (const exchange of this.exchanges.values()) this.end(exchange);
    this.onclose?.();
  }

  private async notify(message: JSONRPCMessage): Promise<void> {
    const { method, params } = 'method' in message ? message : { method: '', params: undefined };
    if (method === 'notifications/cancelled') this.end(this.exchanges.get(String(params?.requestId)));
    const reply = await this.post(message, AbortSignal.timeout(NOTIFICATION_MS)).catch((error: unknown) => {
      // Services that know no notifications refuse them, and work all the same.
      if (!(error instanceof SdkHttpError)) throw error;
    });
    if (reply) discard(reply);
    if (method === 'notifications/initialized') void this.listen();
  }

  private async listen(): Promise<void> {
    const exchange = this.open();
    await this.follow(exchange, 0).catch(() => {});
    this.end(exchange);
  }

  /** It never rejects. */
  private async readAnswer(reply: HttpReply, exchange: Exchange): Promise<void> {
    const { id = '' } = exchange;
    try {
      const text = await this.read(reply, exchange);
      if (text !== undefined && !exchange.isOver) {
        // The answer may then come on the stream of the service's own messages.
        if (reply.status === 202) return;
        const error = complaintIn(text);
        if (!error) throw notMcp(reply, text);
        this.deliver({ jsonrpc: '2.0', id, error }, exchange);
      }
      if (exchange.lastEventId) await this.follow(exchange, exchange.retryMs);
      if (!exchange.isOver) throw brokeOff();
    } catch (error) {
      if (!exchange.isOver)
        this.onmessage?.(failureMessage(id, error instanceof ServiceFailure ? error : brokeOff()));
    }
    this.end(exchange);
  }

  /** Opens the exchange's stream, from its last event on, for as long as the service gives one. That sends no request again. */
  private async follow(exchange: Exchange, firstPauseMs: number): Promise<void> {
    for (
      let failures = 0, pauseMs = firstPauseMs;
      failures < MAX_FAILED_RESUMPTIONS;
      pauseMs = exchange.retryMs
    ) {
      if (!exchange.isOver) await sleep(pauseMs);
      if (exchange.isOver) return;
      const headers = { accept: 'text/event-stream', 'last-event-id': exchange.lastEventId };
      const reply = await this.request({ method: 'GET', headers, signal: exchange }).catch(() => undefined);
      if (reply?.status === 200) {
        const text = await this.read(reply, exchange);
        if (text) return;
        failures = text === '' ? failures + 1 : 0;
        continue;
      }
      if (reply) discard(reply);
      // 409 means that the service has not yet noticed the end of the last stream.
      if (reply && reply.status < 500 && reply.status !== 409) return;
      failures++;
    }
  }

  /**
   * Delivers the messages of a reply. A stream that is cut counts as ended.
   * @returns its text, if it is no event stream
   */
  private async read(reply: HttpReply, exchange: Exchange): Promise<string | undefined> {
    const deliver = (json: string): number =>
      messagesIn(parseMessages(json)).map((each) => this.deliver(each, exchange)).length;
    const text = await readEvents(reply, {
      onRetry: (ms) => (exchange.retryMs = clamp(ms, RETRY_MS.least, RETRY_MS.most)),
      onEvent: ({ id, event, data }) => {
        exchange.lastEventId = id ?? exchange.lastEventId;
        const error = deliver(data) === 0 && event === 'error' && (complaintIn(data) ?? errorOf(data.trim()));
        if (error) this.deliver({ jsonrpc: '2.0', error }, exchange);
      },
    }).catch((error: unknown) => {
      if (error instanceof ServiceFailure && error.delivery !== 'broken') throw error;
      return undefined;
    });
    if (text) deliver(text);
    return text;
  }

  /** A question, or an answer without an id, belongs to the request on whose stream it comes. */
  private deliver(message: JSONRPCMessage, carrier: Exchange): void {
    if ('method' in message) {
      const { origin } = carrier;
      const isQuestion = message.method === ELICIT && origin !== undefined;
      const params = isQuestion && { ...message.params, _meta: { [ORIGIN_META]: origin } };
      return this.onmessage?.(params ? { ...message, params } : message);
    }
    const id = message.id ?? carrier.id;
    const exchange = id === undefined ? undefined : this.exchanges.get(String(id));
    if (!exchange || exchange.isAnswered) return;
    exchange.isAnswered = true;
    exchange.linger = setTimeout(() => this.end(exchange), LINGER_MS);
    this.onmessage?.({ ...message, id: exchange.id } as JSONRPCMessage);
  }

  private async post(
    message: JSONRPCMessage,
    signal: HttpRequest['signal'],
    more?: HttpRequest['headers'],
  ): Promise<HttpReply> {
    const headers = Object.assign({}, more, POST_HEADERS, modernHeadersOf(message));
    const isHarmless = 'method' in message && HANDSHAKES.has(message.method);
    const reply = await this.request({
      method: 'POST',
      headers,
      body: JSON.stringify(message),
      signal,
      isHarmless,
    });
    if (reply.status >= 300) throw await refusalOf(reply);
    // Later requests go straight to the URL that the handshake was redirected to.
    if (isHarmless) this.url = reply.url;
    return reply;
  }

  private request(request: HttpRequest): Promise<HttpReply> {
    const session = this.sessionId ? { 'mcp-session-id': this.sessionId } : undefined;
    const version = this.protocolVersion ? { 'mcp-protocol-version': this.protocolVersion } : undefined;
    return this.sendHttp(this.url, {
      ...request,
      headers: Object.assign({}, session, version, request.headers),
    });
  }

  private open(id?: RequestId): Exchange {
    const exchange = new Exchange(id);
    this.exchanges.set(String(id), exchange);
    return exchange;
  }

  private end(exchange?: Exchange): void {
    if (!exchange || exchange.aborted) return;
    clearTimeout(exchange.linger);
    this.exchanges.delete(String(exchange.id));
    exchange.abort();
  }
}

/** In MCP 2026-07-28, some errors of a request come with the status 400. */
function answerIn(error: unknown, id: RequestId): JSONRPCMessage | undefined {
  if (!(error instanceof SdkHttpError) || error.status !== 400) return undefined;
  return messagesIn(parseJson(String(error.data.text))).find(
    (message) => 'error' in message && message.id === id,
  );
}
