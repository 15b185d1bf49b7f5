// Keeps a stored secret from following its service to another host.
import { compact, difference } from 'es-toolkit/array';
import { omitBy } from 'es-toolkit/object';
import { attempt } from 'es-toolkit/util';
import { placeholdersIn } from '../../contracts/placeholders.js';
import { PLAIN_HEADERS } from '../../contracts/web-request.js';
import { Problem } from '../../platform/errors/problem.js';
import { MASK, originOf } from '../../platform/secrets/masking.js';
import { credentialOf } from '../state/node-values.js';
import type { Catalog, Definition, NodeRecord } from '../state/records.js';
import { type DefinitionInput, maskDefinition, reviseDefinition, UNSET_URL } from './definition.js';
import { baseOf, type OpenApi, parseDocument } from './drivers/web/openapi/document.js';
import { type NamedHosts, providerIn, providerOriginOf } from './drivers/web/openapi/named-hosts.js';
import type { WebConfig } from './drivers/web/web-config.js';
import { secretOf } from './http/http-target.js';
import { usesOAuth } from './http/oauth/authorization-server.js';

/** Where a definition sends secrets. A program has none of these. */
interface Hosts {
  service?: string;
  /** This one gets an OAuth client's secret. */
  provider?: string;
  /** This one gets a node's values, where the URL of the document holds some. */
  document?: string;
}

function hostsOf(definition: Definition): Hosts {
  const config = definition as Definition & WebConfig;
  const { url, text } = config.openapi ?? {};
  // A document at a URL is not fetched for this. `namedHostsOf` checks what it names when it is read.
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

/** A service whose host is still to be given has none that it could leave. */
const lacksHost = ({ service }: Hosts): boolean =>
  service === originOf(UNSET_URL) || Boolean(service?.includes('${'));

export function reachesNewHost(stored: Definition, revised: Definition): boolean {
  const before = hostsOf(stored);
  return (
    !lacksHost(before) &&
    difference(compact(Object.values(hostsOf(revised))), Object.values(before)).length > 0
  );
}

/** For a service that is to reach a new host. Its editor cannot give the nodes' credentials again. @throws Problem */
export function assertNoCredentials(nodes: Iterable<NodeRecord>, serviceId: string): void {
  const holders = [...nodes].filter(
    (node) => Object.keys(credentialOf(node, serviceId)?.values ?? {}).length,
  );
  if (holders.length) throw new Problem('credentials_moved', { count: holders.length }, 'url');
}

const masksIn = (value: unknown): number => JSON.stringify(value ?? null).split(MASK).length - 1;

/**
 * `reviseDefinition` for an edit of a stored service.
 * @param catalog the service's, which knows the server that its document named
 * @throws Problem unless each secret for a new host is given again
 */
export function reviseStored(edit: DefinitionInput, stored?: Definition, catalog?: Catalog): Definition {
  const revised = reviseDefinition(edit, stored);
  if (!stored) return revised;
  const [before, after] = [hostsOf(stored), hostsOf(revised)];
  const named =
    originOf((stored as Partial<WebConfig>).url) ??
    originOf((catalog?.notes as NamedHosts | undefined)?.base);
  const isMoved = after.service !== before.service && after.service !== named && !lacksHost(before);
  const shown = { ...maskDefinition(stored), ...edit } as Partial<WebConfig>;
  const given = { ...shown, headers: omitBy(shown.headers ?? {}, (_, name) => PLAIN_HEADERS.test(name)) };
  const kept = revised as Partial<WebConfig>;

  // Stars that are Markdown are still there after the masks have been filled.
  const field = (['url', 'headers', 'requests'] as const).find(
    (each) => kept[each] && masksIn(given[each]) > masksIn(kept[each]),
  );
  if (isMoved && field) throw new Problem('secret_moved', {}, field);
  const keepsAuth = secretOf(kept.auth) && (secretOf(given.auth) ?? MASK) === MASK;
  if (keepsAuth && (isMoved || (after.provider !== before.provider && !lacksHost(before))))
    throw new Problem('secret_moved', {}, 'auth');
  return revised;
}
