import { mkdir, open, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { parseJson } from '../settings/json.js';
import { type Configuration, configurationSchema, propertyIn, type Queryable } from './configuration.js';
import { KEY_CHECK } from './secret-key.js';

const snapshotSchema = configurationSchema.extend({ revision: z.int() });

/** A copy of the embedded database's configuration that is really on the disk. PGlite never calls fsync. */
export type Snapshot = z.infer<typeof snapshotSchema>;

const pathIn = (home: string): string => join(home, 'snapshots', 'configuration.json');

/** Undefined if there is none that can be read. */
export async function readSnapshot(home: string): Promise<Snapshot | undefined> {
  return snapshotSchema.safeParse(parseJson(await readFile(pathIn(home), 'utf8').catch(() => ''))).data;
}

/** The revision goes into the database after all that the snapshot holds, so a database that has it has the rest. */
export async function writeSnapshot(
  home: string,
  database: Queryable,
  configuration: Configuration,
): Promise<void> {
  const { rows } = await database.query<{ revision: number }>(
    `INSERT INTO properties VALUES ('snapshot', '1')
     ON CONFLICT (key) DO UPDATE SET value = properties.value::bigint + 1 RETURNING value::float AS revision`,
  );
  const path = pathIn(home);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFileAtomic(path, JSON.stringify({ ...rows[0], ...configuration }), { mode: 0o600 });
  if (process.platform === 'win32') return;
  // The rename lasts only once its folder is synced.
  const folder = await open(dirname(path));
  await folder.sync().finally(() => folder.close());
}

/** Whether the database has lost changes that the snapshot has. One that was sealed with another key is a stranger. */
export async function isBehind(database: Queryable, snapshot: Snapshot): Promise<boolean> {
  const { rows } = await database.query<{ key: string; value: string }>('SELECT * FROM properties');
  const stored = new Map(rows.map(({ key, value }) => [key, value]));
  const isStranger = stored.has(KEY_CHECK) && stored.get(KEY_CHECK) !== propertyIn(snapshot, KEY_CHECK);
  return !isStranger && Number(stored.get('snapshot') ?? 0) < snapshot.revision;
}
