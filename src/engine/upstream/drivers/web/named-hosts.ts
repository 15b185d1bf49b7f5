// The hosts that an OpenAPI document names. Whoever serves the document can change them, and no secret may follow.
import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { placeholdersIn } from '../../../../contracts/placeholders.js';
import { PLAIN_HEADERS } from '../../../../contracts/web-request.js';
import { Problem } from '../../../../platform/errors/problem.js';
import { originOf } from '../../../../platform/secrets/masking.js';
import type { Hosts } from '../../driver.js';
import { providerOriginOf, usesOAuth } from '../../http/oauth/authorization-server.js';
import { hasOwnBase, type WebConfig } from './web-config.js';
import type { Outline } from '../../openapi/outline.js';
import { readOutline } from '../../openapi/read.js';
import type { Provider } from '../../openapi/security.js';

/** They are stored with the catalog, so that a restart does not forget them. */
export interface NamedHosts {
  base?: string;
  providerOrigin?: string;
  documentOrigin?: string;
}

/** Finds the provider that the document names for the service's kind of OAuth. */
export const providerIn = ({ signIns }: Outline, { auth }: WebConfig): Provider | undefined =>
  signIns.flat().find(({ type }) => type === auth?.type) as Provider | undefined;

const hasSecrets = ({ url, headers, auth }: WebConfig): boolean =>
  Boolean(url || auth) || Object.keys(headers).some((name) => !PLAIN_HEADERS.test(name));

/**
 * @param stored what the document named when it was last read
 * @throws Problem if a secret would now go to another host
 */
export function namedHostsOf(document: Outline, config: WebConfig, stored: NamedHosts = {}): NamedHosts {
  const documentOrigin = originOf(config.openapi?.url);
  // Only an edit changes a document's text or its own host, and that edit has asked for the secrets again.
  const before = documentOrigin && (stored.documentOrigin ?? documentOrigin) === documentOrigin ? stored : {};
  const { base } = document;
  const providerOrigin =
    (usesOAuth(config) && providerOriginOf(providerIn(document, config))) || before.providerOrigin;
  if (!hasOwnBase(config) && hasSecrets(config)) assertSameHost(originOf(before.base), originOf(base));
  if (usesOAuth(config) && config.auth.clientSecret && !providerOriginOf(config.auth))
    assertSameHost(before.providerOrigin, providerOrigin);
  return { base, providerOrigin, documentOrigin: documentOrigin ?? '' };
}

function assertSameHost(before?: string, host?: string): void {
  if (before && host && host !== before) throw new Problem('document_moved', { host }, 'openapi');
}

/** A document at a URL is not fetched for this. `namedHostsOf` checks what it names when it is read. */
export async function hostsOf(config: WebConfig, ownerId: string): Promise<Hosts> {
  const { url, text } = config.openapi ?? {};
  const named = async (host: keyof Hosts): Promise<string | undefined> =>
    text ? (await hostsInText(text, config, ownerId))[host] : url && `named by ${originOf(url)}`;
  const service = originOf(config.url) ?? (await named('service'));
  const provider = usesOAuth(config)
    ? (providerOriginOf(config.auth) ?? (await named('provider')) ?? service)
    : undefined;
  return { service, provider, document: placeholdersIn(url).length ? originOf(url) : undefined };
}

/** One edit asks for the hosts of the same text several times. */
const recentHosts = new LRUCache<string, Promise<Hosts>>({ max: 8, ttl: 10_000 });

/** A text that cannot be read now counts as a host of its own, since it may name any host when it is read later. */
function hostsInText(text: string, config: WebConfig, ownerId: string): Promise<Hosts> {
  const digest = hash('sha256', text);
  const key = [digest, config.auth?.type, ownerId].join();
  const hosts =
    recentHosts.get(key) ??
    readOutline(ownerId, { text }).then(
      (outline) => ({
        service: originOf(outline.base),
        provider: providerOriginOf(providerIn(outline, config)),
      }),
      () => ({ service: `named by ${digest}`, provider: `named by ${digest}` }),
    );
  recentHosts.set(key, hosts, { noUpdateTTL: true });
  return hosts;
}
