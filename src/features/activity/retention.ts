import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { groupBy } from 'es-toolkit/array';
import { sumBy } from 'es-toolkit/math';
import { mapValues } from 'es-toolkit/object';
import { EventBus } from '../../engine/state/event-bus.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { Batcher } from '../../platform/database/batcher.js';
import { Database } from '../../platform/database/database.js';
import { Prisma } from '../../platform/database/generated/client.js';
import { Scan } from '../../platform/database/scan.js';
import { type Sql, sql } from '../../platform/database/sql.js';
import { limits } from '../../platform/settings/limits.js';
import { largestShare } from '../../platform/shares.js';
import { DAY_MS, HOUR_MS, systemClock } from '../../platform/time.js';
import { AbandonedCalls } from './abandoned-calls.js';
import { CautiousClock } from './cautious-clock.js';

const MAX_CONNECTIONS = 1_000_000;
const ALL = sql`true`;
const FIRST = { offset: 0, limit: 1 };

const IS_REFUSAL = sql`action = 'login.refuse'`;
/** An approval that expired, or was decided by its link. */
const IS_USERLESS_APPROVAL = sql`(action LIKE 'approval.%' AND "userId" IS NULL)`;
const IS_ANONYMOUS = sql`(${IS_REFUSAL} OR ${IS_USERLESS_APPROVAL})`;
const IS_ADMINS = sql`(coalesce("userId", '') = '' OR "userId" IN (SELECT id FROM users WHERE role = 'admin'))`;

const IS_IN_OUTBOX = sql`EXISTS (
  SELECT FROM deliveries WHERE "messageId" = messages.id AND status = 'waiting' AND "channelId" IS NOT NULL)`;

/** Rows that share a cap. */
interface Capped {
  table: string;
  /** The newest row has the highest. */
  key?: string;
  where?: Sql;
  /** Whose share a row counts for. */
  owner: Sql;
  /** Whether an index finds one owner's rows, in the order of the key. */
  isIndexed?: boolean;
}

const CALLS: Capped = { table: 'calls', owner: sql`"ownerId"`, isIndexed: true };
const CONNECTIONS: Capped = {
  table: 'connections',
  key: 'endedAt',
  owner: sql`(SELECT "ownerId" FROM nodes WHERE id = "nodeId")`,
};
/** What no user does and what non-admins do are each counted apart, or they could push the admins' entries out. */
const AUDIT_PARTS: Capped[] = [
  { where: sql`NOT ${IS_ANONYMOUS} AND ${IS_ADMINS}`, owner: sql`''` },
  { where: sql`NOT ${IS_ANONYMOUS} AND NOT ${IS_ADMINS}`, owner: sql`"userId"` },
  ...[IS_REFUSAL, IS_USERLESS_APPROVAL].map((where) => ({
    where,
    owner: sql`(SELECT coalesce(min(s."ownerId"), '') FROM audit_subjects s WHERE "entryId" = audit_entries.id)`,
  })),
].map((part) => ({ ...part, table: 'audit_entries' }));

/** Keeps the tables of what has happened from growing: each hour, and whenever the log has grown by a twentieth of its limit. */
@Injectable()
export class Retention implements OnModuleInit, OnApplicationShutdown {
  private readonly calls = new Batcher('the pruned call log', 0, () => this.pruneCalls());
  private readonly rest = new Batcher('the pruned history', 0, () => this.pruneRest());
  private clock = new CautiousClock(systemClock, Date.now());
  private timer?: NodeJS.Timeout;
  private loggedSince = 0;

  constructor(
    private readonly database: Database,
    private readonly abandoned: AbandonedCalls,
    private readonly preferences: PreferenceStore,
    private readonly bus: EventBus,
  ) {}

  async onModuleInit(): Promise<void> {
    // The entries of the last day prove nothing, since they may have been dated by the same wrong clock.
    const lastOld = sql`WHERE at <= ${new Date(Date.now() - DAY_MS)} ORDER BY id DESC LIMIT 1`;
    const [last] = await this.database.rows<{ at: Date | null }>(sql`
      SELECT greatest((SELECT at FROM calls ${lastOld}), (SELECT at FROM audit_entries ${lastOld})) AS at`);
    if (last?.at) this.clock = new CautiousClock(systemClock, last.at.getTime() + DAY_MS);
    const pruneAll = (): void => [this.calls, this.rest].forEach((job) => job.schedule());
    this.timer = setInterval(() => {
      // The clock is read each hour all the same, or a jump since the last prune would seem to have lasted.
      this.clock.read(Date.now());
      // A database that sleeps is woken by the daily backup at the latest.
      for (const job of [this.calls, this.rest]) job.scheduleChore(this.database.sleep, 0);
    }, HOUR_MS).unref();
    this.bus.on('preferences', pruneAll).on('logged', (count) => {
      if ((this.loggedSince += count) >= this.preferences.current.retentionCalls / 20) this.calls.schedule();
    });
    pruneAll();
  }

  onApplicationShutdown(): void {
    clearInterval(this.timer);
  }

  private pruneCalls(): Promise<void> {
    this.loggedSince = 0;
    return this.keepShares(CALLS, this.preferences.current.retentionCalls);
  }

  private async pruneRest(): Promise<void> {
    const { pool } = this.database;
    const { retentionDays, auditDays, auditEntries } = this.preferences.current;
    const now = this.clock.read(Date.now());
    const ago = (days: number): Date => new Date(now.getTime() - days * DAY_MS);
    const deleteBefore = (table: string, key: string, time: Date): Promise<void> =>
      new Scan(pool, { table, key, scope: sql`${Prisma.raw(`"${key}"`)} < ${time}` }).delete();

    await this.deleteOld('calls', ago(retentionDays));
    await this.abandoned.endOrphans();
    await this.deleteOld('audit_entries', ago(auditDays));
    for (const part of AUDIT_PARTS) await this.keepShares(part, auditEntries);
    await pool.query('DELETE FROM login_attempts WHERE expire < $1', [now.getTime()]);
    // Soon after a start, it is more likely the clock that is behind than an approval that lies in the future.
    await pool.query(
      `DELETE FROM approvals WHERE "createdAt" < $1 OR ($2 AND "createdAt" > now() + interval '1 day'
         AND ("hasExpired" OR NOT "isApproved" OR outcome IS NOT NULL))`,
      [ago(1), systemClock.now() > DAY_MS],
    );
    await new Scan(pool, { table: 'counted_calls' }).delete(
      sql`at < ${ago(2)} OR (at > ${new Date(Date.now())} AND "foundAt" < ${ago(2)})`,
    );
    await deleteBefore('call_hours', 'hour', ago(400));
    await deleteBefore('node_hours', 'hour', ago(31));
    await deleteBefore('connections', 'endedAt', ago(31));
    await this.keepShares(CONNECTIONS, MAX_CONNECTIONS);
    await this.pruneMessages(ago(retentionDays));
  }

  /** A message stays while it is in the outbox. One that waits for its speaker goes only when there are too many. */
  private async pruneMessages(before: Date): Promise<void> {
    const { pool } = this.database;
    await new Scan(pool, { table: 'messages' }).delete(sql`
      at < ${before} AND line IS DISTINCT FROM 'waiting' AND NOT ${IS_IN_OUTBOX}`);
    const full = await this.database.rows<{ ownerId: string; nodeId: string | null }>(
      sql`SELECT "ownerId", "nodeId" FROM messages GROUP BY 1, 2 HAVING count(*) > ${limits.keptMessages}`,
    );
    for (const { ownerId, nodeId } of full) {
      const scope = sql`"ownerId" = ${ownerId} AND "nodeId" IS NOT DISTINCT FROM ${nodeId}`;
      await new Scan(pool, { table: 'messages', scope }).delete(sql`NOT ${IS_IN_OUTBOX} AND id <= (
        SELECT id FROM messages WHERE ${scope} ORDER BY id DESC OFFSET ${limits.keptMessages} LIMIT 1)`);
    }
  }

  /** A row that is dated in the future goes when a row that was written after it does. */
  private async deleteOld(table: string, before: Date): Promise<void> {
    const { pool } = this.database;
    const [newestOld] = (await new Scan(pool, { table }).page(sql`at < ${before}`, FIRST)).keys;
    if (newestOld)
      await new Scan(pool, { table, scope: sql`id <= ${newestOld}` }).delete(
        sql`at < ${before} OR at > ${new Date(Date.now() + DAY_MS)}`,
      );
  }

  /** Over the cap, the owners who hold the most lose their oldest rows. */
  private async keepShares(
    { table, key = 'id', where = ALL, owner, isIndexed }: Capped,
    cap: number,
  ): Promise<void> {
    const column = Prisma.raw(`"${key}"`);
    const scan = (scope: Sql): Scan => new Scan(this.database.pool, { table, key, scope });
    const all = scan(sql`${column} IS NOT NULL`);
    if ((await all.page(where, { offset: 0, limit: 0 })).total <= cap) return;

    const slices = await all.each<{ owner: string; count: number }>(
      (isInSlice) =>
        sql`SELECT ${owner} AS owner, count(*)::int FROM ${Prisma.raw(table)} WHERE ${isInSlice} AND ${where} GROUP BY 1`,
    );
    const holdings = mapValues(
      groupBy(slices, (slice) => slice.owner),
      (own) => sumBy(own, ({ count }) => count),
    );
    const share = Math.max(largestShare(Object.values(holdings), cap), 1);
    for (const [id, held] of Object.entries(holdings)) {
      if (held <= share) continue;
      const isOwn = sql`${where} AND ${owner} = ${id}`;
      const own = isIndexed ? scan(isOwn) : all;
      const [newestExcess] = (await own.page(isOwn, { offset: share, limit: 1 })).keys;
      if (newestExcess)
        await scan(sql`${isIndexed ? isOwn : ALL} AND ${column} <= ${newestExcess}`).delete(isOwn);
    }
  }
}
