import pg from 'pg';
import { z } from 'zod';
import type { JsonObject } from '../../contracts/json.js';
import type { Sealer } from '../secrets/sealer.js';
import { KEY_CHECK, keyCheckOf } from './secret-key.js';

/** Each table that a backup holds, parents first, with which of its rows. */
const TABLES = {
  nodes: 'true',
  services: 'true',
  bindings: 'true',
  declared_addresses: 'true',
  tokens: `kind = 'key'`,
  properties: `key NOT IN ('alerted', 'snapshot')`,
};
const tableNames = Object.keys(TABLES) as (keyof typeof TABLES)[];

export const configurationSchema = z.object({
  /** The last one that the database had run. */
  migration: z.string(),
  tables: z.record(z.enum(tableNames), z.array(z.record(z.string(), z.unknown()))),
});

/** All that the user has set up, as rows, with the secrets sealed. What was only observed is not part of it. */
export type Configuration = z.infer<typeof configurationSchema>;

export type Queryable = Pick<pg.Pool, 'query'>;

/**
 * One statement, so that all of it is of the same moment. It is read row by row, since the embedded database never
 * gives back the memory that one large value takes.
 */
export async function readConfiguration(database: Queryable): Promise<Configuration> {
  const selects = tableNames.map(
    (table) =>
      `SELECT '${table}', to_jsonb(t) - 'health' - 'syncedAt' FROM ${table} t WHERE ${TABLES[table]}`,
  );
  const { rows } = await database.query<{ source: string; value: unknown }>(
    `SELECT 'migration' AS source, to_jsonb(max(migration_name)) AS value FROM _prisma_migrations
     UNION ALL ${selects.join(' UNION ALL ')} ORDER BY value`,
  );
  const from = (wanted: string): unknown[] =>
    rows.filter(({ source }) => source === wanted).map(({ value }) => value);
  return {
    migration: from('migration')[0],
    tables: Object.fromEntries(tableNames.map((table) => [table, from(table)])),
  } as Configuration;
}

/** Replaces the configuration, and ends every login. A node that stays keeps its history. Call it in a transaction. */
export async function writeConfiguration(client: Queryable, { tables }: Configuration): Promise<void> {
  await client.query('DELETE FROM nodes WHERE id <> ALL($1)', [tables.nodes.map(({ id }) => id)]);
  // Two nodes may have swapped a name or an address since.
  await client.query(`
    UPDATE nodes SET name = id, "addressHash" = NULL;
    DELETE FROM services; DELETE FROM declared_addresses; DELETE FROM tokens; DELETE FROM properties WHERE ${TABLES.properties}`);

  for (const table of tableNames) {
    // Only the columns that the rows have, so that those of later versions take their defaults.
    const columns = Object.keys(tables[table][0] ?? {}).map(pg.escapeIdentifier);
    if (columns.length === 0) continue;
    const update = `ON CONFLICT (id) DO UPDATE SET ${columns.map((column) => `${column} = excluded.${column}`).join()}`;
    await client.query(
      `INSERT INTO ${table} (${columns.join()}) SELECT ${columns.join()} FROM json_populate_recordset(NULL::${table}, $1)
       ${table === 'nodes' ? update : ''}`,
      [JSON.stringify(tables[table])],
    );
    if (columns.includes('"position"') && columns.includes('"id"')) {
      const sequence = `pg_get_serial_sequence('${table}', 'position')`;
      await client.query(
        `SELECT setval(${sequence}, greatest(max(position), nextval(${sequence}))) FROM ${table}`,
      );
    }
  }
}

export const propertyIn = ({ tables }: Configuration, key: string): string | undefined =>
  tables.properties.find((row) => row.key === key)?.value as string | undefined;

export const isBlank = (configuration: Configuration): boolean =>
  configuration.tables.nodes.length + configuration.tables.tokens.length === 0 &&
  configuration.tables.services.every(({ source }) => source === 'system') &&
  !['password', 'preferences'].some((key) => propertyIn(configuration, key));

/** The same configuration under another key. */
export function reseal({ migration, tables }: Configuration, from: Sealer, to: Sealer): Configuration {
  const moved = (sealed: unknown): unknown =>
    typeof sealed === 'string' ? to.seal(from.open(sealed)) : sealed;
  const addressed = (row: JsonObject): JsonObject =>
    typeof row.address === 'string'
      ? { ...row, address: moved(row.address), addressHash: to.hash(from.open(row.address)) }
      : row;
  return {
    migration,
    tables: {
      ...tables,
      nodes: tables.nodes.map(addressed),
      declared_addresses: tables.declared_addresses.map(addressed),
      services: tables.services.map((row) => ({
        ...row,
        definition: moved(row.definition),
        grant: moved(row.grant),
      })),
      properties: tables.properties.map(({ key, value }) => ({
        key,
        value: key === KEY_CHECK ? keyCheckOf(to) : key === 'preferences' ? moved(value) : value,
      })),
    },
  };
}
