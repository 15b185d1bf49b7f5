import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { mkdir, open, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { parseJson } from '../../contracts/json.js';
import { codeOf } from '../errors/problem.js';
import {
  type Configuration,
  configurationSchema,
  propertyIn,
  type Queryable,
  readConfiguration,
} from './configuration.js';
import { KEY_CHECK } from './secret-key.js';

const snapshotSchema = configurationSchema.safeExtend({ revision: z.int() });

/** A copy of the embedded database's configuration that is really on the disk. PGlite never calls fsync. */
export type Snapshot = z.infer<typeof snapshotSchema> & {
  /** Whether the database was not known to have changed since. */
  isCurrent: boolean;
};

export const snapshotPath = (home: string): string => join(home, 'snapshots', 'configuration.json');

const currentMarkIn = (home: string): string => join(home, 'snapshots', 'current');

/** Its message is the start of a sentence, since what to do about it depends on the database. */
export class UnreadableSnapshot extends Error {}

/**
 * Its rows are those of the version that wrote it.
 * @returns undefined if there is none
 * @throws UnreadableSnapshot
 */
export async function readSnapshot(home: string): Promise<Snapshot | undefined> {
  const path = snapshotPath(home);
  const unreadable = (reason: string): Error =>
    new UnreadableSnapshot(`The snapshot ${path} cannot be read (${reason})`);
  if (!existsSync(path)) return undefined;
  const text = await readFile(path, 'utf8').catch((error) => Promise.reject(unreadable(codeOf(error))));
  const { data } = snapshotSchema.safeParse(parseJson(text, Infinity));
  if (!data) throw unreadable('it is cut off or damaged');
  return { ...data, isCurrent: existsSync(currentMarkIn(home)) };
}

/** Synchronous, so that the mark is gone before a change is acknowledged. Removing it needs no room on the disk. */
export function markSnapshot(home: string, isCurrent: boolean): void {
  if (isCurrent) writeFileSync(currentMarkIn(home), '');
  else rmSync(currentMarkIn(home), { force: true });
}

/** The revision goes into the database after all that the snapshot holds, so one that lacks it has lost its latest writes. */
export async function writeSnapshot(
  home: string,
  database: Queryable,
  configuration: Configuration,
): Promise<void> {
  const { rows } = await database.query<{ revision: number }>(
    `INSERT INTO properties VALUES ('snapshot', '1')
     ON CONFLICT (key) DO UPDATE SET value = properties.value::bigint + 1 RETURNING value::float AS revision`,
  );
  const path = snapshotPath(home);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFileAtomic(path, JSON.stringify({ ...rows[0], ...configuration }), { mode: 0o600 });
  if (process.platform === 'win32') return;
  // The rename lasts only once its folder is synced.
  const folder = await open(dirname(path));
  await folder.sync().finally(() => folder.close());
}

/** Whether the database has lost changes that the snapshot has. A snapshot sealed with another key is not of this database. */
export async function isBehind(database: Queryable, snapshot: Snapshot): Promise<boolean> {
  const { rows } = await database.query<{ key: string; value: string }>('SELECT * FROM properties');
  const stored = new Map(rows.map(({ key, value }) => [key, value]));
  const hasOtherKey = stored.has(KEY_CHECK) && stored.get(KEY_CHECK) !== propertyIn(snapshot, KEY_CHECK);
  if (hasOtherKey) return false;
  const revision = Number(stored.get('snapshot') ?? 0);
  if (revision !== snapshot.revision) return revision < snapshot.revision;
  if (!snapshot.isCurrent) return false;
  // Pages reach the disk in any order, so the revision may have outlived a change that came before it.
  const { migration, tables } = await readConfiguration(database);
  return migration === snapshot.migration && !isDeepStrictEqual(tables, snapshot.tables);
}
