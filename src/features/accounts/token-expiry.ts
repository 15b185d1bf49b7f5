import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { clamp } from 'es-toolkit/math';
import { Announcer } from '../../platform/cluster/announcer.js';
import { Batcher } from '../../platform/database/batcher.js';
import { Database } from '../../platform/database/database.js';
import type { TokenKind } from '../../platform/database/generated/client.js';
import { DAY_MS, HOUR_MS } from '../../platform/time.js';

export const LIFETIME_MS = { setup: 7 * DAY_MS, invitation: 7 * DAY_MS, login: 30 * DAY_MS, key: undefined };

/** The wall clock can jump at any time, so it is read again this often. */
const TICK_MS = 5000;

/**
 * Stores the end of each token when it comes, so that a clock that goes back revives none. A key stays listed, so that
 * its owner can see why a program has stopped.
 */
@Injectable()
export class TokenExpiry implements OnModuleInit, OnModuleDestroy {
  private nextExpiry = Infinity;
  /** The latest time that has been seen, until what had expired by then is stored. */
  private seenAt = 0;
  private readonly ending = new Batcher('the end of logins and keys', 0, () => this.endExpired());
  private readonly shortening = new Batcher('the end of logins', 0, () => this.shorten());
  private timer?: NodeJS.Timeout;
  private hourly?: NodeJS.Timeout;
  private isStopped = false;

  constructor(
    private readonly database: Database,
    announcer: Announcer,
  ) {
    announcer.on((changes) => (!changes || changes.tokens) && this.ending.schedule());
  }

  async onModuleInit(): Promise<void> {
    // This waits an hour, since a board starts with a clock that is behind until the network corrects it.
    this.hourly = setInterval(() => this.shortening.scheduleChore(this.database.sleep), HOUR_MS).unref();
    await this.ending.flush();
  }

  async onModuleDestroy(): Promise<void> {
    await this.catchUp();
    this.isStopped = true;
    clearInterval(this.hourly);
    clearTimeout(this.timer);
  }

  /** Call this before telling anyone that a token has expired. */
  async storeEnds(): Promise<void> {
    this.seenAt = Math.max(this.seenAt, Date.now());
    await this.ending.flush();
  }

  /** Call this before listing tokens. It costs nothing unless one has expired. */
  async catchUp(): Promise<void> {
    if (Date.now() >= this.nextExpiry) await this.storeEnds();
  }

  private async endExpired(): Promise<void> {
    if (this.isStopped) return;
    const { seenAt } = this;
    const now = Math.max(seenAt, Date.now());
    await this.readNextExpiry();
    if (this.nextExpiry <= now) {
      await this.database.change(async ({ token }) => {
        const where = { expiresAt: { lte: new Date(now) }, hasExpired: false };
        await token.deleteMany({ where: { ...where, kind: { not: 'key' } } });
        await token.updateMany({ where, data: { hasExpired: true } });
      });
      await this.readNextExpiry();
    }
    if (this.seenAt === seenAt) this.seenAt = 0;
    this.waitForNext();
  }

  private async readNextExpiry(): Promise<void> {
    const { rows } = await this.database.pool.query<{ next: Date | null }>(
      'SELECT min("expiresAt") AS next FROM tokens WHERE NOT "hasExpired"',
    );
    this.nextExpiry = rows[0]?.next?.getTime() ?? Infinity;
  }

  private waitForNext(): void {
    clearTimeout(this.timer);
    if (this.nextExpiry === Infinity) return;
    const wake = (): void => (Date.now() >= this.nextExpiry ? void this.storeEnds() : this.waitForNext());
    this.timer = setTimeout(wake, clamp(this.nextExpiry - Date.now(), 1, TICK_MS)).unref();
  }

  /** What was issued while the clock was ahead would outlive its lifetime by as much. */
  private shorten(): Promise<void> {
    return this.database.change(async ({ token }) => {
      for (const [kind, lifetimeMs] of Object.entries(LIFETIME_MS) as [TokenKind, number?][]) {
        if (!lifetimeMs) continue;
        const expiresAt = new Date(Date.now() + lifetimeMs);
        await token.updateMany({ where: { kind, expiresAt: { gt: expiresAt } }, data: { expiresAt } });
      }
    });
  }
}
