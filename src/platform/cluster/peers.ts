import { randomUUID } from 'node:crypto';
import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { chunk } from 'es-toolkit/array';
import pLimit from 'p-limit';
import type pg from 'pg';
import { parseJson } from '../../contracts/json.js';
import { Database } from '../database/database.js';
import { ownConnection } from '../database/server.js';
import { Settings } from '../settings/settings.js';

/** A notification with no payload makes every replica read everything again. */
export const CHANNEL = 'switchboard';
/** A payload holds 8,000 bytes, with its sender and its topic. */
const PAYLOAD_BYTES = 7800;
const TIMEOUT_MS = 5000;
const CHECK_MS = 2000;
const RECONCILE_MS = 60_000;

export type Topic =
  | 'variables'
  | 'services'
  | 'profiles'
  | 'nodes'
  | 'statuses'
  | 'history'
  | 'calls'
  | 'preferences'
  | 'access'
  | 'grants'
  | 'shards'
  | 'running-calls'
  | 'turns'
  | 'stop-turns'
  | 'outdated';
/** With no ids, anything may have changed. */
type Subscriber = (ids?: string[]) => unknown;

/** Tells the other replicas on a Postgres server which rows have changed, by LISTEN/NOTIFY. On the embedded database it does nothing. */
@Injectable()
export class Peers implements OnApplicationBootstrap, OnApplicationShutdown {
  private readonly sender = randomUUID();
  private readonly subscribers: [Topic, Subscriber][] = [];
  private readonly serially = pLimit(1);
  private readonly connection?: pg.Pool;
  private pending = new Map<Topic, string[]>();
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
      client.on('notification', ({ payload }) => this.receive(payload));
    });
  }

  async onApplicationBootstrap(): Promise<void> {
    await this.catchUp();
    if (this.connection) this.timer = setInterval(() => this.catchUpInBackground(), CHECK_MS).unref();
  }

  async onApplicationShutdown(): Promise<void> {
    clearInterval(this.timer);
    await this.serially(() => this.connection?.end());
  }

  /** Subscribers run one at a time, in the order in which they were added. */
  subscribe(topic: Topic, subscriber: Subscriber): void {
    this.subscribers.push([topic, subscriber]);
  }

  /** It never rejects, since the next reconcile makes up for a notification that is lost. */
  async publish(topic: Topic, ids: string[] = []): Promise<void> {
    if (!this.connection) return;
    const longest = ids.reduce((most, id) => Math.max(most, Buffer.byteLength(JSON.stringify(id)) + 1), 1);
    const batches = ids.length ? chunk(ids, Math.ceil(PAYLOAD_BYTES / longest) - 1 || 1) : [[]];
    const payloads = batches.map((batch) => JSON.stringify([this.sender, topic, batch]));
    await this.database.pool
      .query(`SELECT pg_notify('${CHANNEL}', unnest($1::text[]))`, [payloads])
      .catch(() => {});
  }

  /** Resolves when memory holds all that was published before this call. It rejects while the database is away. */
  async catchUp(): Promise<void> {
    if (!this.connection) return;
    this.next ??= this.serially(async () => {
      this.next = undefined;
      // Postgres delivers a session's pending notifications before it ends its answer to any statement.
      await this.connection?.query(`LISTEN ${CHANNEL}`);
      await this.deliver();
    });
    await this.next;
  }

  reconcileSoon(): void {
    this.reconcileAt = 0;
    this.catchUpInBackground();
  }

  private catchUpInBackground(): void {
    this.catchUp().catch(() => {});
  }

  private receive(payload = ''): void {
    const message = parseJson(payload);
    if (!Array.isArray(message)) return this.reconcileSoon();
    const [sender, topic, ids] = message as [string, Topic, string[]];
    if (sender === this.sender) return;
    this.pending.set(topic, (this.pending.get(topic) ?? []).concat(ids));
    this.catchUpInBackground();
  }

  private async deliver(): Promise<void> {
    const { pending } = this;
    const isAll = performance.now() >= this.reconcileAt;
    this.pending = new Map();
    if (isAll) this.reconcileAt = performance.now() + RECONCILE_MS;
    try {
      for (const [topic, subscriber] of this.subscribers) {
        if (pending.has(topic)) await subscriber(pending.get(topic));
        if (isAll) await subscriber();
      }
    } catch (error) {
      this.reconcileAt = 0;
      throw error;
    }
  }
}
