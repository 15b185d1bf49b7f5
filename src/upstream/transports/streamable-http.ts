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

/** The SDK's Streamable HTTP, except that a request whose stream ends unanswered fails at once and does not hang. */
export class StreamableHttpTransport extends StreamableHTTPClientTransport {
  constructor(url: string, makeFetch: (onStreamFailure: FetchOptions['onStreamFailure']) => FetchLike) {
    super(new URL(url), {
      fetch: makeFetch((body, failure) =>
        this.fail((JSON.parse(body ?? '{}') as { id?: RequestId }).id, failure),
      ),
    });
  }

  override async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!('method' in message && 'id' in message)) return super.send(message, options);
    const onRequestStreamEnd = (): void => {
      options?.onRequestStreamEnd?.();
      // After any failure of the stream itself, which says more.
      setImmediate(() => this.fail(message.id));
    };
    return super.send(message, { ...options, onRequestStreamEnd });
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
