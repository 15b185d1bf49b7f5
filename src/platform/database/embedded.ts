import { statSync } from 'node:fs';
import { mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type pg from 'pg';
import { codeOf, messageOf, StartupError } from '../errors/problem.js';
import { syncFolder, syncTree } from '../files.js';
import { log } from '../logging/log.js';
import { packagePath } from '../settings/product.js';
import type { Settings } from '../settings/settings.js';
import { EmbeddedThread } from './embedded-thread.js';
import { unwritableHome } from './home-lock.js';
import { maintain } from './maintenance.js';
import { PriorityPool } from './priority-pool.js';
import { Sleep } from './sleep.js';
import { WorkerSocket } from './worker-socket.js';

/** These are the same in every database, and Postgres does not start if one is empty. */
const CONSTANT_FILES = ['PG_VERSION', 'base/5/PG_VERSION', 'pg_hba.conf'];
const EMPTY_DATABASE = 'prisma/empty-database.tgz';

export interface Postgres {
  pool: pg.Pool;
  schema?: string;
  sleep?: Sleep;
  close(): Promise<void>;
}

export const databaseFolder = (home: string): string => join(home, 'database');

/** Opens an existing PGlite as an ordinary pool of one connection, so that both kinds of database share one code path. */
export async function openEmbedded({ home, idleMs }: Pick<Settings, 'home' | 'idleMs'>): Promise<Postgres> {
  const folder = databaseFolder(home);
  const thread = new EmbeddedThread(folder);
  await thread.start();

  const sleep = new Sleep();
  const pool = new PriorityPool({
    stream() {
      void sleep.wake(thread.worker);
      return new WorkerSocket(thread.worker);
    },
    max: 1,
    idleTimeoutMillis: 0,
    ssl: false,
    user: 'postgres',
    database: 'postgres',
  })
    .on('error', () => {})
    .on('connect', (client) =>
      (client as unknown as pg.Client).connection.on('errorMessage', ({ severity }: pg.DatabaseError) => {
        if (severity !== 'ERROR') thread.abort();
      }),
    );
  const stopMaintenance = maintain(pool, folder, sleep);
  sleep.allow(pool, idleMs, thread);
  return {
    pool,
    sleep,
    async close() {
      sleep.stop();
      await stopMaintenance();
      await pool.end();
      await thread.close();
    },
  };
}

export async function rebuildConstantFiles(home: string): Promise<void> {
  const cwd = databaseFolder(home);
  const emptied = CONSTANT_FILES.filter(
    (name) => statSync(join(cwd, name), { throwIfNoEntry: false })?.size === 0,
  );
  if (emptied.length === 0) return;
  for (const name of emptied) log.warn(`The database's file ${name} is damaged, and is rebuilt`);
  const { extract } = await import('tar');
  await extract({ file: packagePath(EMPTY_DATABASE), cwd, preserveOwner: false }, emptied);
}

/**
 * Unpacks the empty database that the build has made. The folder gets its name only when it is complete, so a start
 * that is cut short leaves nothing half made.
 * @throws StartupError
 */
export async function createEmbedded(home: string): Promise<void> {
  const file = packagePath(EMPTY_DATABASE);
  const { extract } = await import('tar');
  try {
    for (const name of await readdir(home)) {
      if (name.startsWith('creating-')) await rm(join(home, name), { recursive: true, force: true });
    }
    const draft = await mkdtemp(join(home, 'creating-'));
    // Read at once, all 25 MB of it would stand in memory.
    extract({ file, cwd: draft, sync: true, maxReadSize: 16 * 1024, strict: true, preserveOwner: false });
    await syncTree(draft);
    await rename(draft, databaseFolder(home));
    await syncFolder(home);
  } catch (error) {
    if (/^(EACCES|EPERM|EROFS|ENOSPC|EDQUOT)$/.test(codeOf(error))) throw unwritableHome(home, error);
    throw new StartupError(
      `The empty database cannot be unpacked from ${file} (${messageOf(error)}): reinstall Switchboard, or in a clone run "npm run build".`,
    );
  }
}
