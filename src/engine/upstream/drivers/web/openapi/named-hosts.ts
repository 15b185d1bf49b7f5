// The hosts that an OpenAPI document names. Whoever serves the document can change them, and no secret may follow.
import { PLAIN_HEADERS } from '../../../../../contracts/web-request.js';
import { Problem } from '../../../../../platform/errors/problem.js';
import { originOf } from '../../../../../platform/secrets/masking.js';
import { usesOAuth } from '../../../http/oauth/authorization-server.js';
import { hasOwnBase, type WebConfig } from '../web-config.js';
import { baseOf, type OpenApi } from './document.js';
import { type Provider, signInsOf } from './security.js';

/** They are stored with the catalog, so that a restart does not forget them. */
export interface NamedHosts {
  base?: string;
  providerOrigin?: string;
  documentOrigin?: string;
}

/** The provider of the service's kind of OAuth. */
export const providerIn = (document: OpenApi, { auth }: WebConfig): Provider | undefined =>
  signInsOf(document)
    .flat()
    .find(({ type }) => type === auth?.type) as Provider | undefined;

export const providerOriginOf = (provider?: Provider): string | undefined =>
  originOf(provider?.tokenUrl ?? provider?.issuer);

const hasSecrets = ({ url, headers, auth }: WebConfig): boolean =>
  Boolean(url || auth) || Object.keys(headers).some((name) => !PLAIN_HEADERS.test(name));

/**
 * @param stored what the document named when it was last read
 * @throws Problem if a secret would now go to another host
 */
export function namedHostsOf(document: OpenApi, config: WebConfig, stored: NamedHosts = {}): NamedHosts {
  const documentOrigin = originOf(document.location);
  // Only an edit changes a document's text or its own host, and that edit has asked for the secrets again.
  const before = documentOrigin && (stored.documentOrigin ?? documentOrigin) === documentOrigin ? stored : {};
  const base = baseOf(document);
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
