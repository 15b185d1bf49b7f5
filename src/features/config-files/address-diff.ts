export interface Declared {
  addressHash: string;
  /** Null once the user has deleted the node. */
  nodeId: string | null;
}

export interface AddressDiff {
  /** The node of every address that has one, whether kept, swapped in or found. */
  nodeIds: Map<string, string | null>;
  /** Addresses that took the place of another, and so take over its node. */
  swapped: string[];
  /** New addresses that a node already has. */
  adopted: string[];
  /** New addresses that need a node. */
  created: string[];
  /** Nodes whose address is gone. */
  orphanIds: string[];
}

/**
 * Compares a list of addresses with the version last applied, all as hashes. An address that appears where
 * another vanished is that one's replacement.
 */
export function diffAddresses(
  before: Declared[],
  now: string[],
  nodeIdByHash: Map<string, string>,
): AddressDiff {
  const current = new Set(now);
  const nodeIds = new Map(
    before
      .filter(({ addressHash }) => current.has(addressHash))
      .map(({ addressHash, nodeId }) => [addressHash, nodeId]),
  );
  const added = now.filter((hash) => !nodeIds.has(hash));
  const adopted = added.filter((hash) => nodeIdByHash.has(hash));
  for (const hash of adopted) nodeIds.set(hash, nodeIdByHash.get(hash) ?? null);

  const claimed = new Set(nodeIds.values());
  const vanished = new Set(
    before.filter(({ addressHash, nodeId }) => !current.has(addressHash) && nodeId && !claimed.has(nodeId)),
  );
  const swapped: string[] = [];
  const swap = (hash: string, old: Declared | undefined): void => {
    if (nodeIds.has(hash) || !old || !vanished.delete(old)) return;
    nodeIds.set(hash, old.nodeId);
    swapped.push(hash);
  };
  // First those that stand next to the same neighbour, then whatever is left, in order.
  const followerOf = new Map(before.map((declared, index) => [before[index - 1]?.addressHash, declared]));
  now.forEach((hash, index) => swap(hash, followerOf.get(now[index - 1])));
  const leftovers = vanished.values();
  for (const hash of added) if (!nodeIds.has(hash)) swap(hash, leftovers.next().value);

  const created = added.filter((hash) => !nodeIds.has(hash));
  return {
    nodeIds,
    swapped,
    adopted,
    created,
    orphanIds: [...vanished].flatMap(({ nodeId }) => nodeId ?? []),
  };
}
