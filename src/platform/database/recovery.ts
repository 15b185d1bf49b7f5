// Opens the embedded database in whatever state a crash or a failing card has left it.
import { existsSync } from 'node:fs';
import { access, constants, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { REPAIR_REPORT } from '../../contracts/restore-report.js';
import { messageOf, Problem, StartupError } from '../errors/problem.js';
import { syncTree } from '../files.js';
import { log } from '../logging/log.js';
import type { Sealer } from '../secrets/sealer.js';
import type { Settings } from '../settings/settings.js';
import {
  addAutomaticBackup,
  BACKUP_NUMBER,
  listAutomaticBackups,
  openFirstReadable,
} from './automatic-backups.js';
import {
  type Copy,
  propertyIn,
  type Queryable,
  readConfiguration,
  rowsOf,
  storeProperty,
  upgrade,
} from './configuration.js';
import { isDiskFull } from './embedded-thread.js';
import {
  createEmbedded,
  databaseFolder,
  openEmbedded,
  type Postgres,
  rebuildConstantFiles,
} from './embedded.js';
import { unwritableHome } from './home-lock.js';
import { isOutOfMemory } from './outage.js';
import { checkAndRepair, type Repairs } from './repair.js';
import { keepReport, lossInEnglish, reportOn, restoreConfiguration } from './restore.js';
import { findSealer, KEY_CHECK } from './secret-key.js';
import { isBehindSnapshot, readSnapshot, removeSnapshot, snapshotPath } from './snapshot.js';

export interface Recovery {
  postgres: Postgres;
  /** What the database has to be restored from, once it is migrated. */
  copy?: Copy;
  hasLostHistory?: boolean;
}

/** The folders of a home that hold a database or a copy of one. */
export const dataFoldersIn = (home: string): string[] =>
  ['database', 'backups', 'snapshots'].filter((name) => existsSync(join(home, name)));

/** A database that cannot be repaired is set aside for a new one, if there is a copy to fill that. Otherwise it stays. */
export async function openOrReplace(settings: Settings): Promise<Recovery> {
  const { home } = settings;
  const folder = databaseFolder(home);
  const found = existsSync(folder) ? await openRepaired(settings) : undefined;
  if (found && 'postgres' in found) {
    const { postgres, repairs } = found;
    const copy = await copyAheadOf(postgres.pool, repairs, settings).catch(async (error: unknown) => {
      await postgres.close();
      throw error;
    });
    return { postgres, copy, hasLostHistory: repairs.hasLostHistory };
  }

  const copy = await newestCopy(settings);
  const state = `The embedded database is ${found ? `damaged (${found.damage})` : 'missing'}`;
  const hasSnapshot = existsSync(snapshotPath(home));
  if (!copy && (found || hasSnapshot || (await listAutomaticBackups(home)).length)) {
    throw new StartupError(
      `${state}, and ${hasSnapshot ? 'its snapshot cannot' : 'no automatic backup can'} be read: move "${dataFoldersIn(home).join('" and "')}" out of ${home}, and restore a backup.`,
    );
  }
  const aside = found && (await setAside(folder));
  const postgres = await openNew(settings).catch(async (error: unknown) => {
    // A new one fails too, so the fault is not the old one's.
    await rm(folder, { recursive: true, force: true });
    if (aside) await rename(aside, folder);
    throw error;
  });
  if (aside) log.error(`${state}, and is set aside as ${aside}`);
  return { postgres, copy };
}

/** @throws StartupError */
async function openNew(settings: Settings): Promise<Postgres> {
  const { home } = settings;
  await createEmbedded(home);
  return openEmbedded(settings).catch(async (error: unknown) => {
    await assertMachineIsFit(home, error);
    throw new StartupError(
      `Not even a new embedded database opens (${reasonOf(error)}): reinstall Switchboard.`,
    );
  });
}

/** Restores what the database has lost. Call it in the transaction that has migrated it. */
export async function catchUp(
  client: Queryable,
  { copy, hasLostHistory }: Recovery,
  home: string,
): Promise<void> {
  if (hasLostHistory) await keepReport(client, REPAIR_REPORT);
  if (!copy) return;
  const present = await readConfiguration(client);
  const report = reportOn(present, copy, propertyIn(present, KEY_CHECK) ? 'behind' : 'lost');
  await restoreConfiguration(client, upgrade(copy.configuration), report);
  await storeProperty(client, BACKUP_NUMBER, (await listAutomaticBackups(home))[0]?.number ?? 0);
  log.error(lossInEnglish(report));
}

/** Puts an automatic backup in the place of the snapshot that 0.2 or 0.1 has left. */
export async function retireSnapshot(home: string, database: Queryable, sealer: Sealer): Promise<void> {
  const path = snapshotPath(home);
  if (!existsSync(path)) return;
  try {
    await addAutomaticBackup(home, { database, sealer }, await readConfiguration(database));
    if (await readSnapshot(home)) return await removeSnapshot(home);
    log.error(
      `The snapshot ${path} cannot be read. It is set aside as ${await setAside(path)}, and the database is used as it is`,
    );
  } catch (error) {
    throw error instanceof StartupError ? error : unwritableHome(home, error);
  }
}

/** A snapshot shows that an older version ran last, and so comes before any automatic backup. */
export const newestCopy = async (settings: Settings): Promise<Copy | undefined> =>
  existsSync(snapshotPath(settings.home))
    ? readSnapshot(settings.home)
    : openFirstReadable(await listAutomaticBackups(settings.home), settings);

/** Finds a copy that has what this database has lost. One under another key is not of this database. */
async function copyAheadOf(
  database: Queryable,
  { reindexed }: Repairs,
  settings: Settings,
): Promise<Copy | undefined> {
  const stored = await propertiesOf(database);
  const keyCheck = stored.get(KEY_CHECK);
  // A start that was cut short has left this database empty.
  if (!keyCheck) return newestCopy(settings);

  const hasFewerRows = async ({ configuration }: Copy): Promise<boolean> => {
    if (reindexed.length === 0) return false;
    const present = await readConfiguration(database);
    return reindexed.some((table) => rowsOf(present, table).length < rowsOf(configuration, table).length);
  };
  if (existsSync(snapshotPath(settings.home))) {
    const snapshot = await readSnapshot(settings.home);
    if (!snapshot || propertyIn(snapshot.configuration, KEY_CHECK) !== keyCheck) return undefined;
    const isBehind = await isBehindSnapshot(database, Number(stored.get('snapshot') ?? 0), snapshot);
    return isBehind || (await hasFewerRows(snapshot)) ? snapshot : undefined;
  }
  const files = await listAutomaticBackups(settings.home);
  const newer = files.filter(({ number }) => number > Number(stored.get(BACKUP_NUMBER) ?? 0));
  const open = (some: typeof files): Promise<Copy | undefined> =>
    openFirstReadable(some, settings, () => findSealer(settings, keyCheck));
  if (newer.length || reindexed.length === 0) return open(newer);
  const newest = await open(files.slice(0, 1));
  return newest && (await hasFewerRows(newest)) ? newest : undefined;
}

async function propertiesOf(database: Queryable): Promise<Map<string, string>> {
  if (!(await database.query(`SELECT FROM pg_tables WHERE tablename = 'properties'`)).rowCount)
    return new Map();
  const { rows } = await database.query<{ key: string; value: string }>('SELECT * FROM properties');
  return new Map(rows.map(({ key, value }) => [key, value]));
}

/** @throws for a failure that is not the database's */
async function openRepaired(
  settings: Settings,
): Promise<{ postgres: Postgres; repairs: Repairs } | { damage: string }> {
  const { home } = settings;
  await assertWritable(home);
  let postgres: Postgres | undefined;
  try {
    // The version that wrote a snapshot never synced its database. Once that is open, its files come and go.
    if (existsSync(snapshotPath(home))) await syncTree(databaseFolder(home));
    await rebuildConstantFiles(home);
    postgres = await openEmbedded(settings);
    return { postgres, repairs: await checkAndRepair(postgres.pool) };
  } catch (error) {
    await postgres?.close();
    await assertMachineIsFit(home, error);
    return { damage: reasonOf(error) };
  }
}

const reasonOf = (error: unknown): string => messageOf(error).split('\n')[0]?.slice(0, 200) ?? '';

/** @returns its new path */
async function setAside(path: string): Promise<string> {
  const aside = `${path}-damaged-${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}`;
  await rename(path, aside);
  return aside;
}

/** @param failure why the database did not open */
async function assertMachineIsFit(home: string, failure: unknown): Promise<void> {
  if (isDiskFull(home)) throw new Problem('disk_full');
  if (isOutOfMemory(failure))
    throw new StartupError(
      'There is too little memory to open the embedded database: free about 300 MB, or set DATABASE_URL to use a Postgres server.',
    );
}

/** A file that cannot be written would be taken for a damaged one, and its table would be repaired. */
async function assertWritable(home: string): Promise<void> {
  const folder = databaseFolder(home);
  try {
    for (const name of ['.', ...(await readdir(folder, { recursive: true }))])
      await access(join(folder, name), constants.R_OK | constants.W_OK);
  } catch (error) {
    throw unwritableHome(home, error);
  }
}
