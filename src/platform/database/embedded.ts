import { existsSync } from 'node:fs';
import { mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type pg from 'pg';
import { codeOf, messageOf, StartupError } from '../errors/problem.js';
import { syncFolder, syncTree } from '../files.js';
import { packagePath } from '../settings/product.js';
import { EmbeddedThread } from './embedded-thread.js';
import { unwritableHome } from './home-lock.js';
import { maintain } from './maintenance.js';
import { PriorityPool } from './priority-pool.js';
import { WorkerSocket } from './worker-socket.js';

export interface Postgres {
  pool: pg.Pool;
  close(): Promise<void>;
}

export const databaseFolder = (home: string): string => join(home, 'database');

/** Opens an existing PGlite as an ordinary pool of one connection, so that both kinds of database share one code path. */
export async function openEmbedded(home: string): Promise<Postgres> {
  const folder = databaseFolder(home);
  // PGlite would take such a folder for a new one, and write over it.
  if (!existsSync(join(folder, 'PG_VERSION'))) throw new Error('files are missing');
  const thread = new EmbeddedThread(folder);
  await thread.start();

  const pool = new PriorityPool({
    stream: () => new WorkerSocket(thread.worker),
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
  const stopMaintenance = maintain(pool, folder);
  return {
    pool,
    async close() {
      await stopMaintenance();
      await pool.end();
      await thread.close();
    },
  };
}

/**
 * Unpacks the empty database that the build has made. The folder gets its name only when it is complete, so a start
 * that is cut short leaves nothing half made.
 * @throws StartupError
 */
export async function createEmbedded(home: string): Promise<void> {
  const file = packagePath('prisma/empty-database.tgz');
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
