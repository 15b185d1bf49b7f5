import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { chunk, groupBy } from 'es-toolkit/array';
import { Ownership } from '../../platform/cluster/ownership.js';
import { Peers } from '../../platform/cluster/peers.js';
import { type Shard, shardOf } from '../../platform/cluster/shards.js';
import { Batcher } from '../../platform/database/batcher.js';
import { Database } from '../../platform/database/database.js';
import { type Fault, Problem } from '../../platform/errors/problem.js';
import { EventBus } from './event-bus.js';
import type { NodeRecord } from './records.js';
import { Registry } from './registry.js';

const BATCH_MS = 100;
/** The embedded database has one connection, so every other query waits for a statement of this many statuses. */
const SAVED_AT_ONCE = 250;
/** While the database is away, at most this much history waits. A node's latest status is always kept. */
const MAX_UNSAVED_PERIODS = 200_000;

export type Status = 'connected' | 'disconnected' | 'disabled';

export interface NodeStatus {
  isConnected: boolean;
  firstConnectedAt: Date | null;
  lastConnectedAt: Date | null;
  lastDisconnectedAt: Date | null;
  /** When the endpoint last fetched the tool list. */
  lastListedAt: Date | null;
  /** When a call last arrived from the endpoint, to the minute. */
  lastCalledAt: Date | null;
  /** How many connections in a row the endpoint ended just after it fetched the list. */
  closesAfterList: number;
  lastError: Fault | null;
  /** How many attempts have failed since the last lasting connection. */
  failedAttempts: number;
  nextAttemptAt: Date | null;
}

/** One connection of a node, from open to close. */
export interface ConnectionPeriod {
  nodeId: string;
  startedAt: Date;
  endedAt: Date | null;
  cause: Fault | null;
}

export const NEVER_DIALLED: NodeStatus = {
  isConnected: false,
  firstConnectedAt: null,
  lastConnectedAt: null,
  lastDisconnectedAt: null,
  lastListedAt: null,
  lastCalledAt: null,
  closesAfterList: 0,
  lastError: null,
  failedAttempts: 0,
  nextAttemptAt: null,
};

export const statusOf = ({ isEnabled }: NodeRecord, { isConnected }: NodeStatus): Status =>
  !isEnabled ? 'disabled' : isConnected ? 'connected' : 'disconnected';

// A replica that has lost a shard, and does not know it yet, must not write over the new holder. A node is locked
// before its status, as its deletion does, or the two could deadlock.
const SAVE = `
  WITH status AS (
    SELECT status.* FROM json_populate_recordset(NULL::node_statuses, $1) AS status
    JOIN nodes ON nodes.id = status."nodeId"
    JOIN shards ON shards.id = left(nodes.id, 2) AND shards."replicaId" IS NOT DISTINCT FROM status."replicaId"
    FOR KEY SHARE OF nodes
  ), history AS (
    INSERT INTO connections
    SELECT * FROM json_populate_recordset(NULL::connections, $2) WHERE "nodeId" IN (SELECT "nodeId" FROM status)
    ON CONFLICT ("nodeId", "startedAt") DO UPDATE SET "endedAt" = excluded."endedAt", cause = excluded.cause
  )
  INSERT INTO node_statuses SELECT * FROM status
  ON CONFLICT ("nodeId") DO UPDATE
  SET ${['replicaId', ...Object.keys(NEVER_DIALLED)].map((column) => `"${column}" = excluded."${column}"`).join(', ')}`;

/**
 * What sessions have seen, and the history of their connections. For the shards of this process, memory is current
 * at once and the database follows in batches. For those of other replicas, memory follows the database.
 */
@Injectable()
export class StatusStore {
  private readonly statuses = new Map<string, NodeStatus>();
  /** The address that each node's last error is about. */
  private readonly failedAddresses = new Map<string, string | null>();
  private readonly ours = new Set<Shard>();
  private readonly unsaved = new Set<string>();
  private readonly unsavedPeriods = new Map<string, ConnectionPeriod>();
  private readonly batcher = new Batcher('node statuses', BATCH_MS, () => this.save());

  constructor(
    private readonly database: Database,
    private readonly registry: Registry,
    private readonly ownership: Ownership,
    private readonly peers: Peers,
    private readonly bus: EventBus,
  ) {
    peers.subscribe('statuses', async (ids) =>
      this.follow(await this.read('$1::text[] IS NULL OR "nodeId" = ANY($1)', ids)),
    );
    peers.subscribe('history', (ids = []) => bus.emit('history', ids));
    bus.on('nodes', (ids) => {
      for (const id of ids) this.forgetOutdated(id);
    });
  }

  /**
   * Takes over the statuses of some shards, and ends the connections that their last holder left open.
   * @returns those that are still ours to take
   */
  async adopt(lastAliveAt: Map<Shard, Date>): Promise<Shard[]> {
    const stored = await this.read('left("nodeId", 2) = ANY($1)', [...lastAliveAt.keys()]);
    const shards = new Set(
      [...lastAliveAt.keys()].filter((shard) => this.ownership.keeps(shard) && !this.ours.has(shard)),
    );
    const lastError = new Problem('gateway_crashed').toFault();
    this.follow(stored);
    for (const shard of shards) this.ours.add(shard);
    for (const [nodeId, { isConnected, lastConnectedAt, nextAttemptAt }] of stored) {
      if (!shards.has(shardOf(nodeId))) continue;
      const lastDisconnectedAt = new Date(
        Math.max(Number(lastConnectedAt), Number(lastAliveAt.get(shardOf(nodeId)))),
      );
      if (isConnected) this.report(nodeId, { isConnected: false, lastDisconnectedAt, lastError });
      if (nextAttemptAt) this.report(nodeId, { nextAttemptAt: null });
    }
    return [...shards];
  }

  /** Hands the shard's statuses over to another replica. */
  disown(shard: Shard): void {
    this.ours.delete(shard);
  }

  /** Call this before a query that reads `connections`. */
  flush(): Promise<boolean> {
    return this.batcher.flush();
  }

  /** The statuses that are newer than their rows in `node_statuses`, by the node's id. */
  unsavedStatuses(): Map<string, NodeStatus> {
    return new Map(Array.from(this.unsaved, (id) => [id, this.of(id)]));
  }

  of(nodeId: string): NodeStatus {
    return this.statuses.get(nodeId) ?? NEVER_DIALLED;
  }

  report(nodeId: string, seen: Partial<NodeStatus>): void {
    if (!this.registry.nodes.has(nodeId) || !this.ours.has(shardOf(nodeId))) return;
    const before = this.of(nodeId);
    const status = {
      ...before,
      ...seen,
      firstConnectedAt: before.firstConnectedAt ?? seen.lastConnectedAt ?? null,
    };
    this.set(nodeId, status);
    this.unsaved.add(nodeId);
    if (status.isConnected === before.isConnected) this.saveDetails(nodeId);
    else this.batcher.schedule();

    const { isConnected, lastConnectedAt: startedAt } = status;
    if (isConnected === before.isConnected || !startedAt) return;
    if (isConnected && before.lastConnectedAt) this.bus.emit('reconnect');
    const end = isConnected
      ? { endedAt: null, cause: null }
      : { endedAt: status.lastDisconnectedAt, cause: status.lastError };
    if (this.unsavedPeriods.size < MAX_UNSAVED_PERIODS)
      this.unsavedPeriods.set(`${nodeId} ${startedAt.getTime()}`, { nodeId, startedAt, ...end });
  }

  /** Only a connection or its end wakes the database. An endpoint that is away fails each minute for as long as it is. */
  private saveDetails(nodeId: string): void {
    const { sleep } = this.database;
    if (!sleep.isAwake) this.bus.emit('statuses', [nodeId]);
    this.batcher.scheduleChore(sleep);
  }

  private set(nodeId: string, status: NodeStatus): void {
    this.statuses.set(nodeId, status);
    if (status.lastError) this.failedAddresses.set(nodeId, this.registry.nodes.get(nodeId)?.address ?? null);
    else this.failedAddresses.delete(nodeId);
  }

  private forgetOutdated(nodeId: string): void {
    const node = this.registry.nodes.get(nodeId);
    if (!node) for (const map of [this.statuses, this.failedAddresses]) map.delete(nodeId);
    else if (this.failedAddresses.has(nodeId) && this.failedAddresses.get(nodeId) !== node.address)
      this.report(nodeId, { lastError: null, closesAfterList: 0, failedAttempts: 0, nextAttemptAt: null });
  }

  private async read(condition: string, values?: string[]): Promise<[string, NodeStatus][]> {
    const { rows } = await this.database.pool.query<NodeStatus & { nodeId: string; replicaId: unknown }>(
      `SELECT * FROM node_statuses WHERE ${condition}`,
      [values],
    );
    return rows.map(({ nodeId, replicaId, ...status }) => [nodeId, status]);
  }

  private follow(stored: [string, NodeStatus][]): void {
    const changed = stored.filter(
      ([id, status]) => !this.ours.has(shardOf(id)) && !isDeepStrictEqual(status, this.statuses.get(id)),
    );
    for (const [id, status] of changed) this.set(id, status);
    if (changed.length)
      this.bus.emit(
        'statuses',
        changed.map(([id]) => id),
      );
  }

  private async save(): Promise<void> {
    const statuses = [...this.unsavedStatuses()];
    if (!statuses.length) return;
    const periodsOf = groupBy([...this.unsavedPeriods], ([, { nodeId }]) => nodeId);
    this.bus.emit('statuses', [...this.unsaved]);
    for (const part of chunk(statuses, SAVED_AT_ONCE))
      await this.savePart(
        part,
        part.flatMap(([nodeId]) => periodsOf[nodeId] ?? []),
      );
  }

  /** Whatever changes while it is being stored stays unsaved. */
  private async savePart(
    statuses: [string, NodeStatus][],
    periods: [string, ConnectionPeriod][],
  ): Promise<void> {
    const { replicaId } = this.ownership;
    const rows = statuses.map(([nodeId, status]) => ({ nodeId, replicaId, ...status }));
    const values = [JSON.stringify(rows), JSON.stringify(periods.map(([, period]) => period))];
    await this.database.withoutSync((client) => client.query(SAVE, values));
    for (const [id, saved] of statuses) if (this.of(id) === saved) this.unsaved.delete(id);
    for (const [key, saved] of periods)
      if (this.unsavedPeriods.get(key) === saved) this.unsavedPeriods.delete(key);
    await this.peers.publish(
      'statuses',
      rows.map(({ nodeId }) => nodeId),
    );
    if (!periods.length) return;
    const nodeIds = periods.map(([, { nodeId }]) => nodeId);
    this.bus.emit('history', nodeIds);
    await this.peers.publish('history', nodeIds);
  }
}
