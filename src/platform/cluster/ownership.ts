import type { Shard } from './shards.js';

/** Whoever holds the sockets of the shards. */
export interface Tenant {
  /** Each shard comes with the time at which its previous holder was last known to run. */
  enter(shards: Map<Shard, Date>): Promise<void>;
  /** Resolves when the shard's sockets are closed. One that is lost already has another holder. */
  leave(shard: Shard, isLost: boolean): Promise<void>;
}

/** Which nodes this process dials. */
export abstract class Ownership {
  /** Null on the embedded database. */
  abstract readonly replicaId: string | null;
  abstract readonly isAlone: boolean;
  /** Whether it is certain that no other process has taken our shards. */
  abstract readonly mayDial: boolean;
  /** True after a stall, until the database has said what is still ours or has failed to answer. */
  abstract readonly isInDoubt: boolean;

  abstract keeps(shard: Shard): boolean;
  abstract start(tenant: Tenant): Promise<void>;
  /** Resolves when the tenant has left every shard. */
  abstract stop(): Promise<void>;

  /** True in one process at a time, which does what must be done only once. */
  get isLeader(): boolean {
    return this.keeps('00') && this.mayDial;
  }
}
