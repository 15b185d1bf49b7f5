import { STATUS_CODES } from 'node:http';
import { ReadableStream } from 'node:stream/web';
import type { FetchLike } from '@modelcontextprotocol/client';
import { Agent, type Dispatcher, ProxyAgent, request } from 'undici';
import { connectProblem } from '../../reporting/network-problem.js';
import { Problem } from '../../reporting/problem.js';
import { inMib, limits } from '../../settings/limits.js';
import { product } from '../../settings/product.js';
import { proxyFor } from '../../settings/proxy.js';
import { brokeOff, ServiceFailure } from '../failure.js';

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

export interface FetchOptions {
  /** Headers go to this URL's origin only, never to where a redirect or OAuth discovery leads. */
  url: string;
  headers: Record<string, string>;
  /** Called when the event stream that answers a request is cut or overflows. */
  onStreamFailure?: (requestBody: string | undefined, failure: ServiceFailure) => void;
}

/**
 * The `fetch` that the SDK's transports use. It costs a third of the global one, bounds replies, follows no
 * redirect, and throws failures that say whether the request was sent.
 */
export function serviceFetch({ url, headers: secretHeaders, onStreamFailure }: FetchOptions): FetchLike {
  const { origin } = new URL(url);
  const ownProxy = proxyFor(url);

  return async (input, init = {}) => {
    const target = new URL(input);
    const proxy = target.origin === origin ? ownProxy : proxyFor(target.href);
    const body =
      init.body instanceof URLSearchParams ? init.body.toString() : (init.body as string | undefined);
    const headers = {
      'user-agent': `${product.name}/${product.version}`,
      ...(target.origin === origin && secretHeaders),
      ...Object.fromEntries(new Headers(init.headers)),
    };
    try {
      const reply = await request(target, {
        method: init.method,
        headers,
        body,
        signal: init.signal,
        dispatcher: dispatcherVia(proxy),
      });
      return await toResponse(
        reply,
        (failure) => init.signal?.aborted || onStreamFailure?.(body, failure),
      ).catch((error) => Promise.reject(asFailure(error)));
    } catch (error) {
      if (init.signal?.aborted) throw error;
      const problem = connectProblem(error, new URL(proxy ?? target).host);
      throw problem ? new ServiceFailure(problem, 'unsent') : asFailure(error);
    }
  };
}

async function toResponse(
  reply: Dispatcher.ResponseData,
  onFailure: (failure: ServiceFailure) => void,
): Promise<Response> {
  const { statusCode: status, body } = reply;
  const init = { status, statusText: STATUS_CODES[status], headers: reply.headers as Record<string, string> };
  if (status === 200 && String(reply.headers['content-type']).startsWith('text/event-stream')) {
    // Given the iterator itself, Node 20's Response crashes the process when a reader cancels just before the end.
    return new Response(ReadableStream.from(boundedEvents(body, onFailure)), init);
  }
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > limits.replyBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return new Response(size ? Buffer.concat(chunks) : null, init);
}

/** The limit holds for each event, since one stream may carry any number of them. */
async function* boundedEvents(
  body: AsyncIterable<Buffer>,
  onFailure: (failure: ServiceFailure) => void,
): AsyncIterable<Buffer> {
  let size = 0;
  try {
    for await (const chunk of body) {
      if ((size += chunk.length) > limits.replyBytes) throw tooLarge();
      if (chunk.includes('\n\n') || chunk.includes('\r\n\r\n')) size = 0;
      yield chunk;
    }
  } catch (error) {
    // In a later turn, so that the events which did arrive are read first.
    setImmediate(onFailure, asFailure(error));
    throw error;
  }
}

const asFailure = (error: unknown): ServiceFailure => (error instanceof ServiceFailure ? error : brokeOff());

const tooLarge = (): ServiceFailure =>
  new ServiceFailure(new Problem('reply_too_large', { limit: inMib(limits.replyBytes) }), 'abandoned');
