// Opens every connection to a service or an endpoint: the addresses of its name, a proxy's tunnel, and TLS.
import dns, { type LookupAddress } from 'node:dns';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect as connectTls, createSecureContext } from 'node:tls';
import { partition, zip } from 'es-toolkit/array';
import { once as onFirstUse } from 'es-toolkit/function';
import { codeOf, Problem } from '../errors/problem.js';
import { networkProblem } from './network-problem.js';
import { hostnameOf, isSecure, portOf, proxyHeaders, proxyProblem } from './proxy.js';
import { isWithinReach, type Reach } from './reach.js';

/** How long one address is tried alone, before the next is tried beside it. */
const HEAD_START_MS = 250;

/** One for each socket would multiply what a socket costs in memory. */
const secureContext = onFirstUse(() => createSecureContext());

export interface DialOptions {
  /** Ends the dial as a time-out. It has no effect on the socket that a dial has given. */
  signal: AbortSignal;
  /** To be asked for a tunnel. */
  proxy?: URL;
  trustedCertificate?: string | null;
  reach?: Reach;
}

/** Resolves with a socket on which nothing has been sent to the target. @throws Problem */
export async function dial(target: URL, options: DialOptions): Promise<Socket> {
  const { signal } = options;
  const socket = await open(target, options).catch(explain);
  return isSecure(target) ? secure(socket, target, options).catch(explain) : socket;

  function explain(error: unknown): never {
    const { host } = target;
    throw signal.aborted && !(error instanceof Problem)
      ? new Problem('connect_timeout', { host })
      : networkProblem(error, host);
  }
}

/** Where the reach is limited, the connection goes to an address that was checked, so no second answer of DNS counts. */
async function open(target: URL, { proxy, reach, signal }: DialOptions): Promise<Socket> {
  if (proxy && !reach) return openTunnel(target, target.hostname, proxy, signal);
  const addresses = await addressesOf(hostnameOf(target));
  if (reach && !addresses.every((address) => isWithinReach(address, reach)))
    throw new Problem('network_forbidden', { host: target.host });
  if (!proxy) return connectToAny(addresses, portOf(target), signal);
  return openTunnel(
    target,
    addresses.find((address) => isIP(address) === 4) ?? `[${addresses[0]}]`,
    proxy,
    signal,
  );
}

/**
 * Happy Eyeballs (RFC 8305). Node's own gives an address up when it starts on the next, so a distant host fails in a
 * home whose IPv6 leads nowhere.
 */
async function connectToAny(addresses: string[], port: number, signal: AbortSignal): Promise<Socket> {
  const sockets: Socket[] = [];
  let winner: Socket | undefined;
  let turn: Promise<unknown> = Promise.resolve();

  async function attempt(host: string): Promise<Socket> {
    if (winner) return winner;
    const socket = connect({
      host,
      port,
      noDelay: true,
      keepAlive: true,
      keepAliveInitialDelay: 60_000,
    });
    sockets.push(socket);
    await once(socket, 'connect', { signal });
    return (winner ??= socket);
  }

  const attempts = addresses.map((address) => {
    const attempted = turn.then(() => attempt(address));
    turn = turn.then(() => Promise.race([attempted.catch(() => {}), sleep(HEAD_START_MS)]));
    return attempted;
  });
  try {
    return await Promise.any(attempts);
  } catch (failure) {
    const errors = (failure as AggregateError).errors as unknown[];
    // That a family has no route says less than a refusal in the other.
    throw errors.find((error) => codeOf(error) === 'ECONNREFUSED') ?? errors[0];
  } finally {
    for (const socket of sockets) if (socket !== winner) socket.destroy();
  }
}

/** IPv4 and IPv6 alternate, starting with the one that the system prefers. */
async function addressesOf(hostname: string): Promise<string[]> {
  if (isIP(hostname)) return [hostname];
  const found = await new Promise<LookupAddress[]>((resolve, reject) => {
    dns.lookup(hostname, { all: true }, (error, addresses) => (error ? reject(error) : resolve(addresses)));
  });
  return zip(...partition(found, ({ family }) => family === found[0]?.family))
    .flat()
    .flatMap((each: LookupAddress | undefined) => each?.address ?? []);
}

async function openTunnel(target: URL, host: string, proxy: URL, signal: AbortSignal): Promise<Socket> {
  const socket = await dial(proxy, { signal });
  const authority = `${host}:${portOf(target)}`;
  const asking = request({
    method: 'CONNECT',
    path: authority,
    headers: { host: authority, connection: 'keep-alive', ...proxyHeaders(proxy) },
    createConnection: () => socket,
  }).on('error', () => {});
  try {
    const [{ statusCode = 0 }] = (await once(asking.end(), 'connect', { signal })) as [IncomingMessage];
    if (statusCode >= 300) throw proxyProblem(proxy, target, statusCode);
    return socket;
  } catch (error) {
    socket.destroy();
    throw signal.aborted ? error : networkProblem(error, proxy.host);
  }
}

async function secure(
  plain: Socket,
  target: URL,
  { signal, trustedCertificate }: DialOptions,
): Promise<Socket> {
  const host = hostnameOf(target);
  // The certificate is judged below, since Node's own refusal does not say which one it was.
  const socket = connectTls({
    socket: plain,
    host,
    servername: isIP(host) ? undefined : host,
    secureContext: secureContext(),
    rejectUnauthorized: false,
  });
  try {
    await once(socket, 'secureConnect', { signal });
    if (socket.authorized || process.env.NODE_TLS_REJECT_UNAUTHORIZED === '0') return socket;
    const fingerprint = socket.getPeerX509Certificate()?.fingerprint256 ?? '';
    if (fingerprint && fingerprint === trustedCertificate) return socket;
    const reason = `${String(socket.authorizationError)}, SHA-256 ${fingerprint}`;
    throw new Problem('tls_failed', { host: target.host, reason, fingerprint });
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
