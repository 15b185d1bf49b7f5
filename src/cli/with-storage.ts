import { existsSync, statSync } from 'node:fs';
import { CHANNEL } from '../platform/cluster/peers.js';
import { type Configuration, readConfiguration, rowsOf } from '../platform/database/configuration.js';
import { openStorage, type Storage } from '../platform/database/database.js';
import { databaseFolder } from '../platform/database/embedded.js';
import { lockHome } from '../platform/database/home-lock.js';
import { writeSnapshot } from '../platform/database/snapshot.js';
import { StartupError } from '../platform/errors/problem.js';
import type { Settings } from '../platform/settings/settings.js';

/** Opens the database for one command. The embedded one must not be in use. */
export async function withStorage<T>(settings: Settings, work: (storage: Storage) => Promise<T>): Promise<T> {
  const lock = settings.databaseUrl ? undefined : await lockHome(settings.home);
  if (lock) assertNotRootInUsersHome(settings.home);
  const storage = await openStorage(settings);
  try {
    return await work(storage);
  } finally {
    await storage.close();
    lock?.release();
  }
}

/** Root would leave files behind that the gateway's own user cannot open. */
function assertNotRootInUsersHome(home: string): void {
  const owner = statSync(databaseFolder(home), { throwIfNoEntry: false })?.uid;
  if (owner && process.getuid?.() === 0)
    throw new StartupError(
      `The database in ${home} belongs to another user: run this as that user, as with "sudo -u '#${owner}'".`,
    );
}

/** Call this after a write. It tells running replicas, or renews the snapshot. */
export async function publish(
  { databaseUrl, home }: Settings,
  { database: { pool } }: Storage,
): Promise<void> {
  if (databaseUrl) await pool.query(`NOTIFY ${CHANNEL}`);
  else await writeSnapshot(home, pool, await readConfiguration(pool));
}

/** A mistyped home would otherwise become a new, empty gateway. */
export function assertHasData({ databaseUrl, home }: Settings): void {
  if (databaseUrl || ['database', 'snapshots'].some((name) => existsSync(`${home}/${name}`))) return;
  throw new StartupError(
    `The home folder ${home} holds no gateway: set SWITCHBOARD_HOME or DATABASE_URL as for "switchboard start".`,
  );
}

export function summaryOf(configuration: Configuration): string {
  const own = rowsOf(configuration, 'services').filter(({ source }) => source !== 'system');
  const users = rowsOf(configuration, 'users');
  return Object.entries({
    node: rowsOf(configuration, 'nodes'),
    service: own,
    binding: rowsOf(configuration, 'bindings'),
    ...(users.length > 1 && { user: users }),
  })
    .map(([name, { length }]) => `${length} ${name}${length === 1 ? '' : 's'}`)
    .join(', ');
}
