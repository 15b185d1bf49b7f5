import { randomUUID } from 'node:crypto';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Database } from '../database/database.js';
import { type Fault, Problem } from '../reporting/problem.js';
import type { Stretch } from './activity/activity-reader.js';
import { Batcher } from './batcher.js';
import { ChangeBus } from './change-bus.js';
import { LastAlive } from './last-alive.js';
import type { NodeRecord } from './records.js';
import { Registry } from './registry.js';

const BATCH_MS = 100;
/** While the database is away, history past this is given up. Each node's latest status never is. */
const MAX_UNSAVED_STRETCHES = 200_000;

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
  /** Since a connection last held. */
  failedAttempts: number;
  nextAttemptAt: Date | null;
}

const NEVER_DIALLED: NodeStatus = {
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

const SAVE = `
  WITH history AS (
    INSERT INTO connections
    SELECT stretch.* FROM json_populate_recordset(NULL::connections, $2) AS stretch JOIN nodes ON nodes.id = stretch."nodeId"
    ON CONFLICT ("nodeId", "startedAt") DO UPDATE SET "endedAt" = excluded."endedAt", cause = excluded.cause
  )
  INSERT INTO node_statuses
  SELECT status.* FROM json_populate_recordset(NULL::node_statuses, $1) AS status JOIN nodes ON nodes.id = status."nodeId"
  ON CONFLICT ("nodeId") DO UPDATE
  SET ${['processId', ...Object.keys(NEVER_DIALLED)].map((column) => `"${column}" = excluded."${column}"`).join(', ')}`;

const END_WHAT_A_CRASH_LEFT = `
  WITH history AS (UPDATE connections SET "endedAt" = greatest("startedAt", $1), cause = $2 WHERE "endedAt" IS NULL)
  UPDATE node_statuses SET "isConnected" = false, "lastDisconnectedAt" = greatest("lastConnectedAt", $1), "lastError" = $2
  WHERE "isConnected"`;

/** What sessions have seen, and the history of their connections. Memory is current at once, and the database follows in batches. */
@Injectable()
export class StatusStore implements OnModuleInit, OnApplicationShutdown {
  private readonly processId = randomUUID();
  private readonly statuses = new Map<string, NodeStatus>();
  private readonly unsaved = new Set<string>();
  private readonly unsavedStretches = new Map<string, Stretch>();
  private readonly batcher = new Batcher('node statuses', BATCH_MS, () => this.save());

  constructor(
    private readonly database: Database,
    private readonly registry: Registry,
    private readonly lastAlive: LastAlive,
    private readonly bus: ChangeBus,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.database.pool.query(END_WHAT_A_CRASH_LEFT, [
      await this.lastAlive.takeOver(),
      new Problem('gateway_crashed').toFault(),
    ]);
    const { rows } = await this.database.pool.query<NodeStatus & { nodeId: string }>(
      'SELECT * FROM node_statuses',
    );
    for (const { nodeId, ...status } of rows) this.statuses.set(nodeId, { ...status, nextAttemptAt: null });

    this.bus.on('nodes', (ids) => {
      for (const id of ids) if (!this.registry.nodes.has(id)) this.statuses.delete(id);
    });
  }

  onApplicationShutdown(): Promise<void> {
    return this.batcher.flush();
  }

  of(nodeId: string): NodeStatus {
    return this.statuses.get(nodeId) ?? NEVER_DIALLED;
  }

  statusOf(node: NodeRecord): Status {
    if (!node.isEnabled) return 'disabled';
    return this.of(node.id).isConnected ? 'connected' : 'disconnected';
  }

  count(nodes: Iterable<NodeRecord>): Record<Status, number> {
    const counts = { connected: 0, disconnected: 0, disabled: 0 };
    for (const node of nodes) counts[this.statusOf(node)]++;
    return counts;
  }

  report(nodeId: string, seen: Partial<NodeStatus>): void {
    if (!this.registry.nodes.has(nodeId)) return;
    const before = this.of(nodeId);
    const status = {
      ...before,
      ...seen,
      firstConnectedAt: before.firstConnectedAt ?? seen.lastConnectedAt ?? null,
    };
    this.statuses.set(nodeId, status);
    this.unsaved.add(nodeId);
    this.batcher.schedule();

    const { isConnected, lastConnectedAt: startedAt } = status;
    if (isConnected === before.isConnected || !startedAt) return;
    if (isConnected && before.lastConnectedAt) this.bus.emit('reconnect');
    const end = isConnected
      ? { endedAt: null, cause: null }
      : { endedAt: status.lastDisconnectedAt, cause: status.lastError };
    if (this.unsavedStretches.size < MAX_UNSAVED_STRETCHES)
      this.unsavedStretches.set(`${nodeId} ${startedAt.getTime()}`, { nodeId, startedAt, ...end });
  }

  private async save(): Promise<void> {
    const ids = [...this.unsaved];
    const stretches = [...this.unsavedStretches];
    if (!ids.length) return;
    this.unsaved.clear();
    this.bus.emit('statuses', ids);
    try {
      const rows = ids.map((nodeId) => ({ ...this.of(nodeId), nodeId, processId: this.processId }));
      await this.database.pool.query(SAVE, [
        JSON.stringify(rows),
        JSON.stringify(stretches.map(([, stretch]) => stretch)),
      ]);
    } catch (error) {
      for (const id of ids) this.unsaved.add(id);
      throw error;
    }
    for (const [key, saved] of stretches)
      if (this.unsavedStretches.get(key) === saved) this.unsavedStretches.delete(key);
    if (stretches.length) this.bus.emit('history');
  }
}
