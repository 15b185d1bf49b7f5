/** Two hexadecimal digits. */
export type Shard = string;

export const SHARDS: Shard[] = Array.from({ length: 256 }, (_, n) => n.toString(16).padStart(2, '0'));

/** An id is a random UUID, so its start serves as its hash, here and in SQL. */
export const shardOf = (nodeId: string): Shard => nodeId.slice(0, 2);

/**
 * How many shards a replica should hold. Ids sort by age, and the oldest take the remainder, so that a join never
 * raises a share and a leave never lowers one.
 */
export function fairShare(id: string, otherIds: string[]): number {
  const replicas = otherIds.length + 1;
  const olderReplicas = otherIds.filter((other) => other < id).length;
  return Math.floor(SHARDS.length / replicas) + Number(olderReplicas < SHARDS.length % replicas);
}
