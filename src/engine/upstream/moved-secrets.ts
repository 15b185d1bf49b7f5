// Keeps a stored secret from following its service to another host.
import { compact, difference } from 'es-toolkit/array';
import { omitBy } from 'es-toolkit/object';
import { PLAIN_HEADERS } from '../../contracts/web-request.js';
import { Problem } from '../../platform/errors/problem.js';
import { MASK, originOf } from '../../platform/secrets/masking.js';
import { credentialOf } from '../state/node-values.js';
import type { Catalog, Definition, NodeRecord, ServiceRecord } from '../state/records.js';
import { type DefinitionInput, maskDefinition, reviseDefinition } from './definition.js';
import { driverOf, type Hosts, httpTargetOf } from './driver.js';
import { secretOf, UNSET_URL } from './http/http-target.js';

type Stored = Pick<ServiceRecord, 'definition' | 'owner'>;

/** The hosts of a stored service, and those of its revised definition. */
async function hostsOf({ definition, owner }: Stored, revised: Definition): Promise<[Hosts, Hosts]> {
  const of = async (each: Definition): Promise<Hosts> => driverOf(each).http?.hostsOf(each, owner.id) ?? {};
  return Promise.all([of(definition), of(revised)]);
}

/** Giving a service its first host is no move. */
const lacksHost = ({ service }: Hosts): boolean =>
  service === originOf(UNSET_URL) || Boolean(service?.includes('${'));

export async function reachesNewHost(stored: Stored, revised: Definition): Promise<boolean> {
  const [before, after] = await hostsOf(stored, revised);
  return !lacksHost(before) && difference(compact(Object.values(after)), Object.values(before)).length > 0;
}

/** A service cannot move while nodes have credentials for it, since its editor cannot give those again. @throws Problem */
export function assertNoCredentials(nodes: Iterable<NodeRecord>, serviceId: string): void {
  const { length: count } = [...nodes].filter(
    (node) => Object.keys(credentialOf(node, serviceId)?.values ?? {}).length,
  );
  if (count) throw new Problem('credentials_moved', { count }, 'url');
}

const masksIn = (config: object, field: string): number =>
  JSON.stringify(Reflect.get(config, field) ?? null).split(MASK).length - 1;

/**
 * Does the work of `reviseDefinition` for an edit of a stored service.
 * @param catalog the service's stored catalog, which may know the host that its calls go to
 * @throws Problem unless each secret for a new host is given again
 */
export async function reviseStored(
  edit: DefinitionInput,
  service?: Stored,
  catalog?: Catalog,
): Promise<Definition> {
  const revised = reviseDefinition(edit, service?.definition);
  const { http } = driverOf(revised);
  if (!service || !http) return revised;
  const stored = service.definition;
  const [before, after] = await hostsOf(service, revised);
  if (lacksHost(before)) return revised;
  const known = driverOf(stored).http?.knownOriginOf?.(stored, catalog?.notes);
  const isMoved = after.service !== before.service && after.service !== known;
  const shown = { ...maskDefinition(stored), ...edit, transport: revised.transport };
  const { headers = {}, auth } = httpTargetOf(shown) ?? {};
  const given = { ...shown, headers: omitBy(headers, (_, name) => PLAIN_HEADERS.test(name)) };

  // Markdown's stars look like a mask, but they are still there after the stored secrets have been put back.
  const field = http.secretFields.find(
    (each) => Reflect.get(revised, each) && masksIn(given, each) > masksIn(revised, each),
  );
  if (isMoved && field) throw new Problem('secret_moved', {}, field);
  const keepsAuth = secretOf(httpTargetOf(revised)?.auth) && (secretOf(auth) ?? MASK) === MASK;
  if (keepsAuth && (isMoved || after.provider !== before.provider))
    throw new Problem('secret_moved', {}, 'auth');
  return revised;
}
