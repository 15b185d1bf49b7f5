import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { countBy, uniqBy } from 'es-toolkit/array';
import { omitBy } from 'es-toolkit/object';
import { isNull } from 'es-toolkit/predicate';
import type pg from 'pg';
import { parseExactly } from '../../contracts/exact-json.js';
import { type CallRecord, isFailure } from '../../engine/state/call-record.js';
import { EventBus } from '../../engine/state/event-bus.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { Peers } from '../../platform/cluster/peers.js';
import { Batcher } from '../../platform/database/batcher.js';
import { Database, inTransaction } from '../../platform/database/database.js';
import { isBadData } from '../../platform/database/outage.js';
import { Scan } from '../../platform/database/scan.js';
import { sql } from '../../platform/database/sql.js';
import { codeOf } from '../../platform/errors/problem.js';
import { log } from '../../platform/logging/log.js';
import { CallQueue, type QueuedCall } from './call-queue.js';
import {
  ERASE_BODIES,
  ERASE_RUNNING_BODIES,
  INSERT,
  INSERT_NEW,
  LOCK_REQUESTS,
  NEW_IDS,
} from './call-statements.js';

const BATCH_MS = 200;
/** A batch is one statement, which a call with a rule may have to wait for. */
const BATCH = { records: 1000, characters: 512 * 1024 };
/** Enough for the seconds in which the database is busy or away. */
const MAX_QUEUED = { records: 50_000, characters: 32 * 1024 * 1024 };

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
  private readonly queue = new CallQueue(MAX_QUEUED);
  /** The records that have left the queue, and are not known to be stored. */
  private batch: QueuedCall[] = [];
  private readonly reservedIds = new WeakMap<object, string>();
  private readonly closed = new WeakSet<object>();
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
    bus.on('call', (record, call) => this.closed.has(call) || this.add(record, this.reservedIds.get(call)));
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

  add(record: CallRecord, id?: string): void {
    // Half of a record's fields are null, and Postgres takes a missing one for that.
    const json = JSON.stringify(omitBy(this.storesBodies ? record : withoutBodies(record), isNull));
    const { ownerId, requestId } = record;
    this.dropped += this.queue.add({ json, ownerId, requestId, id, isLong: Boolean(id) });
    this.batcher.schedule();
  }

  /** Logs a call that is still running, in place of whatever it ends with. */
  addLast(call: object, record: CallRecord): void {
    this.add(record, this.reservedIds.get(call));
    this.closed.add(call);
  }

  /** Gives running calls the ids that their records will have. */
  async reserveIds(calls: object[]): Promise<string[]> {
    const { rows } = await this.database.pool.query<{ ids: string[] }>(NEW_IDS, [calls.length]);
    return calls.map((call, index) => {
      const id = this.reservedIds.get(call) ?? rows[0]?.ids[index] ?? '';
      this.reservedIds.set(call, id);
      return id;
    });
  }

  /**
   * Each replica erases after its own last write with bodies, so none arrives later. One that starts with bodies off
   * erases too, which finishes what a crash has interrupted.
   */
  private setStoresBodies(storesBodies: boolean): void {
    const isTurnedOff = this.storesBodies && !storesBodies;
    this.storesBodies = storesBodies;
    if (!isTurnedOff) return;
    const waiting = this.queue.take(MAX_QUEUED);
    for (const queued of [...this.batch, ...waiting])
      queued.json = JSON.stringify(withoutBodies(parseExactly(queued.json) as CallRecord));
    for (const queued of waiting) this.queue.add(queued);
    this.erasuresDue++;
    this.batcher.schedule(0);
  }

  private async save(): Promise<void> {
    const { erasuresDue } = this;
    if (erasuresDue) await this.eraseBodies();
    this.erasuresDue -= erasuresDue;
    for (let left = this.batch.length + this.queue.length; left > 0;) {
      if (this.batch.length === 0) this.batch = this.queue.take(BATCH);
      if (this.batch.length === 0) return;
      left -= this.batch.length;
      await this.saveFirst(this.batch.length);
    }
  }

  private async eraseBodies(): Promise<void> {
    const { pool } = this.database;
    await new Scan(pool, { table: 'calls' }).each((isInSlice) => sql`${ERASE_BODIES} AND ${isInSlice}`);
    await pool.query(ERASE_RUNNING_BODIES);
  }

  /** A batch that Postgres refuses is halved, until the record at fault is alone and can be dropped. */
  private async saveFirst(count: number): Promise<void> {
    const batch = this.batch.slice(0, count);
    try {
      await this.insert(batch);
    } catch (error) {
      if (!isBadData(error)) throw error;
      if (count > 1) {
        for (const half of [Math.floor(count / 2), Math.ceil(count / 2)]) await this.saveFirst(half);
        return;
      }
      // Its message may quote the record.
      log.error(`A call record cannot be stored, and is dropped (Postgres error ${codeOf(error)})`);
      this.dropped++;
      return void this.batch.shift();
    }
    this.batch.splice(0, count);
    const counts = Object.entries(countBy(batch, ({ ownerId }) => ownerId));
    for (const [ownerId, own] of counts) this.bus.emit('logged', own, ownerId);
    await this.peers.publish(
      'calls',
      counts.map(([ownerId, own]) => `${own} ${ownerId}`),
    );
  }

  /** The records keep their ids, so that a second try cannot log them twice. */
  private insert(batch: QueuedCall[]): Promise<unknown> {
    const write = async (client: pg.PoolClient): Promise<unknown> => {
      const fresh = batch.filter(({ id }) => !id);
      const { rows } = await client.query<{ ids: string[] }>(NEW_IDS, [fresh.length]);
      for (const [index, queued] of fresh.entries()) queued.id = rows[0]?.ids[index];
      const distinct = uniqBy(batch, ({ id }) => id);
      const requestIds = distinct.flatMap(({ requestId }) => requestId ?? []);
      const values = [`[${distinct.map(({ json }) => json).join()}]`, distinct.map(({ id }) => id)];
      if (requestIds.length) await client.query(LOCK_REQUESTS);
      else if (fresh.length === batch.length) return client.query(INSERT_NEW, values);
      return client.query(INSERT, [...values, requestIds]);
    };
    // Without a sync, a crash could make a long call that has ended look interrupted.
    return batch.some(({ isLong }) => isLong)
      ? inTransaction(this.database.pool, write)
      : this.database.withoutSync(write);
  }
}
