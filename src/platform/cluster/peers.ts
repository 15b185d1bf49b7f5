import { hash, randomUUID } from 'node:crypto';
import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { chunk } from 'es-toolkit/array';
import pLimit from 'p-limit';
import type pg from 'pg';
import { parseJson } from '../../contracts/json.js';
import { Database } from '../database/database.js';
import { USUAL_SCHEMA } from '../database/schema.js';
import { ownConnection } from '../database/server.js';
import { Settings } from '../settings/settings.js';

/** Gateways in other schemas of the database have other channels. With no payload, every replica reads everything again. */
export const channelOf = ({ schema }: Database): string =>
  schema === USUAL_SCHEMA ? 'switchboard' : `switchboard_${hash('sha1', schema)}`;

/** A payload holds 8,000 bytes, with its sender and its topic. */
const PAYLOAD_BYTES = 7800;
const TIMEOUT_MS = 5000;
const CHECK_MS = 2000;
const PROBE_MS = 60_000;

export type Topic =
  | 'changes'
  | 'config-variables'
  | 'statuses'
  | 'history'
  | 'calls'
  | 'grants'
  | 'restarts'
  | 'shards'
  | 'running-calls'
  | 'turns'
  | 'stop-turns'
  | 'bridges'
  | 'peer-calls'
  | 'probe';
/** With no ids, anything may have changed. */
type Subscriber = (ids?: string[]) => unknown;

/**
 * Tells the other replicas on a Postgres server which rows have changed, by LISTEN/NOTIFY.
 * A replica reads everything again only when it may have missed something, which can happen on the embedded database too.
 */
@Injectable()
export class Peers implements OnApplicationBootstrap, OnApplicationShutdown {
  private readonly sender = randomUUID();
  private readonly channel: string;
  private readonly subscribers: [Topic, Subscriber][] = [];
  private readonly serially = pLimit(1);
  private readonly connection?: pg.Pool;
  private pending = new Map<Topic, string[]>();
  private hasMissed = false;
  /** Set when the others may have missed a change of ours. */
  private othersMayBeStale = false;
  private heardAt = performance.now();
  private next?: Promise<void>;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly database: Database,
    { databaseUrl }: Settings,
  ) {
    this.channel = channelOf(database);
    database.onUncertainCommit = () => this.assumeAllStale();
    if (!databaseUrl) return;
    this.hasMissed = true;
    this.connection = ownConnection(databaseUrl, TIMEOUT_MS).on('connect', (client) => {
      this.hasMissed = true;
      client.on('notification', ({ payload }) => this.receive(payload));
    });
  }

  async onApplicationBootstrap(): Promise<void> {
    await this.catchUp();
    this.timer = setInterval(() => this.catchUpInBackground(), CHECK_MS).unref();
  }

  async onApplicationShutdown(): Promise<void> {
    clearInterval(this.timer);
    await this.serially(() => this.connection?.end());
  }

  /** Subscribers run one at a time, in the order in which they were added. */
  subscribe(topic: Topic, subscriber: Subscriber): void {
    this.subscribers.push([topic, subscriber]);
  }

  /** It never rejects, since the others are told to read everything once the database is back. @returns whether it was sent */
  async publish(topic: Topic, ids: string[] = []): Promise<boolean> {
    if (!this.connection) return false;
    const longest = ids.reduce((most, id) => Math.max(most, Buffer.byteLength(JSON.stringify(id)) + 1), 1);
    const batches = ids.length ? chunk(ids, Math.ceil(PAYLOAD_BYTES / longest) - 1 || 1) : [[]];
    const payloads = batches.map((batch) => JSON.stringify([this.sender, topic, batch]));
    return this.database.pool
      .query(`SELECT pg_notify('${this.channel}', unnest($1::text[]))`, [payloads])
      .then(
        () => true,
        () => {
          this.othersMayBeStale = true;
          return false;
        },
      );
  }

  /** Resolves when memory holds all that was published before this call. It rejects while the database is away. */
  async catchUp(): Promise<void> {
    if (!this.connection && !this.hasMissed) return;
    this.next ??= this.serially(async () => {
      this.next = undefined;
      // Postgres delivers a session's pending notifications before it ends its answer to any statement.
      await this.connection?.query(`LISTEN ${this.channel}`);
      if (this.othersMayBeStale) await this.askAllToReconcile();
      if (this.connection && performance.now() - this.heardAt > PROBE_MS) await this.probe();
      await this.deliver();
    });
    await this.next;
  }

  reconcileSoon(): void {
    this.hasMissed = true;
    this.catchUpInBackground();
  }

  /** Makes every replica read everything again, for a write that may not have been announced. */
  assumeAllStale(): void {
    this.hasMissed = this.othersMayBeStale = true;
  }

  private async askAllToReconcile(): Promise<void> {
    this.othersMayBeStale = false;
    await this.connection?.query(`NOTIFY ${this.channel}`).catch(() => (this.othersMayBeStale = true));
  }

  /** Through some poolers LISTEN succeeds, and nothing arrives. */
  private async probe(): Promise<void> {
    const sentAt = performance.now();
    await this.publish('probe');
    await this.connection?.query(`LISTEN ${this.channel}`);
    this.hasMissed ||= this.heardAt < sentAt;
    this.heardAt = performance.now();
  }

  private catchUpInBackground(): void {
    this.catchUp().catch(() => {});
  }

  private receive(payload = ''): void {
    this.heardAt = performance.now();
    const message = parseJson(payload);
    if (!Array.isArray(message)) return this.reconcileSoon();
    const [sender, topic, ids] = message as [string, Topic, string[]];
    if (sender === this.sender) return;
    const pending = this.pending.get(topic) ?? [];
    pending.push(...ids);
    this.pending.set(topic, pending);
    this.catchUpInBackground();
  }

  private async deliver(): Promise<void> {
    const { pending, hasMissed } = this;
    this.pending = new Map();
    this.hasMissed = false;
    try {
      for (const [topic, subscriber] of this.subscribers) {
        if (pending.has(topic)) await subscriber(pending.get(topic));
        if (hasMissed) await subscriber();
      }
    } catch (error) {
      this.hasMissed = true;
      throw error;
    }
  }
}
