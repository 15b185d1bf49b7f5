import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import { Problem, StartupError } from '../errors/problem.js';
import type { Sealer } from '../secrets/sealer.js';
import type { Settings } from '../settings/settings.js';
import { currentAudit } from './audit/context.js';
import { type Recorder, writeEntry } from './audit/entry.js';
import { writeRuleChanges } from './audit/rule-changes.js';
import { type Changes, changesIn, type Note, NOTES } from './changes.js';
import { type Prisma, PrismaClient } from './generated/client.js';
import { migrate } from './migrate.js';
import { isOutage, isOutOfSpace } from './outage.js';
import { withCompilerFile } from './query-compiler.js';
import { clearQueryHistoryAfterUse } from './query-history.js';
import { catchUp, openOrReplace, type Recovery, retireSnapshot } from './recovery.js';
import { USUAL_SCHEMA } from './schema.js';
import { loadSealer } from './secret-key.js';
import { openServer } from './server.js';
import { Sleep } from './sleep.js';
import { type Paging, rowsFrom, type Sql, sql } from './sql.js';

export type Transaction = Prisma.TransactionClient;

/**
 * Prisma on either kind of Postgres. The embedded kind has one connection, so inside a transaction use only
 * that transaction, and do no network work.
 */
export class Database extends PrismaClient {
  /** Called when a change may have been stored although it failed, as when the answer to its commit is lost. */
  onUncertainCommit?: () => void;
  /** Called with what a change has written. The change resolves when this does. */
  onCommit?: (changes: Changes) => Promise<void>;
  /** Runs the work of each change that a user asks for, and may refuse it. */
  aroundChange?: <T>(transaction: Transaction, userId: string, work: () => Promise<T>) => Promise<T>;

  constructor(
    readonly pool: pg.Pool,
    readonly schema = USUAL_SCHEMA,
    readonly sleep = new Sleep(),
  ) {
    super({
      adapter: new PrismaPg(pool, { schema }),
      transactionOptions: { maxWait: 60_000, timeout: 120_000 },
      ...withCompilerFile,
    });
    clearQueryHistoryAfterUse(pool);
  }

  /**
   * A transaction that announces what it writes, to the mirror, the backups, the other replicas and the live feed.
   * For what a person changes, call `record`, which writes the audit entry in the same transaction.
   */
  async change<T>(work: (transaction: Transaction, record: Recorder) => Promise<T>): Promise<T> {
    const audit = currentAudit();
    const draft = audit && { ...audit };
    const [result, notes] = await this.$transaction(async (transaction) => {
      const record: Recorder = async (subjects) => {
        if (draft)
          draft.entryId = await writeEntry((statement) => transaction.$queryRaw(statement), draft, subjects);
      };
      const run = (): Promise<T> => work(transaction, record);
      const done = await (audit?.userId && this.aroundChange
        ? this.aroundChange(transaction, audit.userId, run)
        : run());
      if (draft?.entryId) await writeRuleChanges(transaction, draft.entryId);
      return [done, await transaction.$queryRaw<{ note: Note }[]>(NOTES)] as const;
    }).catch((error: unknown) => {
      if (isOutage(error)) this.onUncertainCommit?.();
      throw error;
    });
    // The entry's id is kept only after the commit, since nothing can be added to an entry that was rolled back.
    if (audit) audit.entryId ??= draft?.entryId;
    await this.onCommit?.(changesIn(notes.map(({ note }) => note)));
    return result;
  }

  /**
   * A transaction whose commit does not wait for the disk, so a power cut may lose its last seconds. It is only for the
   * call log and the statuses, which nobody was promised.
   */
  withoutSync<T>(work: (client: pg.PoolClient) => Promise<T>): Promise<T> {
    return inTransaction(this.pool, work, 'BEGIN; SET LOCAL synchronous_commit = off');
  }

  rows<Row>(statement: Sql): Promise<Row[]> {
    return rowsFrom(this.pool, statement);
  }

  /** One page of an ordered query, with the number of all its rows. */
  async page<Row>(query: Sql, { limit, offset }: Paging): Promise<{ items: Row[]; total: number }> {
    const items = await this.rows<Row>(sql`${query} LIMIT ${limit} OFFSET ${offset}`);
    if (offset === 0 && items.length < limit) return { items, total: items.length };
    const [all] = await this.rows<{ total: number }>(
      sql`SELECT count(*)::int AS total FROM (${query}) AS found`,
    );
    return { items, total: all?.total ?? 0 };
  }
}

export interface Storage {
  database: Database;
  sealer: Sealer;
  close(): Promise<void>;
}

/** Opens and migrates the database. When it refuses, it has changed nothing. */
export async function openStorage(settings: Settings): Promise<Storage> {
  const { databaseUrl, home } = settings;
  const recovery: Recovery = databaseUrl
    ? { postgres: await openServer(databaseUrl) }
    : await openOrReplace(settings);
  const { postgres } = recovery;
  try {
    const sealer = await inTransaction(postgres.pool, async (client) => {
      await migrate(client);
      await catchUp(client, recovery, home);
      return loadSealer(client, settings);
    });
    if (!databaseUrl) await retireSnapshot(home, postgres.pool, sealer);
    return {
      database: new Database(postgres.pool, postgres.schema, postgres.sleep),
      sealer,
      close: () => postgres.close(),
    };
  } catch (error) {
    await postgres.close();
    if (isOutOfSpace(error)) throw new Problem('disk_full');
    throw error instanceof pg.DatabaseError
      ? new StartupError(
          `The database cannot be prepared (${error.message}): give Switchboard an empty database or schema that its user owns.`,
        )
      : error;
  }
}

export async function inTransaction<T>(
  pool: pg.Pool,
  work: (client: pg.PoolClient) => Promise<T>,
  begin = 'BEGIN',
): Promise<T> {
  // A lost connection also fails the query that is under way.
  const ignore = (): void => {};
  const client = (await pool.connect()).on('error', ignore);
  try {
    await client.query(begin);
    const result = await work(client);
    await client.query('COMMIT');
    return result;
  } catch (error) {
    await client.query('ROLLBACK').catch(() => {});
    throw error;
  } finally {
    client.release();
    client.off('error', ignore);
  }
}
