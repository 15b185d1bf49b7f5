import { once } from 'node:events';
import { existsSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import pTimeout from 'p-timeout';
import { messageOf, Problem } from '../errors/problem.js';
import { log } from '../logging/log.js';

/** Two segments of the write-ahead log. With less, a checkpoint or a recovery may bring Postgres down. */
const NEEDED_BYTES = 32 * 1024 * 1024;
const OPEN_TIMEOUT_MS = 180_000;
const RETRY_MS = 2000;

export function isDiskFull(folder: string): boolean {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize < NEEDED_BYTES;
}

/** The thread that runs PGlite. After a close or a failure it starts again when it is next needed, so sockets outlive a full disk. */
export class EmbeddedThread {
  private current?: Promise<Worker>;
  /** Resolves with whether the last thread closed its database in order, so that the next needs no recovery. */
  private ended = Promise.resolve(false);

  constructor(private readonly folder: string) {}

  /** Rejects with PGlite's own error. */
  async start(): Promise<void> {
    await (this.current = this.open());
  }

  get worker(): Promise<Worker> {
    return (this.current ??= this.reopen());
  }

  /** On a full disk, a database that is open can still be read, while closing it may fail for good. */
  get hasRoomToClose(): boolean {
    return !isDiskFull(this.folder);
  }

  /** For a Postgres that has given up, and would answer nothing more. */
  abort(): void {
    void this.current?.then(
      (worker) => worker.terminate(),
      () => {},
    );
  }

  async close(): Promise<void> {
    const { current } = this;
    this.current = undefined;
    (await current?.catch(() => {}))?.postMessage('close');
    await this.ended;
  }

  private async open(): Promise<Worker> {
    // PGlite would take such a folder for a new one, and write over it.
    if (!existsSync(join(this.folder, 'PG_VERSION'))) throw new Error('files are missing');
    const worker = new Worker(new URL('./embedded-worker.js', import.meta.url), { workerData: this.folder });
    await pTimeout(once(worker, 'message'), { milliseconds: OPEN_TIMEOUT_MS }).catch(async (error) => {
      await worker.terminate();
      throw error;
    });
    const opening = this.current;
    this.ended = new Promise((resolve) =>
      worker.once('exit', (code) => {
        if (this.current === opening) this.current = undefined;
        resolve(code === 0);
      }),
    );
    return worker.on('error', (error) => log.error(`The embedded database stopped: ${messageOf(error)}`));
  }

  private async reopen(): Promise<Worker> {
    try {
      if ((await this.ended) || !isDiskFull(this.folder)) return await this.open();
    } catch (error) {
      log.error(`The embedded database does not open, and a restart will recover it: ${messageOf(error)}`);
    }
    setTimeout(() => (this.current = undefined), RETRY_MS).unref();
    throw new Problem(isDiskFull(this.folder) ? 'disk_full' : 'database_away');
  }
}
