import type { Shard } from './shards.js';

/** Opens and closes the sockets of a shard when this process gains or loses it. */
export interface ShardHandler {
  /** Each shard comes with the time at which its previous holder was last known to run. */
  acquire(shards: Map<Shard, Date>): Promise<void>;
  /** Resolves when the shard's sockets are closed. One that is lost already has another holder. */
  release(shard: Shard, isLost: boolean): Promise<void>;
}

/** Which nodes this process dials. */
export abstract class Ownership {
  /** Null on the embedded database. */
  abstract readonly replicaId: string | null;
  /** The other replicas that are running. */
  abstract readonly otherIds: string[];
  abstract readonly isAlone: boolean;
  /** Whether it is certain that no other process has taken our shards. */
  abstract readonly mayDial: boolean;
  /** True after a stall, until the database has said what is still ours or has failed to answer. */
  abstract readonly mayHaveLostShards: boolean;

  abstract keeps(shard: Shard): boolean;
  abstract start(handler: ShardHandler): Promise<void>;
  /** Resolves when the handler has released every shard. */
  abstract stop(): Promise<void>;

  /** True in one process at a time, which does what must be done only once. */
  get isLeader(): boolean {
    return this.keeps('00') && this.mayDial;
  }
}
