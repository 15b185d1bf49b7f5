import {
  type FetchLike,
  INTERNAL_ERROR,
  type JSONRPCMessage,
  type RequestId,
  StreamableHTTPClientTransport,
  type TransportSendOptions,
} from '@modelcontextprotocol/client';
import { brokeOff, type ServiceFailure } from '../failure.js';
import type { FetchOptions } from './http-fetch.js';

const NOTIFICATION_MS = 15_000;

/** The SDK's Streamable HTTP, except that a request whose stream ends unanswered fails at once and does not hang. */
export class StreamableHttpTransport extends StreamableHTTPClientTransport {
  constructor(url: string, makeFetch: (onStreamFailure: FetchOptions['onStreamFailure']) => FetchLike) {
    super(new URL(url), {
      fetch: makeFetch((body, failure) =>
        this.fail((JSON.parse(body ?? '{}') as { id?: RequestId }).id, failure),
      ),
    });
  }

  /** The requests whose responses have not begun. On the 2025 wire, the SDK leaves a cancelled one hanging. */
  private readonly open = new Map<unknown, AbortController>();

  override async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!('method' in message)) return super.send(message, options);
    if (!('id' in message)) {
      if (message.method === 'notifications/cancelled') this.open.get(message.params?.requestId)?.abort();
      return super.send(message, { ...options, requestSignal: AbortSignal.timeout(NOTIFICATION_MS) });
    }
    const { id } = message;
    const exchange = new AbortController();
    const forget = (): unknown => this.open.delete(id);
    this.open.set(id, exchange);
    const onRequestStreamEnd = (): void => {
      options?.onRequestStreamEnd?.();
      // After any failure of the stream itself, which says more.
      setImmediate(() => this.fail(id));
    };
    await super
      .send(message, {
        ...options,
        requestSignal: options?.requestSignal ?? exchange.signal,
        onRequestStreamEnd,
      })
      .finally(forget);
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
