// The writes by which imports, config files and bulk actions set up many nodes at once.
import type { Transaction } from '../../platform/database/database.js';
import type { Listing } from '../../platform/database/generated/enums.js';
import type { Sealer } from '../../platform/secrets/sealer.js';

export interface AddressedNode {
  id: string;
  /** Needed only by a node that is new. */
  name?: string;
  description?: string;
  listing?: Listing;
  address: string;
}

export const addressColumns = (
  sealer: Sealer,
  address: string,
): { address: string; addressHash: string } => ({
  address: sealer.seal(address),
  addressHash: sealer.hash(address),
});

/** Creates the nodes that are new, disabled, and gives the others their address. */
export async function saveAddresses(
  transaction: Transaction,
  sealer: Sealer,
  nodes: AddressedNode[],
): Promise<void> {
  // Rows travel as one JSON parameter, which is many times quicker than Prisma's createMany.
  const rows = JSON.stringify(nodes.map((node) => ({ ...node, ...addressColumns(sealer, node.address) })));
  await transaction.$executeRaw`
    INSERT INTO nodes (id, name, description, listing, address, "addressHash")
    SELECT id, coalesce(name, id), coalesce(description, ''), coalesce(listing, 'all'), address, "addressHash"
    FROM json_populate_recordset(NULL::nodes, ${rows}::json)
    ON CONFLICT (id) DO UPDATE SET address = excluded.address, "addressHash" = excluded."addressHash"`;
}

/** Names for nodes that came with only an address. */
export function* freeNames(taken: { has(name: string): boolean }): Generator<string, never> {
  for (let number = 1; ; number++) if (!taken.has(`agent-${number}`)) yield `agent-${number}`;
}

/** Binds each service to each node, in the order of `serviceIds`. Bindings that exist are left as they are. */
export async function bindAll(
  transaction: Transaction,
  nodeIds: string[],
  serviceIds: string[],
): Promise<void> {
  await transaction.$executeRaw`
    INSERT INTO bindings (id, "nodeId", "serviceId")
    SELECT gen_random_uuid(), node.id, service.id
    FROM unnest(${nodeIds}::text[]) AS node (id), unnest(${serviceIds}::text[]) WITH ORDINALITY AS service (id, place)
    ORDER BY service.place
    ON CONFLICT DO NOTHING`;
}
