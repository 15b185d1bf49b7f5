import type { EventEmitter } from 'node:events';
import { STATUS_CODES } from 'node:http';
import type { Readable } from 'node:stream';
import { ReadableStream } from 'node:stream/web';
import type { FetchLike } from '@modelcontextprotocol/client';
import { Agent, type Dispatcher, ProxyAgent } from 'undici';
import { connectProblem } from '../../../platform/errors/network-problem.js';
import { product } from '../../../platform/settings/product.js';
import { proxyFor } from '../../../platform/settings/proxy.js';
import { brokeOff, ServiceFailure } from '../failure.js';
import { ReplyMeter } from '../reply-meter.js';

const USER_AGENT = `${product.name}/${product.version}`;

// Calls have their own deadlines, and an event stream may stay quiet for hours.
const patient = { headersTimeout: 0, bodyTimeout: 0 };
const dispatchers = new Map<string | undefined, Dispatcher>();

function dispatcherVia(proxy: string | undefined): Dispatcher {
  const dispatcher =
    dispatchers.get(proxy) ??
    (proxy ? new ProxyAgent({ ...patient, uri: proxy, proxyTunnel: false }) : new Agent(patient));
  dispatchers.set(proxy, dispatcher);
  return dispatcher;
}

export interface HttpOptions {
  /** Headers go to this URL's origin only, never to where a redirect or OAuth discovery leads. */
  url: string;
  headers: Record<string, string>;
  /** Called when the event stream that answers a request is cut or overflows. */
  onStreamFailure?: (requestBody: string | undefined, failure: ServiceFailure) => void;
}

interface HttpRequest {
  method: string;
  headers: Record<string, string | undefined>;
  body?: string;
  /** An emitter of `abort` is far cheaper to make than a signal. */
  signal?: AbortSignal | EventEmitter | null;
}

export interface HttpReply {
  status: number;
  headers: Dispatcher.ResponseData['headers'];
  /** An event stream as it comes, and anything else whole. */
  content: Buffer | AsyncIterable<Buffer>;
}

export type HttpSend = (target: URL, request: HttpRequest) => Promise<HttpReply>;

/** HTTP that bounds replies, follows no redirect, and throws failures that say whether the request was sent. */
export function httpSender({ url, headers: secretHeaders, onStreamFailure }: HttpOptions): HttpSend {
  const ownOrigin = new URL(url).origin;
  const ownProxy = proxyFor(url);

  return async (target, { method, headers: given, body, signal }) => {
    const { origin } = target;
    const proxy = origin === ownOrigin ? ownProxy : proxyFor(target.href);
    const headers = { 'user-agent': USER_AGENT, ...(origin === ownOrigin && secretHeaders), ...given };
    const reply = await dispatcherVia(proxy)
      .request({ origin, path: target.pathname + target.search, method, headers, body, signal })
      .catch((error: Error) => {
        if (isAbort(error)) throw error;
        const problem = connectProblem(error, new URL(proxy ?? target).host);
        throw problem ? new ServiceFailure(problem, 'unsent') : brokeOff();
      });
    const isStream =
      reply.statusCode === 200 && String(reply.headers['content-type']).startsWith('text/event-stream');
    const content = isStream
      ? boundedEvents(reply.body, new ReplyMeter(url), (failure) => onStreamFailure?.(body, failure))
      : await boundedWhole(reply.body, new ReplyMeter(url));
    return { status: reply.statusCode, headers: reply.headers, content };
  };
}

/** The `fetch` that the SDK uses. It costs a third of the global one. */
export const asFetch =
  (send: HttpSend): FetchLike =>
  async (input, { method = 'GET', headers, body, signal } = {}) => {
    const text = body instanceof URLSearchParams ? body.toString() : (body as string | undefined);
    return toResponse(
      await send(new URL(input), {
        method,
        headers: Object.fromEntries(new Headers(headers)),
        body: text,
        signal,
      }),
    );
  };

export const serviceFetch = (options: HttpOptions): FetchLike => asFetch(httpSender(options));

export function toResponse({ status, headers, content }: HttpReply): Response {
  // Given the iterator itself, Node 20's Response crashes the process when a reader cancels just before the end.
  const body = Buffer.isBuffer(content) ? (content.length ? content : null) : ReadableStream.from(content);
  return new Response(body, {
    status,
    statusText: STATUS_CODES[status],
    headers: headers as Record<string, string>,
  });
}

function boundedWhole(body: Readable, meter: ReplyMeter): Promise<Buffer> {
  return new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    body
      .on('data', (chunk: Buffer) => {
        const problem = meter.add(chunk.length);
        if (problem) body.destroy(new ServiceFailure(problem, 'abandoned'));
        else chunks.push(chunk);
      })
      .on('end', () => resolve(Buffer.concat(chunks.splice(0))))
      .on('error', (error) => reject(asFailure(error)));
  }).finally(() => meter.reset());
}

/** The limit holds for each event, since one stream may carry any number of them. */
async function* boundedEvents(
  body: AsyncIterable<Buffer>,
  meter: ReplyMeter,
  onFailure: (failure: ServiceFailure) => void,
): AsyncIterable<Buffer> {
  try {
    for await (const chunk of body) {
      const problem = meter.add(chunk.length);
      if (problem) throw new ServiceFailure(problem, 'abandoned');
      if (chunk.includes('\n\n') || chunk.includes('\r\n\r\n')) meter.reset();
      yield chunk;
    }
  } catch (error) {
    // In a later turn, so that the events which did arrive are read first.
    if (!isAbort(error)) setImmediate(onFailure, asFailure(error));
    throw error;
  } finally {
    meter.reset();
  }
}

const isAbort = (error: unknown): boolean =>
  error instanceof Error && ['AbortError', 'TimeoutError'].includes(error.name);

const asFailure = (error: unknown): ServiceFailure => (error instanceof ServiceFailure ? error : brokeOff());
