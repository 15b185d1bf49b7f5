import { EventEmitter } from 'node:events';
import type { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import sendRequest from 'undici/lib/api/api-request.js';
import Agent from 'undici/lib/dispatcher/agent.js';
import { Problem } from '../../../platform/errors/problem.js';
import { dial } from '../../../platform/network/dial.js';
import { isSecure, proxyFor, proxyHeaders, proxyProblem } from '../../../platform/network/proxy.js';
import type { Reach } from '../../../platform/network/reach.js';
import { product } from '../../../platform/settings/product.js';
import { brokeOff, ServiceFailure } from '../failure.js';

const USER_AGENT = `${product.name}/${product.version}`;
const MAX_REDIRECTS = 5;
const DEFAULT_CONNECT_TIMEOUT_MS = 15_000;

export interface HttpOptions {
  /** Headers go to this URL's origin only, never to where a redirect or OAuth discovery leads. */
  url: string;
  headers: Record<string, string>;
  trustedCertificate?: string | null;
  connectTimeoutMs?: number;
  /** This is required, so that nobody makes a sender and forgets its owner's network limits. */
  reach: Reach;
  /** The service's owner, for whose share its replies count. */
  ownerId?: string;
}

/** undici takes this in place of an AbortSignal, which is far more costly to make. */
export class AbortEmitter extends EventEmitter {
  aborted = false;

  abort(): void {
    this.aborted = true;
    this.emit('abort');
  }
}

export interface HttpRequest {
  method: string;
  headers: Record<string, string | undefined>;
  body?: string;
  /** Whether it would do no harm to send it twice. */
  isHarmless?: boolean;
  signal?: AbortSignal | AbortEmitter | null;
}

export interface HttpReply {
  /** What answered, after any redirects. */
  url: URL;
  status: number;
  headers: Dispatcher.ResponseData['headers'];
  /** Whoever gets the reply must read or discard this. See `http-body.ts`. */
  body: Readable;
  /** Equal for the replies of one service. */
  service: string;
  ownerId?: string;
}

/** @throws ServiceFailure, which says whether the request was sent */
export type HttpSend = (target: URL, request: HttpRequest) => Promise<HttpReply>;

/** HTTP that follows only the redirects which keep a request as it is, and on its host. */
export function httpSender(options: HttpOptions): HttpSend {
  const own = new URL(options.url);
  const routes = new Map<string, HttpSend>();

  function sendOnce(target: URL, request: HttpRequest): Promise<HttpReply> {
    const route =
      routes.get(target.origin) ??
      routeTo(target, isSameHost(own, target) ? options : { ...options, headers: {} });
    routes.set(target.origin, route);
    return route(target, request);
  }

  return async (target, request) => {
    let reply = await sendOnce(target, request);
    for (let count = 0; count < MAX_REDIRECTS; count++) {
      const next = redirectOf(reply);
      if (!next || !mayFollow(request, reply, next)) break;
      discard(reply);
      reply = await sendOnce(next, request);
    }
    return reply;
  };
}

export const redirectOf = ({ status, headers, url }: HttpReply): URL | null =>
  status >= 300 && status < 400 && headers.location ? URL.parse(String(headers.location), url.href) : null;

export function discard({ body }: Pick<HttpReply, 'body'>): void {
  void (body as Dispatcher.ResponseData['body']).dump().catch(() => {});
}

function mayFollow({ method, isHarmless }: HttpRequest, { status, url }: HttpReply, next: URL): boolean {
  if (next.href === url.href || !isSameHost(url, next)) return false;
  if (method === 'GET' || status === 307 || status === 308) return true;
  // After the other statuses a POST may have had its effect, and a 302 to another path is mostly a login page.
  const withoutSlash = ({ pathname }: URL): string => pathname.replace(/\/$/, '');
  return Boolean(isHarmless) && (status === 301 || withoutSlash(next) === withoutSlash(url));
}

/** The same origin, or its upgrade to HTTPS. */
const isSameHost = (from: URL, to: URL): boolean =>
  from.origin === to.origin ||
  (to.protocol === 'https:' && from.hostname === to.hostname && !from.port && !to.port);

/** A proxy gives a tunnel for HTTPS, and is sent a plain HTTP request whole, unless its address must be checked. */
function routeTo(origin: URL, options: HttpOptions): HttpSend {
  const proxy = proxyFor(origin);
  const forwarder = isSecure(origin) || options.reach ? undefined : proxy;
  const agent = agentFor(forwarder ? undefined : proxy, options);
  const fixed = {
    'user-agent': USER_AGENT,
    ...options.headers,
    ...(forwarder && { host: options.headers.host ?? origin.host, ...proxyHeaders(forwarder) }),
  };

  return async (url, { method, headers, body, signal }) => {
    const path = (forwarder ? url.origin : '') + url.pathname + url.search;
    const reply = await sendRequest
      .call(agent, {
        origin: (forwarder ?? url).origin,
        path,
        method,
        headers: Object.assign({}, fixed, headers),
        body,
        signal,
      })
      .catch((error: Error) => {
        if (error instanceof Problem) throw new ServiceFailure(error, 'unsent');
        throw isAbort(error) ? error : brokeOff();
      });
    const status = reply.statusCode;
    if (forwarder && isFromProxy(reply)) {
      discard(reply);
      throw new ServiceFailure(proxyProblem(forwarder, url, status), status === 407 ? 'unsent' : 'broken');
    }
    return {
      url,
      status,
      headers: reply.headers,
      body: reply.body,
      service: options.url,
      ownerId: options.ownerId,
    };
  };
}

/** A 503 is often the service's own, unless a proxy has signed it. */
const isFromProxy = ({ statusCode, headers }: Dispatcher.ResponseData): boolean =>
  statusCode === 407 ||
  (statusCode === 503 && 'x-squid-error' in headers) ||
  ([502, 504].includes(statusCode) && !String(headers['content-type']).includes('json'));

const agents = new Map<string, Agent>();

/** Services share connections only if they trust the same certificate and have the same reach. */
function agentFor(
  proxy: URL | undefined,
  { trustedCertificate, reach, connectTimeoutMs = DEFAULT_CONNECT_TIMEOUT_MS }: HttpOptions,
): Agent {
  const key = JSON.stringify([proxy, trustedCertificate, reach, connectTimeoutMs]);
  const agent =
    agents.get(key) ??
    new Agent({
      // Calls have their own deadlines, and an event stream may stay quiet for hours.
      headersTimeout: 0,
      bodyTimeout: 0,
      connect({ protocol, host }, done) {
        // This is a little less than the handshake's limit, so that the error says that connecting failed.
        const signal = AbortSignal.timeout(Math.ceil(connectTimeoutMs * 0.9));
        dial(new URL(`${protocol}//${host}`), { signal, proxy, trustedCertificate, reach }).then(
          (socket) => done(null, socket),
          (problem: Problem) => done(problem, null),
        );
      },
    });
  agents.set(key, agent);
  return agent;
}

export const isAbort = (error: unknown): boolean =>
  error instanceof Error && ['AbortError', 'TimeoutError'].includes(error.name);
