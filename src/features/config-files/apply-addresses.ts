import { randomUUID } from 'node:crypto';
import { FIRST_ADMIN_ID } from '../../contracts/first-admin.js';
import { bind } from '../../engine/bindings/new-bindings.js';
import type { Transaction } from '../../platform/database/database.js';
import type { AddressSource } from '../../platform/database/generated/enums.js';
import type { Sealer } from '../../platform/secrets/sealer.js';
import { type AddressedNode, freeNames, saveAddresses } from '../nodes/provisioning.js';
import { diffAddresses } from './address-diff.js';
import type { Config } from './config.js';

/**
 * Makes the nodes follow one source's addresses. Only the difference from its last version is applied, so
 * whatever the user has changed since stays.
 * An address that a member's node has is left to it. A node that is new to the source is enabled, and bound to the file's services.
 * @returns the nodes that changed
 */
export async function applyAddresses(
  transaction: Transaction,
  sealer: Sealer,
  source: AddressSource,
  { addresses, problems }: Pick<Config, 'addresses' | 'problems'>,
): Promise<string[]> {
  const addressOf = new Map(addresses.map((address) => [sealer.hash(address), address]));
  const hashes = [...addressOf.keys()];
  const before = await transaction.declaredAddress.findMany({
    where: { source },
    orderBy: { position: 'asc' },
  });
  if (
    before.length === hashes.length &&
    before.every(({ addressHash }, index) => addressHash === hashes[index])
  ) {
    return [];
  }

  const existing = await transaction.node.findMany({
    select: { id: true, name: true, ownerId: true, addressHash: true },
  });
  // They count as deleted, so that no speaker gets the file's services when a member lets go of its address.
  const taken = (await heldByMembers(transaction, hashes)).map((addressHash) => ({
    addressHash,
    nodeId: null,
  }));
  const { nodeIds, swapped, adopted, created, orphanIds } = diffAddresses(
    [...before, ...taken],
    hashes,
    new Map(existing.map((node) => [node.addressHash ?? '', node.id])),
  );
  const idsOf = (some: string[]): string[] => some.flatMap((hash) => nodeIds.get(hash) ?? []);

  const names = freeNames(
    new Set(existing.flatMap(({ name, ownerId }) => (ownerId === FIRST_ADMIN_ID ? name : []))),
  );
  for (const hash of created) nodeIds.set(hash, randomUUID());
  const addressed = (hash: string): AddressedNode => ({
    id: nodeIds.get(hash) ?? '',
    address: addressOf.get(hash) ?? '',
  });
  await saveAddresses(transaction, sealer, FIRST_ADMIN_ID, [
    ...swapped.map(addressed),
    ...created.map((hash) => ({ ...addressed(hash), name: names.next().value })),
  ]);

  const joinedIds = idsOf([...adopted, ...created]);
  // An address that cannot be read may be a replacement half typed, so its node waits for it.
  const hasUnreadableAddress = problems.some(
    ({ code, field = '' }) => /^mcp_?endpoint$/i.test(field) && code !== 'address_placeholder',
  );
  const waiting = hasUnreadableAddress
    ? before.filter(({ nodeId }) => nodeId && orphanIds.includes(nodeId))
    : [];
  const declared = [
    ...hashes.map((addressHash, position) => ({
      source,
      addressHash,
      address: sealer.seal(addressOf.get(addressHash) ?? ''),
      position,
      nodeId: nodeIds.get(addressHash),
    })),
    ...waiting,
  ];
  await transaction.$executeRaw`UPDATE nodes SET "isEnabled" = true WHERE id = ANY(${joinedIds})`;
  await transaction.declaredAddress.deleteMany({ where: { source } });
  await transaction.$executeRaw`
    INSERT INTO declared_addresses SELECT * FROM json_populate_recordset(NULL::declared_addresses, ${JSON.stringify(declared)}::json)`;
  await transaction.$executeRaw`
    UPDATE nodes SET "isEnabled" = false
    WHERE id = ANY(${orphanIds}) AND NOT EXISTS (SELECT FROM declared_addresses WHERE "nodeId" = nodes.id)`;
  const services = await transaction.service.findMany({
    select: { id: true },
    where: { source: 'file', missingSince: null },
    orderBy: { position: 'asc' },
  });
  await bind(
    transaction,
    sealer,
    joinedIds.map((nodeId) => ({ nodeId })),
    services.map(({ id }) => id),
  );
  return [...joinedIds, ...idsOf(swapped), ...orphanIds];
}

/** Those of the hashes that belong to nodes whose owners are not admins. */
export async function heldByMembers(transaction: Transaction, hashes: string[]): Promise<string[]> {
  const rows = await transaction.$queryRaw<{ addressHash: string }[]>`
    SELECT "addressHash" FROM nodes JOIN users ON users.id = "ownerId" WHERE "addressHash" = ANY(${hashes}) AND role <> 'admin'`;
  return rows.map(({ addressHash }) => addressHash);
}
