import { Injectable } from '@nestjs/common';
import { EventBus } from '../../engine/state/event-bus.js';
import { StatusStore } from '../../engine/state/status-store.js';
import { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/database/sql.js';
import type { Fault } from '../../platform/errors/problem.js';
import type { Subject } from './alert-plan.js';

/** A node or a service that is meant to work, as the database has it. */
export interface Candidate extends Pick<Subject, 'kind' | 'id' | 'name' | 'isDown'> {
  connectedAt: Date | null;
  fault: Fault | null;
}

@Injectable()
export class AlertsRepository {
  private cached?: { key: string; candidates: Candidate[] };
  private changes = 0;

  constructor(
    private readonly database: Database,
    private readonly statuses: StatusStore,
    bus: EventBus,
  ) {
    for (const event of ['nodes', 'services', 'statuses', 'preferences'] as const)
      bus.on(event, () => this.changes++);
  }

  /**
   * Those that are down, were reported as down, or connected after `since`: services first, then oldest first.
   * It asks again only after a change, so that an idle database stays idle.
   */
  async candidates(alertedIds: string[], since: Date): Promise<Candidate[]> {
    await this.statuses.flush();
    const key = [this.changes, ...alertedIds].join();
    if (this.cached?.key === key) return this.cached.candidates;
    const candidates = await this.database.rows<Candidate>(sql`
      SELECT * FROM (
        SELECT 'service' AS kind, id, name, position, coalesce(health->>'state' = 'down', false) AS "isDown",
          NULL AS "connectedAt", health->'cause' AS fault
        FROM services WHERE "isEnabled" AND "missingSince" IS NULL AND (source = 'system' OR name NOT IN (
          SELECT name FROM services WHERE source = 'system' AND "isEnabled" AND "missingSince" IS NULL))
        UNION ALL
        SELECT 'node', id, name, position, "isConnected" IS NOT TRUE, "lastConnectedAt", "lastError"
        FROM nodes LEFT JOIN node_statuses ON "nodeId" = id WHERE "isEnabled"
      ) AS subjects
      WHERE "isDown" OR id = ANY(${alertedIds}) OR "connectedAt" > ${since} ORDER BY kind DESC, position`);
    this.cached = { key, candidates };
    return candidates;
  }
}
