// The hosts that an OpenAPI document names. Whoever serves the document can change them, and no secret may follow.
import { attempt } from 'es-toolkit/util';
import { placeholdersIn } from '../../../../contracts/placeholders.js';
import { PLAIN_HEADERS } from '../../../../contracts/web-request.js';
import { Problem } from '../../../../platform/errors/problem.js';
import { originOf } from '../../../../platform/secrets/masking.js';
import type { Hosts } from '../../driver.js';
import { providerOriginOf, usesOAuth } from '../../http/oauth/authorization-server.js';
import { hasOwnBase, type WebConfig } from './web-config.js';
import { baseOf, type OpenApi, parseDocument } from '../../openapi/document.js';
import { type Provider, signInsOf } from '../../openapi/security.js';

/** They are stored with the catalog, so that a restart does not forget them. */
export interface NamedHosts {
  base?: string;
  providerOrigin?: string;
  documentOrigin?: string;
}

/** Finds the provider that the document names for the service's kind of OAuth. */
export const providerIn = (document: OpenApi, { auth }: WebConfig): Provider | undefined =>
  signInsOf(document)
    .flat()
    .find(({ type }) => type === auth?.type) as Provider | undefined;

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

/** A document at a URL is not fetched for this. `namedHostsOf` checks what it names when it is read. */
export function hostsOf(config: WebConfig): Hosts {
  const { url, text } = config.openapi ?? {};
  const namedBy = (hostIn: (document: OpenApi) => string | undefined): string | undefined =>
    text ? (attempt(() => hostIn(parseDocument(text)))[1] ?? undefined) : url && `named by ${originOf(url)}`;
  const service = originOf(config.url) ?? namedBy((document) => originOf(baseOf(document)));
  const provider = usesOAuth(config)
    ? (providerOriginOf(config.auth) ??
      namedBy((each) => providerOriginOf(providerIn(each, config))) ??
      service)
    : undefined;
  return { service, provider, document: placeholdersIn(url).length ? originOf(url) : undefined };
}
