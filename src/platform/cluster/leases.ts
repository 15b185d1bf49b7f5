import pRetry from 'p-retry';
import { codeOf, messageOf } from '../errors/problem.js';
import { log } from '../logging/log.js';
import type { Clock } from '../time.js';
import { LEASE_MS, LeaseTable } from './lease-table.js';
import { Ownership, type ShardHandler } from './ownership.js';
import { Peers } from './peers.js';
import { fairShare, type Shard, SHARDS } from './shards.js';

const RENEW_MS = 2000;
/** One failure may be only a stale connection, or a timer that fired on waking. */
const FAILURES_UNTIL_AWAY = 2;

/** On a Postgres server, keeps this replica's fair share of the shards. docs/replicas.md gives the rules. */
export class Leases extends Ownership {
  otherIds: string[] = [];
  /** A shard is given back only once it is empty of sockets, and is renewed until then. */
  private readonly held = new Map<Shard, 'kept' | 'leaving' | 'empty'>();
  private handler?: ShardHandler;
  private running?: Promise<void>;
  private acquiring?: Promise<void>;
  private wake?: () => void;
  private isStopping = false;
  private failures = 0;
  private renewedAt?: number;
  private mayTakeOverAt = 0;

  constructor(
    private readonly table: LeaseTable,
    private readonly peers: Peers,
    private readonly clock: Clock,
  ) {
    super();
    peers.subscribe('shards', () => this.wake?.());
  }

  get replicaId(): string {
    return this.table.replicaId;
  }

  get isAlone(): boolean {
    return this.otherIds.length === 0;
  }

  get mayDial(): boolean {
    return this.isAway ? this.isAlone && this.held.size === SHARDS.length : !this.mayHaveLostShards;
  }

  get mayHaveLostShards(): boolean {
    return !this.isAway && this.clock.now() - (this.renewedAt ?? -Infinity) > LEASE_MS;
  }

  private get isAway(): boolean {
    return this.failures >= FAILURES_UNTIL_AWAY;
  }

  keeps(shard: Shard): boolean {
    return this.held.get(shard) === 'kept';
  }

  async start(handler: ShardHandler): Promise<void> {
    this.handler = handler;
    await this.table.releaseDeadReplicas();
    await this.round();
    this.running = this.run();
    // So that the first answer of the API shows no connection that a crash has left behind.
    await this.acquiring;
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    this.shrinkTo(0);
    this.wake?.();
    await this.running;
    await this.table.close();
  }

  private async run(): Promise<void> {
    for (let isLast = false; !isLast;) {
      const isUrgent = this.isAway
        ? false
        : this.failures > 0 || this.mayHaveLostShards || this.inState('empty').length > 0;
      await new Promise<void>((resolve) => this.clock.after(isUrgent ? 0 : RENEW_MS, (this.wake = resolve)));
      isLast = this.isStopping && this.inState('empty').length === this.held.size;
      await this.round();
    }
  }

  private async round(): Promise<void> {
    try {
      await this.renew();
      if (this.isAway) log.info('The database is back');
      this.failures = 0;
    } catch (error) {
      if (++this.failures === FAILURES_UNTIL_AWAY)
        log.warn(`The database is away, and open sockets keep serving: ${messageOf(error) || codeOf(error)}`);
    }
  }

  private async renew(): Promise<void> {
    const startedAt = this.clock.now();
    const released = this.inState('empty');
    const { shards, otherIds } = await this.table.renew(released, this.isStopping);

    // Whatever kept us from renewing may have kept the others too.
    if (this.failures || startedAt - (this.renewedAt ?? startedAt) > LEASE_MS / 2)
      this.mayTakeOverAt = this.clock.now() + LEASE_MS;
    this.renewedAt = startedAt;
    // One that has gone may have stored a change and not have published it.
    if (this.otherIds.some((id) => !otherIds.includes(id))) this.peers.reconcileSoon();
    this.otherIds = otherIds;
    for (const shard of released) this.held.delete(shard);
    if (released.length) void this.peers.publish('shards');
    this.lose([...this.held.keys()].filter((shard) => !shards.includes(shard)));
    // These were claimed by a statement whose answer did not arrive.
    this.gain(new Map(shards.filter((shard) => !this.held.has(shard)).map((shard) => [shard, new Date(0)])));

    const share = this.isStopping ? 0 : fairShare(this.replicaId, otherIds);
    this.shrinkTo(share);
    if (this.held.size < share)
      this.gain(await this.table.claim(share - this.held.size, this.clock.now() >= this.mayTakeOverAt));
  }

  private gain(shards: Map<Shard, Date>): void {
    if (shards.size === 0) return;
    for (const shard of shards.keys()) this.held.set(shard, 'kept');
    log.info(`Took ${shards.size} of the ${SHARDS.length} shards`);
    this.acquiring = pRetry(async () => this.handler?.acquire(shards), {
      retries: Infinity,
      maxTimeout: RENEW_MS,
    });
  }

  private lose(shards: Shard[]): void {
    if (shards.length)
      log.warn(`Lost ${shards.length} shards to other replicas, and is dropping their sockets`);
    for (const shard of shards) {
      this.held.delete(shard);
      void this.handler?.release(shard, true);
    }
  }

  /** The highest go first, so that the leader stays the leader. */
  private shrinkTo(share: number): void {
    for (const shard of this.inState('kept').toSorted().slice(share)) {
      this.held.set(shard, 'leaving');
      void this.handler?.release(shard, false).then(() => {
        if (this.held.get(shard) === 'leaving') this.held.set(shard, 'empty');
        this.wake?.();
      });
    }
  }

  private inState(wanted: 'kept' | 'empty'): Shard[] {
    return [...this.held].flatMap(([shard, state]) => (state === wanted ? shard : []));
  }
}
