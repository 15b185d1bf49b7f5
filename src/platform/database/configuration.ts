import { hash } from 'node:crypto';
import pg from 'pg';
import { z } from 'zod';
import type { JsonObject } from '../../contracts/json.js';
import type { Sealer } from '../secrets/sealer.js';
import { assertKnownMigration, isKnownMigration, migrationsAfter } from './migrate.js';
import { type Rows, type Table, TABLES, tablesAt } from './tables.js';

/** All that the user has set up, as rows, with the secrets sealed. What was only observed is not part of it. */
export interface Configuration {
  /** The last one that the database had run, and so the version of the rows. */
  migration: string;
  tables: Rows;
}

/** A configuration as a backup or a snapshot holds it. */
export interface Copy {
  configuration: Configuration;
  createdAt: Date;
}

export type Queryable = Pick<pg.Pool, 'query'>;

export const configurationSchema = z
  .object({ migration: z.string(), tables: z.record(z.string(), z.array(z.record(z.string(), z.unknown()))) })
  .refine(
    ({ migration, tables }) =>
      !isKnownMigration(migration) || tablesAt(migration).every(({ name }) => tables[name]),
    'a table is missing',
  );

export const rowsOf = ({ tables }: Configuration, table: string): JsonObject[] => tables[table] ?? [];

/** Reads a database of this version or an older one, and gives the rows as that version has them. */
export async function readConfiguration(database: Queryable): Promise<Configuration> {
  const { rows: history } = await database.query<{ latest: string | null }>(
    'SELECT max(migration_name) AS latest FROM _prisma_migrations',
  );
  const migration = history[0]?.latest;
  if (!migration) throw new Error('it has run no migration');
  assertKnownMigration(migration, 'The database');
  const tables = tablesAt(migration);
  const selects = tables.map(
    ({ name, where = 'true', observed = [] }) =>
      `SELECT '${name}' AS source, to_jsonb(t) - '{${observed.join()}}'::text[] AS value FROM ${name} t WHERE ${where}`,
  );
  // One statement, so that all of it is of the same moment. It comes row by row, since the embedded database never
  // gives back the memory that one large value takes.
  const { rows } = await database.query<{ source: string; value: JsonObject }>(selects.join(' UNION ALL '));
  const rowsIn = (table: string): JsonObject[] =>
    rows.filter(({ source }) => source === table).map(({ value }) => value);
  return { migration, tables: Object.fromEntries(tables.map(({ name }) => [name, rowsIn(name)])) };
}

/** Equal for two configurations that have the same rows, in any order. */
export function digestOf({ migration, tables }: Configuration): string {
  const rows = Object.entries(tables).flatMap(([name, all]) =>
    all.map((row) => hash('sha256', name + JSON.stringify(row))),
  );
  return hash('sha256', migration + rows.toSorted().join());
}

/** Brings the rows of an older version up to this one, a migration at a time. */
export const upgrade = (configuration: Configuration): Configuration =>
  migrationsAfter(configuration.migration).reduce<Configuration>(({ tables: before }, migration) => {
    const upgraded = tablesAt(migration).map(({ name, upgrades }) => {
      const rows = before[name] ?? [];
      return [name, upgrades?.[migration]?.(rows, before) ?? rows] as const;
    });
    return { migration, tables: { ...before, ...Object.fromEntries(upgraded) } };
  }, configuration);

/** Replaces the configuration with one of this version. Call it in a transaction. */
export async function writeConfiguration(client: Queryable, configuration: Configuration): Promise<void> {
  for (const table of TABLES.toReversed()) await clear(client, table, rowsOf(configuration, table.name));
  for (const table of TABLES) await insert(client, table, rowsOf(configuration, table.name));
}

async function clear(client: Queryable, table: Table, coming: JsonObject[]): Promise<void> {
  const { name, where = 'true', replaces = where, updatesInPlace } = table;
  if (!updatesInPlace) {
    await client.query(`DELETE FROM ${name} WHERE ${replaces}`);
    return;
  }
  const keptIds = coming.map(({ id }) => id);
  await client.query(`DELETE FROM ${name} WHERE (${replaces}) AND id <> ALL($1)`, [keptIds]);
  await client.query(`UPDATE ${name} SET ${updatesInPlace.freeUnique} WHERE ${replaces}`);
}

async function insert(client: Queryable, { name, updatesInPlace }: Table, rows: JsonObject[]): Promise<void> {
  if (rows.length === 0) return;
  const { rows: columns } = await client.query<{ column: string; sequence: string | null }>(
    `SELECT quote_ident(attname) AS column, pg_get_serial_sequence($1::text, attname) AS sequence
     FROM pg_attribute WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped`,
    [name],
  );
  // Only the columns that the rows have, so that those of later versions take their defaults.
  const given = [...new Set(rows.flatMap(Object.keys))].map(pg.escapeIdentifier).join();
  const update = `ON CONFLICT (id) DO UPDATE SET ${columns.map(({ column }) => `${column} = excluded.${column}`).join()}`;
  await client.query(
    `INSERT INTO ${name} (${given}) SELECT ${given} FROM json_populate_recordset(NULL::${name}, $1) ${updatesInPlace ? update : ''}`,
    [JSON.stringify(rows)],
  );
  for (const { column, sequence } of columns) {
    if (sequence)
      await client.query(`SELECT setval($1, greatest(max(${column}), nextval($1))) FROM ${name}`, [sequence]);
  }
}

export const propertyIn = (configuration: Configuration, key: string): string | undefined =>
  rowsOf(configuration, 'properties').find((row) => row.key === key)?.value as string | undefined;

/** For a property that is no part of the configuration, and is not announced. */
export async function storeProperty(database: Queryable, key: string, value: string | number): Promise<void> {
  await database.query(
    'INSERT INTO properties VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET value = excluded.value',
    [key, value],
  );
}

export const isBlank = (configuration: Configuration): boolean =>
  TABLES.every(({ name, isAutomatic }) => rowsOf(configuration, name).every((row) => isAutomatic?.(row)));

/** A configuration of this version under another key. */
export function reseal(configuration: Configuration, from: Sealer, to: Sealer): Configuration {
  const tables = TABLES.map((table) => {
    const rows = rowsOf(configuration, table.name).map((row) => resealRow(table, row, from, to));
    return [table.name, rows] as const;
  });
  return { migration: configuration.migration, tables: Object.fromEntries(tables) };
}

function resealRow(table: Table, row: JsonObject, from: Sealer, to: Sealer): JsonObject {
  const result = { ...row };
  for (const column of table.sealed ?? []) {
    if (typeof row[column] === 'string') result[column] = to.seal(from.open(row[column]));
  }
  for (const [column, source] of Object.entries(table.hashed ?? {})) {
    if (typeof row[source] === 'string') result[column] = to.hash(from.open(row[source]));
  }
  return table.reseal?.(result, from, to) ?? result;
}
