// The writes by which imports, config files and bulk actions set up many nodes at once.
import { groupBy } from 'es-toolkit/array';
import type { Transaction } from '../../platform/database/database.js';
import { Prisma } from '../../platform/database/generated/client.js';
import type { Listing } from '../../platform/database/generated/enums.js';
import type { Sql } from '../../platform/database/sql.js';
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
    SELECT id, ${ownerId}::text, coalesce(name, id), coalesce(description, ''), coalesce(listing, 'all'), address, "addressHash",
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

/** What a node had customised of another profile becomes a binding of its own. */
export async function setProfile(
  transaction: Transaction,
  nodeIds: string[],
  profileId: string | null,
): Promise<void> {
  await transaction.$executeRaw`
    WITH moved AS (
      UPDATE nodes SET "profileId" = ${profileId} WHERE id = ANY(${nodeIds}) AND "profileId" IS DISTINCT FROM ${profileId} RETURNING id, "offServiceIds")
    UPDATE bindings SET "isCustomised" = false, "isActive" = "isActive" AND NOT "serviceId" = ANY("offServiceIds")
    FROM moved WHERE "isCustomised" AND "nodeId" = moved.id`;
}

/** Names for nodes that came with only an address. */
export function* freeNames(taken: { has(name: string): boolean }): Generator<string, never> {
  for (let number = 1; ; number++) if (!taken.has(`agent-${number}`)) yield `agent-${number}`;
}

/** Binds each service to each node, in the order of `serviceIds`. One that the node or its profile binds is left as it is. */
export async function bindAll(
  transaction: Transaction,
  nodeIds: string[],
  serviceIds: string[],
): Promise<void> {
  await transaction.$executeRaw`
    INSERT INTO bindings (id, "nodeId", "serviceId")
    SELECT gen_random_uuid(), node.id, service.id
    FROM unnest(${nodeIds}::text[]) AS node (id), unnest(${serviceIds}::text[]) WITH ORDINALITY AS service (id, place)
    WHERE NOT EXISTS (
      SELECT FROM nodes JOIN bindings USING ("profileId") WHERE nodes.id = node.id AND "serviceId" = service.id)
    ORDER BY service.place
    ON CONFLICT DO NOTHING`;
}

const CHOICES = ['isActive', 'tools', 'fixedArguments', 'overrides', 'rules', 'reviews'];

/** The columns of a binding that a person chooses. */
export const choicesIn = (table?: string): Sql =>
  Prisma.raw(CHOICES.map((column) => `${table ? `${table}.` : ''}"${column}"`).join());

/** Gives a profile, or each of some nodes, copies of these bindings, in this order. A node's binding of the same service takes the copy's choices. */
export async function copyBindings(
  transaction: Transaction,
  ids: string[],
  {
    nodeIds = [null],
    profileId = null,
    isCustomised = false,
  }: { nodeIds?: (string | null)[]; profileId?: string | null; isCustomised?: boolean },
): Promise<void> {
  await transaction.$executeRaw`
    INSERT INTO bindings (id, "nodeId", "profileId", "isCustomised", "serviceId", ${choicesIn()})
    SELECT gen_random_uuid(), node.id, ${profileId}::text, ${isCustomised}::boolean, "serviceId", ${choicesIn()}
    FROM unnest(${nodeIds}::text[]) AS node (id), unnest(${ids}::text[]) WITH ORDINALITY AS source (id, place)
      JOIN bindings ON bindings.id = source.id
    ORDER BY place
    ON CONFLICT ("nodeId", "serviceId") DO UPDATE SET (${choicesIn()}) = (${choicesIn('excluded')})`;
}
