import { type BeforeApplicationShutdown, Injectable, type OnModuleInit } from '@nestjs/common';
import { chunk } from 'es-toolkit/array';
import { InFlight, type RunningCall } from '../../engine/calls/in-flight.js';
import { interruptedRecordOf } from '../../engine/calls/record.js';
import type { CallRecord } from '../../engine/state/call-record.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { Ownership } from '../../platform/cluster/ownership.js';
import { isKnownDead } from '../../platform/cluster/replica-id.js';
import { Batcher } from '../../platform/database/batcher.js';
import { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/database/sql.js';
import { log } from '../../platform/logging/log.js';
import { CallLog } from './call-log.js';

const LONG_MS = 3000;
/** Calls that become long this soon after others wait, so that a burst shares its syncs. */
const GATHER_MS = 100;
const BATCH_RECORDS = 200;
const BEAT_MS = 2000;
const MAX_MISSED_BEATS = 5;

/**
 * Stores each call that has run for a while, with a sync, so that the log has it even if its process does not outlive it.
 * Replicas count beats and do not compare times, so no clock can make a running call look interrupted.
 */
@Injectable()
export class LongCalls implements OnModuleInit, BeforeApplicationShutdown {
  private readonly stored = new WeakSet<RunningCall>();
  private readonly storing = new Batcher('the calls that are running', LONG_MS, () => this.store());
  private readonly beating = new Batcher('the state of running calls', BEAT_MS, () => this.beat());
  private isStopped = false;

  constructor(
    private readonly database: Database,
    private readonly inFlight: InFlight,
    private readonly callLog: CallLog,
    private readonly preferences: PreferenceStore,
    private readonly ownership: Ownership,
  ) {
    inFlight.on('busy', () => this.storing.schedule());
  }

  async onModuleInit(): Promise<void> {
    const rows = await this.database.rows<{ replicaId: string | null }>(
      sql`SELECT DISTINCT "replicaId" FROM running_calls`,
    );
    const deadIds = rows.flatMap(({ replicaId }) => (replicaId && isKnownDead(replicaId) ? replicaId : []));
    if (rows.length) await this.logInterrupted(deadIds);
    if (this.ownership.replicaId) this.beating.schedule();
  }

  /** A stop has waited for these calls as long as it can. */
  beforeApplicationShutdown(): void {
    this.isStopped = true;
    for (const running of this.inFlight.calls) this.callLog.addLast(running.call, this.recordOf(running));
  }

  private recordOf(running: RunningCall): CallRecord {
    const { t } = this.preferences.ofNode(running.call.node);
    return interruptedRecordOf(running, this.preferences.current.storeBodies, t);
  }

  private async store(): Promise<void> {
    if (this.isStopped) return;
    const unstored = (): RunningCall[] => [...this.inFlight.calls].filter((each) => !this.stored.has(each));
    const long = unstored().filter(({ startedAt }) => performance.now() - startedAt >= LONG_MS);
    for (const batch of chunk(long, BATCH_RECORDS)) {
      const ids = await this.callLog.reserveIds(batch.map(({ call }) => call));
      // One that has ended meanwhile is on its way to the log, under another id.
      const rows = batch.flatMap((running, index) =>
        this.inFlight.calls.has(running) ? { id: ids[index], record: this.recordOf(running) } : [],
      );
      await this.database.pool.query(
        `INSERT INTO running_calls (id, "replicaId", record)
         SELECT id, $2, record FROM json_populate_recordset(NULL::running_calls, $1) ON CONFLICT DO NOTHING`,
        [JSON.stringify(rows), this.ownership.replicaId],
      );
      for (const running of batch) this.stored.add(running);
      log.debug(`Stored the calls that are still running: ${rows.length}`);
    }
    if (this.inFlight.calls.size === 0) return;
    // No event tells of a call that begins while others run, so this looks again within `LONG_MS`.
    const oldestAt = unstored()[0]?.startedAt ?? performance.now();
    this.storing.schedule(Math.max(oldestAt + LONG_MS - performance.now(), GATHER_MS));
  }

  /** It writes nothing while no call is long. */
  private async beat(): Promise<void> {
    if (this.isStopped) return;
    const { replicaId, isLeader } = this.ownership;
    const rows = await this.database.rows<{ missedBeats: number }>(sql`
      UPDATE running_calls SET "missedBeats" = CASE WHEN "replicaId" = ${replicaId} THEN 0 ELSE "missedBeats" + 1 END
      WHERE CASE WHEN "replicaId" = ${replicaId} THEN "missedBeats" > 0 ELSE ${isLeader} END RETURNING "missedBeats"`);
    if (rows.some(({ missedBeats }) => missedBeats > MAX_MISSED_BEATS)) await this.logInterrupted([]);
    this.beating.schedule();
  }

  /** A row without a replica is from an earlier process on the embedded database. */
  private async logInterrupted(deadIds: string[]): Promise<void> {
    const rows = await this.database.rows<{ id: string; record: CallRecord }>(sql`
      SELECT id, record FROM running_calls
      WHERE "replicaId" IS NULL OR "replicaId" = ANY(${deadIds}) OR "missedBeats" > ${MAX_MISSED_BEATS} ORDER BY id`);
    for (const { id, record } of rows) this.callLog.add(record, id);
    await this.callLog.flush();
  }
}
