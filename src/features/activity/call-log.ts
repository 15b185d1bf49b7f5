import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { countBy } from 'es-toolkit/array';
import { sumBy } from 'es-toolkit/math';
import { type CallRecord, callRecordSchema, isFailure } from '../../engine/state/call-record.js';
import { EventBus } from '../../engine/state/event-bus.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { Peers } from '../../platform/cluster/peers.js';
import { Batcher } from '../../platform/database/batcher.js';
import { Database } from '../../platform/database/database.js';
import { isBadData } from '../../platform/database/outage.js';
import { codeOf } from '../../platform/errors/problem.js';
import { log } from '../../platform/logging/log.js';

const BATCH_MS = 200;
const BATCH_RECORDS = 2000;
/** Enough for the seconds in which the embedded database is busy pruning. */
const MAX_QUEUED = { records: 50_000, characters: 32 * 1024 * 1024 };

const COLUMNS = Object.keys(callRecordSchema.shape)
  .map((column) => `"${column}"`)
  .join(', ');

// One statement, so that the log and its roll-up agree even when a write fails and is tried again.
const INSERT = `
  WITH logged AS (
    INSERT INTO calls (${COLUMNS}) SELECT ${COLUMNS} FROM json_populate_recordset(NULL::calls, $1)
    RETURNING at, "nodeId", "ownerId", "serviceName", tool, outcome, "durationMs"
  ), by_node AS (
    INSERT INTO node_hours AS old (hour, "nodeId", "ownerId", calls, failures)
    SELECT date_trunc('hour', at, 'UTC'), "nodeId", "ownerId", count(*), count(*) FILTER (WHERE outcome NOT IN ('ok', 'held'))
    FROM logged GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
    ON CONFLICT (hour, "nodeId", "ownerId") DO UPDATE SET calls = old.calls + excluded.calls, failures = old.failures + excluded.failures
  )
  INSERT INTO call_hours AS old (hour, "ownerId", "serviceName", tool, calls, failures, "totalMs", "maxMs")
  SELECT date_trunc('hour', at, 'UTC'), "ownerId", coalesce("serviceName", ''), CASE WHEN "serviceName" IS NULL THEN '' ELSE tool END,
    count(*), count(*) FILTER (WHERE outcome NOT IN ('ok', 'held')), sum("durationMs"), max("durationMs")
  FROM logged GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4
  ON CONFLICT (hour, "ownerId", "serviceName", tool) DO UPDATE
  SET calls = old.calls + excluded.calls, failures = old.failures + excluded.failures,
    "totalMs" = old."totalMs" + excluded."totalMs", "maxMs" = greatest(old."maxMs", excluded."maxMs")`;

const HAS_SERVICES_WORDS = `cause IS NOT NULL AND NOT "isOurCause" AND outcome NOT IN ('ok', 'held')`;
const ERASE_BODIES = `
  UPDATE calls SET arguments = NULL, result = NULL, "sentArguments" = NULL, reply = NULL,
    cause = CASE WHEN ${HAS_SERVICES_WORDS} THEN NULL ELSE cause END
  WHERE coalesce(arguments, result, "sentArguments", reply) IS NOT NULL OR ${HAS_SERVICES_WORDS}`;

/** What `ERASE_BODIES` does to a stored record, for one that still waits. */
const withoutBodies = (record: CallRecord): CallRecord => ({
  ...record,
  arguments: null,
  result: null,
  sentArguments: null,
  reply: null,
  cause: isFailure(record.outcome) && !record.isOurCause ? null : record.cause,
});

/** Writes call records in batches, off the call path. When the database cannot keep up, records are dropped and counted. */
@Injectable()
export class CallLog implements OnApplicationShutdown {
  /** Since this process started. */
  dropped = 0;
  /** Each record as JSON, which is smaller than the record and ready to send. */
  private readonly queue: { json: string; ownerId: string }[] = [];
  private queuedCharacters = 0;
  private storesBodies = true;
  /** How often bodies have been turned off since they were last erased. */
  private erasuresDue = 0;
  private readonly batcher = new Batcher('the call log', BATCH_MS, () => this.save());

  constructor(
    private readonly database: Database,
    private readonly peers: Peers,
    private readonly bus: EventBus,
    preferences: PreferenceStore,
  ) {
    bus.on('preferences', () => this.setStoresBodies(preferences.current.storeBodies));
    bus.on('call', (record) => this.add(record));
    peers.subscribe('calls', (counts = []) => {
      for (const [count, ownerId = ''] of counts.map((each) => each.split(' ')))
        bus.emit('logged', Number(count), ownerId);
    });
  }

  onApplicationShutdown(): Promise<boolean> {
    return this.flush();
  }

  flush(): Promise<boolean> {
    return this.batcher.flush();
  }

  private add(record: CallRecord): void {
    if (this.queue.length >= MAX_QUEUED.records || this.queuedCharacters >= MAX_QUEUED.characters) {
      this.dropped++;
      return;
    }
    const json = JSON.stringify(record);
    this.queue.push({ json, ownerId: record.ownerId });
    this.queuedCharacters += json.length;
    this.batcher.schedule();
  }

  /**
   * Each replica erases after its own last write with bodies, so none arrives later. One that starts with bodies off
   * erases too, which finishes what a crash has interrupted.
   */
  private setStoresBodies(storesBodies: boolean): void {
    const isTurnedOff = this.storesBodies && !storesBodies;
    this.storesBodies = storesBodies;
    if (!isTurnedOff) return;
    for (const queued of this.queue)
      queued.json = JSON.stringify(withoutBodies(JSON.parse(queued.json) as CallRecord));
    this.queuedCharacters = sumBy(this.queue, ({ json }) => json.length);
    this.erasuresDue++;
    this.batcher.schedule(0);
  }

  private async save(): Promise<void> {
    const { erasuresDue } = this;
    if (erasuresDue) await this.database.pool.query(ERASE_BODIES);
    this.erasuresDue -= erasuresDue;
    for (let left = this.queue.length; left > 0; left -= BATCH_RECORDS) {
      await this.saveFirst(Math.min(left, BATCH_RECORDS));
    }
  }

  /** A batch that Postgres refuses is halved, until the record at fault is alone and can be dropped. */
  private async saveFirst(count: number): Promise<void> {
    const batch = this.queue.slice(0, count);
    try {
      await this.database.pool.query(INSERT, [`[${batch.map(({ json }) => json).join()}]`]);
    } catch (error) {
      if (!isBadData(error)) throw error;
      if (count > 1) {
        for (const half of [Math.floor(count / 2), Math.ceil(count / 2)]) await this.saveFirst(half);
        return;
      }
      // Its message may quote the record.
      log.error(`A call record cannot be stored, and is dropped (Postgres error ${codeOf(error)})`);
      this.dropped++;
      return this.remove(1);
    }
    this.remove(count);
    const counts = Object.entries(countBy(batch, ({ ownerId }) => ownerId));
    for (const [ownerId, own] of counts) this.bus.emit('logged', own, ownerId);
    await this.peers.publish(
      'calls',
      counts.map(([ownerId, own]) => `${own} ${ownerId}`),
    );
  }

  private remove(count: number): void {
    for (const { json } of this.queue.splice(0, count)) this.queuedCharacters -= json.length;
  }
}
