import { EventEmitter } from 'node:events';
import {
  type FetchLike,
  INTERNAL_ERROR,
  isJSONRPCResultResponse,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
  StreamableHTTPClientTransport,
  type Transport,
  type TransportSendOptions,
} from '@modelcontextprotocol/client';
import { parseJson } from '../../../../contracts/json.js';
import { brokeOff, type ServiceFailure } from '../../failure.js';
import {
  asFetch,
  type HttpOptions,
  type HttpReply,
  type HttpSend,
  httpSender,
  toResponse,
} from '../../http/http-fetch.js';

const NOTIFICATION_MS = 15_000;
/** A service that ends its stream within this time after the answer keeps its connection for the next request. */
const LINGER_MS = 1000;
const POST_HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };

export type Authorize = (fetch: FetchLike) => FetchLike;

/**
 * The SDK's Streamable HTTP, with three differences. A request whose stream ends unanswered fails at once. One that
 * is answered or cancelled is closed, if its service leaves it open. And the common case of a call skips the SDK's web objects.
 */
export class StreamableHttpTransport extends StreamableHTTPClientTransport {
  /** What closes each request that is still open. */
  private readonly closers = new Map<unknown, () => void>();
  /** Replies that we have already fetched and that the SDK is about to ask for, by the request's body. */
  private readonly handedOver = new Map<unknown, HttpReply>();
  private readonly target: URL;
  private readonly sendHttp: HttpSend;

  constructor(
    options: HttpOptions,
    private readonly authorize?: Authorize,
  ) {
    super(new URL(options.url), { fetch: (input, init) => this.fetch(input, init) });
    this.target = new URL(options.url);
    this.sendHttp = httpSender({
      ...options,
      onStreamFailure: (body, failure) =>
        this.fail((JSON.parse(body ?? '{}') as { id?: RequestId }).id, failure),
    });
    // The client sets this handler, and may set another later. The SDK has no other way to see an answer.
    let observed: Transport['onmessage'];
    Object.defineProperty(this, 'onmessage', {
      get: () => observed,
      set: (handler: Transport['onmessage']) => {
        observed = handler && this.closingAnswered(handler);
      },
    });
  }

  override async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!('method' in message)) return super.send(message, options);
    if (!('id' in message)) {
      if (message.method === 'notifications/cancelled') this.closeRequest(message.params?.requestId);
      return super.send(message, { ...options, requestSignal: AbortSignal.timeout(NOTIFICATION_MS) });
    }
    // On the 2026-07-28 wire the SDK brings a signal, and headers, of its own.
    const ownSignal = options?.requestSignal;
    if (message.method === 'tools/call' && !this.authorize && !ownSignal)
      return this.sendDirectly(message, options);
    const exchange = new AbortController();
    this.closers.set(message.id, () => exchange.abort());
    ownSignal?.addEventListener('abort', () => this.closeRequest(message.id));
    if (ownSignal?.aborted) this.closeRequest(message.id);
    try {
      await this.sendBySdk(message, { ...options, requestSignal: exchange.signal });
    } catch (error) {
      this.closers.delete(message.id);
      throw error;
    }
  }

  override async close(): Promise<void> {
    await super.close();
    for (const id of this.closers.keys()) this.closeRequest(id);
  }

  /** Headers, Response and their streams took a fifth of a call's time. Any reply but a plain result is still the SDK's to read. */
  private async sendDirectly(message: JSONRPCRequest, options?: TransportSendOptions): Promise<void> {
    const body = JSON.stringify(message);
    const signal = new EventEmitter();
    const headers = {
      ...POST_HEADERS,
      'mcp-session-id': this.sessionId,
      'mcp-protocol-version': this.protocolVersion,
    };
    let isStreaming = false;
    this.closers.set(message.id, () => signal.emit('abort'));
    try {
      const reply = await this.sendHttp(this.target, { method: 'POST', headers, body, signal });
      isStreaming = !Buffer.isBuffer(reply.content);
      if (!isStreaming) this.closers.delete(message.id);
      const answer =
        reply.status === 200 && Buffer.isBuffer(reply.content) && parseJson(reply.content.toString());
      if (isJSONRPCResultResponse(answer)) return this.onmessage?.(answer);
      this.handedOver.set(body, reply);
      await this.sendBySdk(message, options).finally(() => this.handedOver.delete(body));
    } finally {
      if (!isStreaming) this.closers.delete(message.id);
    }
  }

  private sendBySdk(message: JSONRPCRequest, options?: TransportSendOptions): Promise<void> {
    const onRequestStreamEnd = (): void => {
      this.closers.delete(message.id);
      options?.onRequestStreamEnd?.();
      // After any failure of the stream itself, which says more.
      setImmediate(() => this.fail(message.id));
    };
    return super.send(message, { ...options, onRequestStreamEnd });
  }

  private async fetch(...[input, init]: Parameters<FetchLike>): Promise<Response> {
    const reply = this.handedOver.get(init?.body);
    if (reply && this.handedOver.delete(init?.body)) return toResponse(reply);
    const fetch = asFetch(this.sendHttp);
    return (this.authorize?.(fetch) ?? fetch)(input, init);
  }

  private closingAnswered(handler: NonNullable<Transport['onmessage']>): Transport['onmessage'] {
    return (message, extra) => {
      if (!('method' in message) && this.closers.has(message.id))
        setTimeout(() => this.closeRequest(message.id), LINGER_MS);
      handler(message, extra);
    };
  }

  private closeRequest(id: unknown): void {
    this.closers.get(id)?.();
    this.closers.delete(id);
  }

  /** The client ignores this for a request that was already answered. */
  private fail(id: RequestId | undefined, failure?: ServiceFailure): void {
    if (id === undefined) return;
    this.onmessage?.({
      jsonrpc: '2.0',
      id,
      error: { code: INTERNAL_ERROR, message: 'Stream ended', data: failure ?? brokeOff() },
    });
  }
}
