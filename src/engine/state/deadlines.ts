import { Batcher } from '../../platform/database/batcher.js';
import { type Sql, sql } from '../../platform/database/sql.js';

/** The wall clock can jump at any time, so it is asked again this often while anything is open. */
const POLL_MS = 5000;
const SOON_MS = 100;
const TOLERANCE_MS = 1000;

/** A row that ends by itself. */
export interface OpenRow {
  /** It changes when the row's time begins anew. */
  key: string;
  /** By the database's clock. */
  ageMs: number;
  lifetimeMs: number;
}

export const ageMsOf = (time: Sql): Sql => sql`(extract(epoch FROM now() - (${time})) * 1000)::float`;

/**
 * Stores the end of short-lived rows, so that a clock that goes back neither revives nor prolongs them. A row ends when
 * its time is up on the database's clock or on the monotonic one. While no row is open, nothing runs.
 */
export class Deadlines<Row extends OpenRow> {
  /** By key, on the monotonic clock. It is unset until the first check. */
  private known?: Map<string, number>;
  private readonly batcher: Batcher;
  private timer?: NodeJS.Timeout;
  private isStopped = false;

  constructor(
    subject: string,
    private readonly readOpen: () => Promise<Row[]>,
    private readonly end: (rows: Row[]) => Promise<unknown>,
  ) {
    this.batcher = new Batcher(subject, SOON_MS, () => this.endDue());
  }

  async check(): Promise<void> {
    await this.batcher.flush();
  }

  /** Call this when a row has been added or renewed. */
  checkSoon(): void {
    this.batcher.schedule();
  }

  stop(): void {
    this.isStopped = true;
  }

  private async endDue(): Promise<void> {
    if (this.isStopped) return;
    const rows = await this.readOpen();
    const now = performance.now();
    const before = this.known;
    this.known = new Map();
    const due: Row[] = [];
    let next = now + POLL_MS;
    for (const row of rows) {
      // A row that lies in the future at a start may be of any age, since the clock has gone back.
      const isAgeUnknown = !before && row.ageMs < -TOLERANCE_MS;
      const latest = before?.get(row.key) ?? (isAgeUnknown ? now : now + row.lifetimeMs);
      const deadline = Math.min(latest, now + row.lifetimeMs - row.ageMs);
      this.known.set(row.key, deadline);
      if (deadline <= now) due.push(row);
      else next = Math.min(next, deadline);
    }
    if (due.length) await this.end(due);
    clearTimeout(this.timer);
    if (due.length < rows.length) this.timer = setTimeout(() => void this.check(), next - now).unref();
  }
}
