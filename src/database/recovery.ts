import { rename } from 'node:fs/promises';
import { log } from '../reporting/log.js';
import { messageOf, Problem, StartupError } from '../reporting/problem.js';
import { type Queryable, writeConfiguration } from './configuration.js';
import { isDiskFull } from './embedded-thread.js';
import { databaseFolder, openEmbedded, type Postgres } from './embedded.js';
import { assertKnownMigration } from './migrate.js';
import { isBehind, type Snapshot } from './snapshot.js';

/** Opens the embedded database. A damaged one is set aside for a new one, if there is a snapshot to fill that. */
export async function openOrReplace(home: string, snapshot: Snapshot | undefined): Promise<Postgres> {
  try {
    return await openChecked(home);
  } catch (error) {
    if (error instanceof StartupError) throw error;
    if (isDiskFull(home)) throw new Problem('disk_full');
    const folder = databaseFolder(home);
    const damage = `The embedded database does not open (${messageOf(error).split('\n')[0]?.slice(0, 200)})`;
    if (!snapshot)
      throw new StartupError(`${damage}, and has no snapshot: move ${folder} away, and restore a backup.`);
    assertKnownMigration(snapshot.migration, 'The database');
    const aside = `${folder}-damaged-${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}`;
    await rename(folder, aside);
    log.error(`${damage}. It is set aside as ${aside}, with its call log, history and conversations`);
    return openEmbedded(home);
  }
}

/** @returns whether the database needed it */
export async function catchUpWith(client: Queryable, snapshot: Snapshot): Promise<boolean> {
  if (!(await isBehind(client, snapshot))) return false;
  assertKnownMigration(snapshot.migration, 'The snapshot');
  await writeConfiguration(client, snapshot);
  await client.query(
    `INSERT INTO properties VALUES ('snapshot', $1) ON CONFLICT (key) DO UPDATE SET value = excluded.value`,
    [snapshot.revision],
  );
  return true;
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
  const counts = async (avoided: string): Promise<string> => {
    await database.query(`SET enable_bitmapscan = off; SET enable_${avoided} = off`);
    const { rows } = await database.query(
      `SELECT ARRAY[0 ${tables.map(({ name }) => `, (SELECT count(*) FROM ${name})`).join('')}]`,
    );
    await database.query(`RESET enable_bitmapscan; RESET enable_${avoided}`);
    return JSON.stringify(rows);
  };
  if ((await counts('seqscan')) !== (await counts('indexonlyscan')))
    throw new Error('a table and its index disagree');
}
