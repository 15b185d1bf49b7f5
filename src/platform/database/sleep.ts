import type pg from 'pg';
import { log } from '../logging/log.js';
import { collectGarbage } from '../memory.js';
import type { EmbeddedThread } from './embedded-thread.js';

type Chore = () => Promise<unknown>;

/** Closes a database that nobody uses, which gives its memory back. Its next connection opens it again. */
export class Sleep {
  /** These run just before the database closes. */
  readonly lastChores: Chore[] = [];
  private state: 'awake' | 'asleep' | 'waking' = 'awake';
  private readonly postponed = new Set<Chore>();
  private runningChores = 0;
  private timer?: NodeJS.Timeout;

  get isAwake(): boolean {
    return this.state === 'awake';
  }

  /** Until this is called, the database stays awake, as a server always does. */
  allow(pool: pg.Pool, idleMs: number, thread: EmbeddedThread): void {
    const isUnused = (): boolean => this.runningChores === 0 && pool.idleCount > 0;
    const fallAsleep = async (): Promise<void> => {
      if (isUnused()) await Promise.allSettled(this.lastChores.map((chore) => this.runChore(chore)));
      if (!isUnused() || !thread.hasRoomToClose) return void this.timer?.refresh();
      // The connection is taken, so that no query is on its way when the database closes.
      const client = await pool.connect();
      this.state = 'asleep';
      log.debug('The database sleeps');
      const closing = thread.close();
      client.release(true);
      await closing;
      if (this.state === 'asleep') await collectGarbage();
    };
    this.timer = setTimeout(() => void fallAsleep().catch(() => {}), idleMs).unref();
    pool.on('release', () => this.state === 'asleep' || this.runningChores || this.timer?.refresh());
  }

  /** Call this for each new connection. */
  async wake(opened: Promise<unknown>): Promise<void> {
    if (this.state !== 'asleep') return;
    this.state = 'waking';
    log.debug('The database wakes');
    await opened.catch(() => {});
    this.state = 'awake';
    this.timer?.refresh();
    const chores = [...this.postponed];
    this.postponed.clear();
    await Promise.allSettled(chores.map((chore) => this.runChore(chore)));
  }

  /** Runs work that must neither wake the database nor keep it awake. Work that finds it asleep runs once, when it wakes. */
  async runChore(chore: Chore): Promise<void> {
    if (!this.isAwake) return void this.postponed.add(chore);
    this.runningChores++;
    await chore().finally(() => this.runningChores--);
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
