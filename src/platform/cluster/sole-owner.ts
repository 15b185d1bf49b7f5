import { statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Settings } from '../settings/settings.js';
import { Ownership, type ShardHandler } from './ownership.js';
import { SHARDS } from './shards.js';

/** Each beat costs the card a commit of its file system's journal. */
const BEAT_MS = 60_000;

/** The embedded database has one process, which owns every node. */
export class SoleOwner extends Ownership {
  readonly replicaId = null;
  readonly otherIds = [];
  readonly isAlone = true;
  readonly mayDial = true;
  readonly mayHaveLostShards = false;
  private handler?: ShardHandler;

  constructor(private readonly settings: Settings) {
    super();
  }

  keeps(): boolean {
    return this.handler !== undefined;
  }

  async start(handler: ShardHandler): Promise<void> {
    // A file's time stamp tells when a crashed process last ran, and lets an idle database stay unwritten.
    const file = join(this.settings.home, 'alive');
    const lastAliveAt = statSync(file, { throwIfNoEntry: false })?.mtime ?? new Date(0);
    setInterval(() => void writeFile(file, '').catch(() => {}), BEAT_MS).unref();
    this.handler = handler;
    await handler.acquire(new Map(SHARDS.map((shard) => [shard, lastAliveAt])));
  }

  async stop(): Promise<void> {
    await Promise.all(SHARDS.map(async (shard) => this.handler?.release(shard, false)));
  }
}
