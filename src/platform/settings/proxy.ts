import { getProxyForUrl } from 'proxy-from-env';

/** The proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose for a URL. `wss:` counts as `https:`. SOCKS is not spoken. */
export function proxyFor(url: string): string | undefined {
  const proxy = getProxyForUrl(url.replace(/^ws/i, 'http'));
  return /^https?:/.test(proxy) && URL.canParse(proxy) ? proxy : undefined;
}
