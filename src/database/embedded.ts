import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Duplex } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { MessageChannel, Worker } from 'node:worker_threads';
import pg from 'pg';
import { logError } from '../reporting/log.js';

const MAINTENANCE_MS = 60_000;

export interface Postgres {
  pool: pg.Pool;
  close(): Promise<void>;
}

/** Opens PGlite as an ordinary pool of one connection, so that both kinds of database share one code path. */
export async function openEmbedded(home: string): Promise<Postgres> {
  const folder = join(home, 'database');
  if (!existsSync(folder)) await create(home, folder);
  const worker = new Worker(new URL('./embedded-worker.js', import.meta.url), { workerData: folder });
  await once(worker, 'message');
  worker.on('error', (error) => {
    logError('The embedded database', error);
    process.exit(1);
  });

  const pool = new pg.Pool({
    stream: () => new WorkerSocket(worker),
    max: 1,
    idleTimeoutMillis: 0,
    ssl: false,
    user: 'postgres',
    database: 'postgres',
  });
  const maintenance = maintain(pool);
  return {
    pool,
    async close() {
      clearInterval(maintenance);
      await pool.end();
      worker.postMessage('close');
      await once(worker, 'exit');
    },
  };
}

/** The folder gets its name only when it is complete, so a start that is cut short leaves nothing half made. */
async function create(home: string, folder: string): Promise<void> {
  for (const name of await readdir(home)) {
    if (name.startsWith('creating-')) await rm(join(home, name), { recursive: true, force: true });
  }
  const draft = await mkdtemp(join(home, 'creating-'));
  await promisify(execFile)(process.execPath, [
    '--liftoff-only',
    fileURLToPath(new URL('./embedded-init.js', import.meta.url)),
    draft,
  ]);
  await rename(draft, folder);
}

/** PGlite neither vacuums nor checkpoints by itself. An unused database is left alone. */
function maintain(pool: pg.Pool): NodeJS.Timeout {
  let wasUsed = false;
  pool.on('acquire', () => (wasUsed = true));
  const run = async (): Promise<void> => {
    await pool.query('VACUUM (ANALYZE)');
    await pool.query('CHECKPOINT');
    wasUsed = false;
  };
  return setInterval(() => {
    if (wasUsed) run().catch((error) => logError('Database maintenance', error));
  }, MAINTENANCE_MS).unref();
}

/** As much of `net.Socket` as `pg` uses, over a message port. */
class WorkerSocket extends Duplex {
  private readonly channel = new MessageChannel();

  constructor(private readonly worker: Worker) {
    super();
    this.channel.port1
      .on('message', (bytes: Uint8Array) =>
        this.push(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)),
      )
      .on('close', () => this.destroy());
  }

  connect(): void {
    this.worker.postMessage(this.channel.port2, [this.channel.port2]);
    process.nextTick(() => this.emit('connect'));
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}
  override _read(): void {}

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    this.channel.port1.postMessage(new Uint8Array(Buffer.concat(chunks.map(({ chunk }) => chunk))));
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.channel.port1.close();
    done(error);
  }
}
