import { Injectable } from '@nestjs/common';
import { EventBus } from '../../engine/state/event-bus.js';
import { isInUse, type Owner } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { OWNER } from '../../engine/state/rows.js';
import { StatusStore } from '../../engine/state/status-store.js';
import { Database } from '../../platform/database/database.js';
import { isOutage, isOutOfSpace } from '../../platform/database/outage.js';
import { sql } from '../../platform/database/sql.js';
import type { Fault } from '../../platform/errors/problem.js';
import type { Subject } from './alert-plan.js';

/** The state of a node or a service that is meant to work. */
export interface Observation extends Pick<Subject, 'kind' | 'id' | 'name' | 'isDown'> {
  owner: Owner;
  connectedAt: Date | null;
  fault: Fault | null;
}

@Injectable()
export class AlertsRepository {
  private cached?: { key: string; observations: Observation[] };
  private changes = 0;

  constructor(
    private readonly database: Database,
    private readonly registry: Registry,
    private readonly statuses: StatusStore,
    bus: EventBus,
  ) {
    for (const event of ['nodes', 'services', 'statuses', 'preferences'] as const)
      bus.on(event, () => this.changes++);
  }

  /**
   * Those that are down, were reported as down, or connected after `since`: services first, then oldest first.
   * A full disk or a lost database must not also silence the alerts, so then the engine's memory answers.
   */
  observe(alertedIds: string[], since: Date): Promise<Observation[]> {
    return this.query(alertedIds, since).catch((error) => {
      if (!isOutage(error) && !isOutOfSpace(error)) throw error;
      return this.fromMemory();
    });
  }

  /** It asks again only after a change, so that an idle database stays idle. */
  private async query(alertedIds: string[], since: Date): Promise<Observation[]> {
    // A database that can be read but not written holds old statuses.
    if (!(await this.statuses.flush())) return this.fromMemory();
    const key = [this.changes, ...alertedIds].join();
    if (this.cached?.key === key) return this.cached.observations;
    const observations = await this.database.rows<Observation>(sql`
      SELECT *, ${OWNER} FROM (
        SELECT 'service' AS kind, id, "ownerId", name, position, coalesce(health->>'state' = 'down', false) AS "isDown",
          NULL AS "connectedAt", health->'cause' AS fault
        FROM services WHERE "isEnabled" AND "missingSince" IS NULL AND (source = 'system'
          OR "ownerId" IN (SELECT id FROM users WHERE role <> 'admin') OR name NOT IN (
          SELECT name FROM services WHERE source = 'system' AND "isEnabled" AND "missingSince" IS NULL))
        UNION ALL
        SELECT 'node', id, "ownerId", name, position, "isConnected" IS NOT TRUE, "lastConnectedAt", "lastError"
        FROM nodes LEFT JOIN node_statuses ON "nodeId" = id WHERE "isEnabled"
      ) AS subjects
      WHERE "isDown" OR id = ANY(${alertedIds}) OR "connectedAt" > ${since} ORDER BY kind = 'node', position`);
    this.cached = { key, observations };
    return observations;
  }

  private fromMemory(): Observation[] {
    const services = [...this.registry.services.values()]
      .filter(isInUse)
      .map(({ id, name, owner, health }): Observation => {
        return {
          kind: 'service',
          id,
          name,
          owner,
          isDown: health.state === 'down',
          connectedAt: null,
          fault: health.cause,
        };
      });
    const nodes = [...this.registry.nodes.values()]
      .filter((node) => node.isEnabled)
      .map(({ id, name, owner }): Observation => {
        const { isConnected, lastConnectedAt, lastError } = this.statuses.of(id);
        return {
          kind: 'node',
          id,
          name,
          owner,
          isDown: !isConnected,
          connectedAt: lastConnectedAt,
          fault: lastError,
        };
      });
    return [...services, ...nodes];
  }
}
