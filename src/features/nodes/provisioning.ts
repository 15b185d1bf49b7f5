// The writes by which imports, config files and bulk actions set up many nodes at once.
import { groupBy } from 'es-toolkit/array';
import { setProfile } from '../../engine/bindings/keep-restrictions.js';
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
  /** Left out, a new node gets the default profile, and another keeps its own. */
  profileId?: string;
  /** These are added to those that it has. */
  variables?: Record<string, string>;
}

export const addressColumns = (
  sealer: Sealer,
  address: string,
): { address: string; addressHash: string } => ({
  address: sealer.seal(address),
  addressHash: sealer.hash(address),
});

/** Creates the nodes that are new, disabled and this owner's, and gives the others their address. */
export async function saveAddresses(
  transaction: Transaction,
  sealer: Sealer,
  ownerId: string,
  nodes: AddressedNode[],
): Promise<void> {
  // Rows travel as one JSON parameter, which is many times quicker than Prisma's createMany.
  const rows = JSON.stringify(nodes.map((node) => ({ ...node, ...addressColumns(sealer, node.address) })));
  await transaction.$executeRaw`
    INSERT INTO nodes (id, "ownerId", name, description, listing, address, "addressHash", variables, "profileId")
    SELECT id, ${ownerId}::text, coalesce(name, id), coalesce(description, ''), coalesce(listing, 'fit'), address, "addressHash",
      coalesce(variables, '{}'), coalesce("profileId", (SELECT id FROM profiles WHERE "isDefault" AND profiles."ownerId" = ${ownerId} LIMIT 1))
    FROM json_populate_recordset(NULL::nodes, ${rows}::json)
    ON CONFLICT (id) DO UPDATE
    SET address = excluded.address, "addressHash" = excluded."addressHash", variables = nodes.variables || excluded.variables`;
  const named = nodes.filter(({ profileId }) => profileId);
  for (const [profileId, followers] of Object.entries(groupBy(named, ({ profileId = '' }) => profileId)))
    await setProfile(
      transaction,
      followers.map(({ id }) => id),
      profileId,
    );
}

/** Names for nodes that came with only an address. */
export function* freeNames(taken: { has(name: string): boolean }): Generator<string, never> {
  for (let number = 1; ; number++) if (!taken.has(`agent-${number}`)) yield `agent-${number}`;
}
