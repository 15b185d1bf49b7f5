import { existsSync } from 'node:fs';
import { access, constants, readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, Problem, StartupError } from '../errors/problem.js';
import { log } from '../logging/log.js';
import { type Queryable, upgrade, writeConfiguration } from './configuration.js';
import { isDiskFull } from './embedded-thread.js';
import { createEmbedded, databaseFolder, openEmbedded, type Postgres } from './embedded.js';
import { unwritableHome } from './home-lock.js';
import { assertKnownMigration } from './migrate.js';
import { isOutOfMemory } from './outage.js';
import { isBehind, readSnapshot, type Snapshot, snapshotPath, UnreadableSnapshot } from './snapshot.js';
import { TABLES } from './tables.js';

/**
 * Opens the embedded database, and gives the snapshot that it may have to catch up with. One that cannot be read is set
 * aside if the database is sound. Otherwise it is all that is left, and the start is refused.
 */
export async function openWithSnapshot(home: string): Promise<{ postgres: Postgres; snapshot?: Snapshot }> {
  try {
    const snapshot = await readSnapshot(home);
    return { postgres: await openOrReplace(home, snapshot), snapshot };
  } catch (error) {
    if (!(error instanceof UnreadableSnapshot)) throw error;
    if (!existsSync(databaseFolder(home)))
      throw new StartupError(
        `${error.message}, and there is no database: repair it, or move it away and restore a backup.`,
      );
    const postgres = await openOrReplace(home, undefined);
    log.error(
      `${error.message}. It is set aside as ${await setAside(snapshotPath(home))}, and the database is used as it is`,
    );
    return { postgres };
  }
}

/** Opens the embedded database, and creates it if there is none. A damaged one is set aside for a new one, if there is a snapshot to fill that. */
async function openOrReplace(home: string, snapshot: Snapshot | undefined): Promise<Postgres> {
  const folder = databaseFolder(home);
  if (!existsSync(folder)) await createEmbedded(home);
  try {
    return await openChecked(home);
  } catch (error) {
    if (isDiskFull(home)) throw new Problem('disk_full');
    if (isOutOfMemory(error))
      throw new StartupError(
        'There is too little memory to open the embedded database: free about 300 MB, or set DATABASE_URL to use a Postgres server.',
      );
    await assertWritable(home, folder);
    const damage = `The embedded database does not open (${messageOf(error).split('\n')[0]?.slice(0, 200)})`;
    if (!snapshot)
      throw new StartupError(
        `${damage}, and has no snapshot that can be read: move ${folder} away, and restore a backup.`,
      );
    assertKnownMigration(snapshot.migration, 'The database');
    const aside = await setAside(folder);
    log.error(`${damage}. It is set aside as ${aside}, with its call log, history and conversations`);
    await createEmbedded(home);
    return openEmbedded(home);
  }
}

/** @returns whether the database needed it */
export async function catchUpWith(client: Queryable, snapshot: Snapshot): Promise<boolean> {
  if (!(await isBehind(client, snapshot))) return false;
  assertKnownMigration(snapshot.migration, 'The snapshot');
  await writeConfiguration(client, upgrade(snapshot));
  // A table that keeps its rows also keeps any stale entries in its indexes.
  for (const { name, updatesInPlace } of TABLES)
    if (updatesInPlace) await client.query(`REINDEX TABLE ${name}`);
  await client.query(
    `INSERT INTO properties VALUES ('snapshot', $1) ON CONFLICT (key) DO UPDATE SET value = excluded.value`,
    [snapshot.revision],
  );
  return true;
}

/** @returns its new path */
async function setAside(path: string): Promise<string> {
  const aside = `${path}-damaged-${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}`;
  await rename(path, aside);
  return aside;
}

async function openChecked(home: string): Promise<Postgres> {
  const postgres = await openEmbedded(home);
  try {
    await checkTables(postgres.pool);
    return postgres;
  } catch (error) {
    await postgres.close();
    throw error;
  }
}

/** After a power cut a table's file may be empty or short, which shows only against its index. */
async function checkTables(database: Queryable): Promise<void> {
  const { rows: tables } = await database.query<{ name: string }>(
    `SELECT quote_ident(tablename) AS name FROM pg_tables WHERE schemaname = 'public'`,
  );
  const count = async (name: string, what: string, avoided: string): Promise<unknown> => {
    await database.query(`SET enable_bitmapscan = off; SET enable_${avoided} = off`);
    const { rows } = await database.query<{ count: string }>(`SELECT count(${what}) FROM ${name} AS whole`);
    await database.query(`RESET enable_bitmapscan; RESET enable_${avoided}`);
    return rows[0]?.count;
  };
  for (const { name } of tables) {
    // Reading whole rows also reaches the files that hold long values. The call log is too large for that.
    const inTable = await count(name, name === 'calls' ? '*' : 'whole::text', 'indexonlyscan');
    if (inTable !== (await count(name, '*', 'seqscan'))) throw new Error(`${name} disagrees with its index`);
  }
}

async function assertWritable(home: string, folder: string): Promise<void> {
  try {
    for (const name of ['.', ...(await readdir(folder, { recursive: true }))])
      await access(join(folder, name), constants.R_OK | constants.W_OK);
  } catch (error) {
    throw unwritableHome(home, error);
  }
}
