import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { EventBus } from '../../engine/state/event-bus.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { Batcher } from '../../platform/database/batcher.js';
import { Database } from '../../platform/database/database.js';
import { HOUR_MS } from '../../platform/time.js';

const MAX_CONNECTIONS = 1_000_000;

/** Keeps the tables of what has happened from growing: each hour, and whenever the log has grown by a twentieth of its limit. */
@Injectable()
export class Retention implements OnModuleInit, OnApplicationShutdown {
  private readonly calls = new Batcher('the pruned call log', 0, () => this.pruneCalls());
  private readonly rest = new Batcher('the pruned history', 0, () => this.pruneRest());
  private timer?: NodeJS.Timeout;
  private loggedSince = 0;

  constructor(
    private readonly database: Database,
    private readonly preferences: PreferenceStore,
    private readonly bus: EventBus,
  ) {}

  onModuleInit(): void {
    const pruneAll = (): void => [this.calls, this.rest].forEach((job) => job.schedule());
    this.timer = setInterval(pruneAll, HOUR_MS).unref();
    this.bus.on('preferences', pruneAll).on('logged', (count) => {
      if ((this.loggedSince += count) >= this.preferences.current.retentionCalls / 20) this.calls.schedule();
    });
    pruneAll();
  }

  onApplicationShutdown(): void {
    clearInterval(this.timer);
  }

  private async pruneCalls(): Promise<void> {
    this.loggedSince = 0;
    await this.database.pool.query('DELETE FROM calls WHERE id <= (SELECT max(id) FROM calls) - $1', [
      this.preferences.current.retentionCalls,
    ]);
  }

  private async pruneRest(): Promise<void> {
    const { pool } = this.database;
    await pool.query(`DELETE FROM calls WHERE at < now() - make_interval(days => $1)`, [
      this.preferences.current.retentionDays,
    ]);
    const { auditDays, auditEntries } = this.preferences.current;
    await pool.query(`DELETE FROM audit_entries WHERE at < now() - make_interval(days => $1)`, [auditDays]);
    // Refused logins and what non-admins do are each counted apart, or they could push the admins' entries out.
    await pool.query(
      `DELETE FROM audit_entries WHERE id IN (
         SELECT id FROM (
           SELECT e.id, row_number() OVER (PARTITION BY action = 'login.refuse', users.id IS NULL ORDER BY e.id DESC) AS place
           FROM audit_entries e LEFT JOIN users ON users.id = "userId" AND role <> 'admin') AS ranked
         WHERE place > $1)`,
      [auditEntries],
    );
    await pool.query('DELETE FROM login_attempts WHERE expire < $1', [Date.now()]);
    await pool.query(`DELETE FROM confirmations WHERE "askedAt" < now() - interval '1 hour'`);
    await pool.query(`DELETE FROM approvals WHERE "createdAt" < now() - interval '1 day'`);
    await pool.query(`DELETE FROM counted_calls WHERE at < now() - interval '2 days'`);
    await pool.query(`DELETE FROM call_hours WHERE hour < now() - interval '400 days'`);
    await pool.query(`DELETE FROM node_hours WHERE hour < now() - interval '31 days'`);
    await pool.query(
      `DELETE FROM connections WHERE "endedAt" < greatest(now() - interval '31 days',
         (SELECT "endedAt" FROM connections WHERE "endedAt" IS NOT NULL ORDER BY "endedAt" DESC OFFSET $1 LIMIT 1))`,
      [MAX_CONNECTIONS],
    );
  }
}
