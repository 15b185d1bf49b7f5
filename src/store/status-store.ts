import { randomUUID } from 'node:crypto';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Database } from '../database/database.js';
import { type Fault, Problem } from '../reporting/problem.js';
import { Batcher } from './batcher.js';
import { ChangeBus } from './change-bus.js';
import { Registry } from './registry.js';

const BATCH_MS = 100;

export interface NodeStatus {
  isConnected: boolean;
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
  lastConnectedAt: null,
  lastDisconnectedAt: null,
  lastListedAt: null,
  lastCalledAt: null,
  closesAfterList: 0,
  lastError: null,
  failedAttempts: 0,
  nextAttemptAt: null,
};

const UPSERT = `
  INSERT INTO node_statuses
  SELECT status.* FROM json_populate_recordset(NULL::node_statuses, $1) AS status JOIN nodes ON nodes.id = status."nodeId"
  ON CONFLICT ("nodeId") DO UPDATE
  SET ${['processId', ...Object.keys(NEVER_DIALLED)].map((column) => `"${column}" = excluded."${column}"`).join(', ')}`;

/** What sessions have seen. Memory is current at once, and the database follows in batches. */
@Injectable()
export class StatusStore implements OnModuleInit, OnApplicationShutdown {
  private readonly processId = randomUUID();
  private readonly statuses = new Map<string, NodeStatus>();
  private readonly unsaved = new Set<string>();
  private readonly batcher = new Batcher('node statuses', BATCH_MS, () => this.save());

  constructor(
    private readonly database: Database,
    private readonly registry: Registry,
    private readonly bus: ChangeBus,
  ) {}

  async onModuleInit(): Promise<void> {
    // A row that still says "connected" was left by a process that died.
    await this.database.nodeStatus.updateMany({
      where: { isConnected: true },
      data: {
        isConnected: false,
        lastDisconnectedAt: new Date(),
        lastError: new Problem('gateway_crashed').toFault(),
      },
    });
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

  report(nodeId: string, seen: Partial<NodeStatus>): void {
    if (!this.registry.nodes.has(nodeId)) return;
    this.statuses.set(nodeId, { ...this.of(nodeId), ...seen });
    this.unsaved.add(nodeId);
    this.batcher.schedule();
  }

  private async save(): Promise<void> {
    const ids = [...this.unsaved];
    if (!ids.length) return;
    this.unsaved.clear();
    this.bus.emit('statuses', ids);
    try {
      const rows = ids.map((nodeId) => ({ ...this.of(nodeId), nodeId, processId: this.processId }));
      await this.database.pool.query(UPSERT, [JSON.stringify(rows)]);
    } catch (error) {
      for (const id of ids) this.unsaved.add(id);
      throw error;
    }
  }
}
