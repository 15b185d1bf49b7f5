import { createHash, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { PoolClient, QueryConfig } from 'pg';
import { StartupError } from '../errors/problem.js';
import { packagePath } from '../settings/product.js';
import { DAY_MS } from '../time.js';

// The lock, the table and the checksum are those of `prisma migrate deploy`, so that Prisma's tools accept our work.
const PRISMA_LOCK = 72_707_369;
const CREATE_HISTORY = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

/** Applies the missing migrations. Call it inside a transaction, which other starting processes then wait for. */
export async function migrate(client: PoolClient): Promise<void> {
  await client.query('SELECT pg_advisory_xact_lock($1)', [PRISMA_LOCK]);
  await client.query(CREATE_HISTORY);
  const { rows } = await client.query<{ name: string; checksum: string }>(
    'SELECT migration_name AS name, checksum FROM _prisma_migrations WHERE rolled_back_at IS NULL',
  );

  const pending = shippedMigrations();
  for (const { name, checksum } of rows) {
    assertKnownMigration(name, 'The database');
    if (checksumOf(pending.get(name) ?? '') !== checksum) {
      throw new StartupError(
        `The migration ${name} differs from the one that this database ran: reinstall Switchboard.`,
      );
    }
    pending.delete(name);
  }

  for (const [name, sql] of pending) {
    await client.query({ text: sql, query_timeout: DAY_MS } as QueryConfig);
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, now(), 1)`,
      [randomUUID(), checksumOf(sql), name],
    );
  }
}

export const isKnownMigration = (name: string): boolean => shippedMigrations().has(name);

/** Oldest first. */
export const migrationsAfter = (name: string): string[] =>
  [...shippedMigrations().keys()].filter((each) => each > name);

export function assertKnownMigration(name: string, subject: string): void {
  if (!isKnownMigration(name))
    throw new StartupError(
      `${subject} was written by a newer Switchboard (it has the migration ${name}): upgrade this one.`,
    );
}

function shippedMigrations(): Map<string, string> {
  const folder = packagePath('prisma/migrations');
  const names = readdirSync(folder).filter((name) => /^\d+_/.test(name));
  return new Map(
    names.toSorted().map((name) => [name, readFileSync(join(folder, name, 'migration.sql'), 'utf8')]),
  );
}

const checksumOf = (sql: string): string => createHash('sha256').update(sql).digest('hex');
