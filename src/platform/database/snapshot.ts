// Up to 0.2, the embedded database never synced, and a snapshot of its configuration made up for that. The first start
// of a later version still needs it.
import { existsSync } from 'node:fs';
import { readFile, rm, rmdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../contracts/json.js';
import { syncFolder } from '../files.js';
import {
  configurationSchema,
  type Copy,
  digestOf,
  type Queryable,
  readConfiguration,
} from './configuration.js';
import { assertKnownMigration } from './migrate.js';

const snapshotSchema = configurationSchema.safeExtend({ revision: z.int() });

/** Its rows are those of the version that wrote it. */
export interface Snapshot extends Copy {
  revision: number;
  /** Whether the database was not known to have changed since. */
  isCurrent: boolean;
}

export const snapshotPath = (home: string): string => join(home, 'snapshots', 'configuration.json');

const currentMarkIn = (home: string): string => join(home, 'snapshots', 'current');

/** @returns undefined if it is missing, cut off or damaged */
export async function readSnapshot(home: string): Promise<Snapshot | undefined> {
  const path = snapshotPath(home);
  const { data } = snapshotSchema.safeParse(
    parseJson(await readFile(path, 'utf8').catch(() => ''), Infinity),
  );
  if (!data) return undefined;
  const { revision, ...configuration } = data;
  assertKnownMigration(configuration.migration, 'The snapshot');
  const isCurrent = existsSync(currentMarkIn(home));
  return { configuration, createdAt: (await stat(path)).mtime, revision, isCurrent };
}

/** Whether the database, which is not yet migrated, has lost changes that the snapshot has. */
export async function isBehindSnapshot(
  database: Queryable,
  storedRevision: number,
  { revision, isCurrent, configuration }: Snapshot,
): Promise<boolean> {
  if (storedRevision !== revision) return storedRevision < revision;
  if (!isCurrent) return false;
  // Pages reached the disk in any order, so the revision may have outlived a change that came before it.
  const stored = await readConfiguration(database);
  return stored.migration === configuration.migration && digestOf(stored) !== digestOf(configuration);
}

export async function removeSnapshot(home: string): Promise<void> {
  const folder = dirname(snapshotPath(home));
  for (const path of [currentMarkIn(home), snapshotPath(home)]) await rm(path, { force: true });
  await syncFolder(folder);
  // It stays if it holds anything else.
  await rmdir(folder).catch(() => {});
}
