import { randomUUID } from 'node:crypto';
import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import pLimit from 'p-limit';
import type pg from 'pg';
import { parseJson } from '../../contracts/json.js';
import { Database } from '../database/database.js';
import { ownConnection } from '../database/server.js';
import { Settings } from '../settings/settings.js';

/** A notification with no payload makes every replica read everything again. */
export const CHANNEL = 'switchboard';
/** A payload holds 8,000 bytes. */
const IDS_PER_NOTIFICATION = 190;
const TIMEOUT_MS = 5000;
const CHECK_MS = 2000;
const RECONCILE_MS = 60_000;

type Topic =
  'services' | 'nodes' | 'statuses' | 'history' | 'calls' | 'preferences' | 'access' | 'grants' | 'shards';
/** With no ids, anything may have changed. */
type Reader = (ids?: string[]) => unknown;

/** News between the replicas on a Postgres server, as ids. On the embedded database it does nothing. */
@Injectable()
export class Peers implements OnApplicationBootstrap, OnApplicationShutdown {
  private readonly sender = randomUUID();
  private readonly readers: [Topic, Reader][] = [];
  private readonly inTurn = pLimit(1);
  private readonly connection?: pg.Pool;
  private news = new Map<Topic, string[]>();
  private reconcileAt = 0;
  private next?: Promise<void>;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly database: Database,
    { databaseUrl }: Settings,
  ) {
    if (!databaseUrl) return;
    this.connection = ownConnection(databaseUrl, TIMEOUT_MS).on('connect', (client) => {
      this.reconcileAt = 0;
      client.on('notification', ({ payload }) => this.hear(payload));
    });
  }

  async onApplicationBootstrap(): Promise<void> {
    await this.catchUp();
    if (this.connection) this.timer = setInterval(() => this.catchUpQuietly(), CHECK_MS).unref();
  }

  async onApplicationShutdown(): Promise<void> {
    clearInterval(this.timer);
    await this.inTurn(() => this.connection?.end());
  }

  /** Readers run one at a time, in the order in which they were added. */
  on(topic: Topic, reader: Reader): void {
    this.readers.push([topic, reader]);
  }

  /** It never rejects, since the next reconcile makes up for a notification that is lost. */
  async tell(topic: Topic, ids: string[] = []): Promise<void> {
    if (!this.connection) return;
    const payloads = Array.from({ length: Math.ceil(ids.length / IDS_PER_NOTIFICATION) || 1 }, (_, n) =>
      JSON.stringify([
        this.sender,
        topic,
        ids.slice(n * IDS_PER_NOTIFICATION, (n + 1) * IDS_PER_NOTIFICATION),
      ]),
    );
    await this.database.pool
      .query(`SELECT pg_notify('${CHANNEL}', unnest($1::text[]))`, [payloads])
      .catch(() => {});
  }

  /** Resolves when memory holds all that was told before this call. It rejects while the database is away. */
  async catchUp(): Promise<void> {
    if (!this.connection) return;
    this.next ??= this.inTurn(async () => {
      this.next = undefined;
      // Postgres delivers a session's pending notifications before it ends its answer to any statement.
      await this.connection?.query(`LISTEN ${CHANNEL}`);
      await this.read();
    });
    await this.next;
  }

  reconcileSoon(): void {
    this.reconcileAt = 0;
    this.catchUpQuietly();
  }

  private catchUpQuietly(): void {
    this.catchUp().catch(() => {});
  }

  private hear(payload = ''): void {
    const message = parseJson(payload);
    if (!Array.isArray(message)) return this.reconcileSoon();
    const [sender, topic, ids] = message as [string, Topic, string[]];
    if (sender === this.sender) return;
    this.news.set(topic, (this.news.get(topic) ?? []).concat(ids));
    this.catchUpQuietly();
  }

  private async read(): Promise<void> {
    const { news } = this;
    const isAll = performance.now() >= this.reconcileAt;
    this.news = new Map();
    if (isAll) this.reconcileAt = performance.now() + RECONCILE_MS;
    try {
      for (const [topic, reader] of this.readers) {
        if (news.has(topic)) await reader(news.get(topic));
        if (isAll) await reader();
      }
    } catch (error) {
      this.reconcileAt = 0;
      throw error;
    }
  }
}
