// Finds damaged files in the embedded database, and rebuilds what can be rebuilt.
import { messageOf } from '../errors/problem.js';
import { log } from '../logging/log.js';
import type { Queryable } from './configuration.js';
import { HISTORY_TABLES } from './tables.js';

/** A file of rows: a table's own, or the one that holds its long values. */
interface Heap {
  name: string;
  table: string;
  file: string;
  /** The columns of each of its indexes. */
  indexes: string[];
}

// Most of Postgres's own tables are empty and never used, and would double the time of the check.
const HEAPS = `
  SELECT heap.oid::regclass::text AS name, coalesce(owner.oid, heap.oid)::regclass::text AS table,
    pg_relation_filepath(heap.oid) AS file,
    array(
      SELECT (SELECT string_agg(pg_get_indexdef(indexrelid, number, true), ',') FROM generate_series(1, indnkeyatts) AS number)
      FROM pg_index WHERE indrelid = heap.oid AND indpred IS NULL
        AND (pg_relation_size(indrelid) > 0 OR pg_relation_size(indexrelid) <> 8192 OR indrelid >= 16384)) AS indexes
  FROM pg_class heap LEFT JOIN pg_class owner ON owner.reltoastrelid = heap.oid
  WHERE heap.relkind IN ('r', 't')`;

const SEQUENCES = `
  SELECT name, attrelid::regclass::text AS table, quote_ident(attname) AS column, atttypid::regtype::text AS type
  FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid, pg_get_serial_sequence(attrelid::regclass::text, attname) AS name
  WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND atthasdef AND name IS NOT NULL`;

export interface Repairs {
  /** The tables whose indexes were rebuilt. If one had lost rows as well, nothing shows that any more. */
  reindexed: string[];
  hasLostHistory: boolean;
}

/** @throws if rows are lost that are more than history */
export async function checkAndRepair(database: Queryable): Promise<Repairs> {
  const repairs: Repairs = { reindexed: [], hasLostHistory: false };
  for (const heap of (await database.query<Heap>(HEAPS)).rows) {
    let damage = await damageOf(database, heap);
    if (damage && !damage.hasLostRows) {
      log.warn(`An index of the table ${heap.table} is damaged (${damage.reason}), and is rebuilt`);
      repairs.reindexed.push(heap.table);
      damage = await database.query(`REINDEX TABLE ${heap.name}`).then(
        () => damageOf(database, heap),
        () => damage,
      );
    }
    if (!damage) continue;
    if (!HISTORY_TABLES.includes(heap.table)) throw new Error(`${heap.table}: ${damage.reason}`);
    log.error(
      `The table ${heap.table} is damaged (${damage.reason}), and keeps only the rows that can be read`,
    );
    await keepReadableRows(database, heap.table);
    repairs.hasLostHistory = true;
  }
  await repairSequences(database);
  return repairs;
}

/** Checksums show a damaged page when it is read. A file that is cut short shows only against an index of its rows. */
async function damageOf(
  database: Queryable,
  { name, file, indexes }: Heap,
): Promise<{ reason: string; hasLostRows: boolean } | undefined> {
  if (indexes.length === 0) return undefined;
  // The statements of one query share a transaction, with which the settings end.
  const counts = [
    'SET LOCAL enable_indexonlyscan = off',
    `SELECT count(*)::int FROM ${name}`,
    'SET LOCAL enable_indexonlyscan = on; SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off',
    'SET LOCAL enable_incremental_sort = off',
    ...indexes.map(
      (columns) => `SELECT count(*)::int FROM (SELECT FROM ${name} ORDER BY ${columns}) AS indexed`,
    ),
  ];
  try {
    const results = [await database.query<{ count: number }>(counts.join(';'))].flat();
    const [inHeap = 0, ...inIndexes] = results.flatMap(({ rows }) => rows.map(({ count }) => count));
    if (inIndexes.every((count) => count === inHeap)) return undefined;
    return {
      reason: 'its rows and its index disagree',
      hasLostRows: inIndexes.some((count) => count > inHeap),
    };
  } catch (error) {
    return { reason: messageOf(error), hasLostRows: messageOf(error).includes(`"${file}"`) };
  }
}

async function keepReadableRows(database: Queryable, table: string): Promise<void> {
  await database.query('SET zero_damaged_pages = on');
  await database.query(`
    REINDEX TABLE ${table};
    DO $$ DECLARE place tid; BEGIN
      FOR place IN SELECT ctid FROM ${table} LOOP
        BEGIN
          PERFORM whole::text FROM ${table} AS whole WHERE ctid = place;
        EXCEPTION WHEN OTHERS THEN
          DELETE FROM ${table} WHERE ctid = place;
        END;
      END LOOP;
    END $$`);
  // The table is written anew, since its maps still describe the pages that are gone.
  await database.query(`VACUUM FULL ${table}`);
  await database.query('RESET zero_damaged_pages');
}

async function repairSequences(database: Queryable): Promise<void> {
  const { rows } = await database.query<Record<'name' | 'table' | 'column' | 'type', string>>(SEQUENCES);
  for (const { name, table, column, type } of rows) {
    if ((await database.query(`SELECT FROM ${name}`).catch(() => {}))?.rowCount === 1) continue;
    log.warn(`The sequence ${name} is damaged, and is rebuilt`);
    await database.query(`
      DROP SEQUENCE ${name} CASCADE;
      CREATE SEQUENCE ${name} AS ${type} OWNED BY ${table}.${column};
      ALTER TABLE ${table} ALTER ${column} SET DEFAULT nextval('${name}');
      SELECT setval('${name}', max(${column})) FROM ${table}`);
  }
}
