// Does the work of the background processes that PGlite lacks: the log's writer, autovacuum and the checkpointer.
import type pg from 'pg';
import { Problem } from '../errors/problem.js';
import { log, logError } from '../logging/log.js';
import { isDiskFull } from './embedded-thread.js';
import type { Sleep } from './sleep.js';

const INTERVAL_MS = 5000;

/** Syncs the commits that did not wait for the disk. The empty message only gives Postgres a reason to. */
const FLUSH = `
  SELECT pg_logical_emit_message(false, '', '', flush => true)
  WHERE pg_current_wal_insert_lsn() > pg_current_wal_flush_lsn()`;

/**
 * A table is due when a fifth of it is dead or new, as with autovacuum, or when its transaction ids grow old. PGlite
 * forgets those counts whenever it sleeps, so one of our tables is also due when its file has grown by a fifth.
 */
const DUE_TABLES = `
  SELECT oid::regclass::text AS name FROM pg_class, greatest(reltuples, 0) AS size
  WHERE relkind IN ('r', 't') AND (
    pg_stat_get_dead_tuples(oid) > 50 + size / 5
    OR pg_stat_get_ins_since_vacuum(oid) > 50 + size / 5
    OR CASE WHEN oid >= 16384 THEN pg_relation_size(oid) / 8192 > 8 + relpages * 1.2 END
    OR age(relfrozenxid) > 200000000)`;

/**
 * After a checkpoint, the first change to each page logs the whole page, so a checkpoint is worth its writes only when
 * the log has grown long. That length is also what a start after a crash has to replay.
 */
const IS_CHECKPOINT_DUE = `
  SELECT FROM pg_control_checkpoint() WHERE pg_current_wal_insert_lsn() - redo_lsn > 16 * 1024 * 1024`;

/** Writes only what is due, since boards wear out their cards. An unused database is left alone. @returns how to stop it */
export function maintain(pool: pg.Pool, folder: string, sleep: Sleep): () => Promise<void> {
  let usesByOthers = 0;
  let wasFull = false;
  let running: Promise<unknown> | undefined;
  pool.on('acquire', () => usesByOthers++);

  async function query(text: string): Promise<{ name: string }[]> {
    usesByOthers--;
    return (await pool.query<{ name: string }>(text)).rows;
  }

  async function run(): Promise<void> {
    const isFull = isDiskFull(folder);
    if (isFull && !wasFull) log.error(new Problem('disk_full').message);
    wasFull = isFull;
    usesByOthers = 0;
    await query(FLUSH);
    if (isFull) return;
    for (const { name } of await query(DUE_TABLES))
      await query(`VACUUM (ANALYZE, PROCESS_TOAST false) ${name}`);
    if ((await query(IS_CHECKPOINT_DUE)).length) await query('CHECKPOINT');
  }

  const runOnce = (): Promise<unknown> =>
    (running ??= run()
      .catch((error) => wasFull || logError('Database maintenance', error))
      .finally(() => (running = undefined)));
  const timer = setInterval(() => usesByOthers && void sleep.runChore(runOnce), INTERVAL_MS).unref();
  return async () => {
    clearInterval(timer);
    await running;
  };
}
