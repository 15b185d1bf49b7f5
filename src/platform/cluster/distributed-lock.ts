import { Injectable } from '@nestjs/common';
import { ownConnection } from '../database/server.js';
import { Settings } from '../settings/settings.js';

/** A lock by name, which holds in this process and across replicas. */
@Injectable()
export class DistributedLock {
  private readonly last = new Map<string, Promise<unknown>>();

  constructor(private readonly settings: Settings) {}

  /** After `maxMs` other replicas stop waiting, since the holder may be frozen. */
  run<T>(name: string, work: () => Promise<T>, maxMs = 30_000): Promise<T> {
    const run = (): Promise<T> => this.acrossReplicas(name, work, maxMs);
    const mine = (this.last.get(name) ?? Promise.resolve()).then(run, run);
    this.last.set(name, mine);
    return mine.finally(() => this.last.get(name) === mine && this.last.delete(name));
  }

  private async acrossReplicas<T>(name: string, work: () => Promise<T>, maxMs: number): Promise<T> {
    if (!this.settings.databaseUrl) return work();
    // Not from the pool, where those who wait could leave no connection for the work.
    const connection = ownConnection(this.settings.databaseUrl, 2 * maxMs);
    try {
      await connection.query(
        `SELECT set_config('idle_session_timeout', $2, false), pg_advisory_lock(hashtext($1))`,
        [name, maxMs],
      );
      return await work();
    } finally {
      await connection.end();
    }
  }
}
