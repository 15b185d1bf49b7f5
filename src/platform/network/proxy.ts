import { BlockList, isIP } from 'node:net';
import querystring from 'node:querystring';
import { once } from 'es-toolkit/function';
import ipaddr from 'ipaddr.js';
import { Problem } from '../errors/problem.js';
import { log } from '../logging/log.js';

export const hostnameOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');
export const isSecure = ({ protocol }: URL): boolean => protocol === 'https:' || protocol === 'wss:';
export const portOf = (url: URL): number => Number(url.port) || (isSecure(url) ? 443 : 80);

/** The shared range of carrier-grade NAT is among them, since Tailscale and its like give their addresses from it. */
const LOCAL_RANGES = ['unspecified', 'loopback', 'private', 'carrierGradeNat', 'linkLocal', 'uniqueLocal'];
const LOCAL_NAME = /^[^.]+$|(^|\.)(localhost|localdomain|local|lan|home|home\.arpa|internal)$/;

function isLocal(url: URL): boolean {
  const hostname = hostnameOf(url).replace(/\.$/, '');
  return isIP(hostname) ? LOCAL_RANGES.includes(ipaddr.process(hostname).range()) : LOCAL_NAME.test(hostname);
}

const warnOfUnusable = once(() =>
  log.warn(
    'A proxy variable is not used, since it is SOCKS or no URL. Give an HTTP proxy, with its password percent-encoded.',
  ),
);

/**
 * The proxy that HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY choose for a URL. SOCKS is not spoken. A local address
 * gets none, since a proxy elsewhere could not reach it, and would still see its tokens.
 */
export function proxyFor(url: URL, environment = process.env): URL | undefined {
  if (isLocal(url)) return undefined;
  const read = (name: string): string => (environment[name] || environment[name.toUpperCase()] || '').trim();
  const given = read(isSecure(url) ? 'https_proxy' : 'http_proxy') || read('all_proxy');
  const proxy = given ? URL.parse(given.includes('://') ? given : `http://${given}`) : null;
  if (!proxy || !/^https?:$/.test(proxy.protocol)) {
    if (given) warnOfUnusable();
    return undefined;
  }
  const exemptions = read('no_proxy')
    .toLowerCase()
    .split(/[\s,;]+/);
  return exemptions.some((entry) => isExempt(url, entry)) ? undefined : proxy;
}

/** An entry is `*`, a domain with its subdomains, an address, a range or a prefix such as `192.168.*`, perhaps with a port. */
function isExempt(url: URL, entry: string): boolean {
  const hostname = hostnameOf(url).replace(/\.$/, '');
  const [, name = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && Number(port) !== portOf(url)) return false;
  if (name === '*') return true;
  if (isIP(hostname))
    return name.endsWith('.*')
      ? hostname.startsWith(name.replace(/(\.\*)+$/, '.'))
      : isInRange(hostname, name);
  if (/^\*[^.]/.test(name)) return hostname.endsWith(name.slice(1));
  return name !== '' && `.${hostname}`.endsWith(name.replace(/^\*?\.?/, '.'));
}

function isInRange(address: string, range: string): boolean {
  const [start = '', bits] = range.replace(/[[\]]/g, '').split('/');
  const [family, width] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (isIP(start) !== isIP(address) || (bits !== undefined && !(/^\d+$/.test(bits) && Number(bits) <= width)))
    return false;
  const list = new BlockList();
  list.addSubnet(start, Number(bits ?? width), family);
  return list.check(address, family);
}

export const proxyHeaders = ({ username, password }: URL): Record<string, string> =>
  username
    ? {
        'proxy-authorization': `Basic ${Buffer.from(querystring.unescape(`${username}:${password}`)).toString('base64')}`,
      }
    : {};

export const proxyProblem = (proxy: URL, target: URL, status: number): Problem =>
  new Problem(status === 407 ? 'proxy_rejected' : 'proxy_failed', {
    proxy: proxy.host,
    host: target.host,
    status,
  });
