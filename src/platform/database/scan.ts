import { clamp, sumBy } from 'es-toolkit/math';
import type pg from 'pg';
import { FairSemaphore } from '../shares.js';
import { Prisma } from './generated/client.js';
import { type Paging, rowsFrom, type Sql, sql } from './sql.js';

/** A slice is sized to take about this long, on a slow board as on a server. */
const SLICE_MS = 10;
const ROWS = { least: 20, first: 200, most: 5000 };
/** Large rows may follow small ones, and a condition on their texts then takes a hundred times as long. */
export const TEXT_SLICE_ROWS = 500;

/** One slice runs at a time, so that many scans at once leave the pool to other queries. */
const turns = new FairSemaphore(1);

interface ScanOptions {
  table: string;
  /** An indexed column, by which the rows are taken from the highest down. */
  key?: string;
  /** Which rows to go through. An index must find them in the order of the key. */
  scope?: Sql;
  /** Ranges of the key, highest first, outside which no row is read. By default there is one for all. */
  ranges?: Sql[];
  maxRows?: number;
  /** Who asks. Users take turns. */
  userId?: string;
}

interface Slice<Row> {
  rows: Row[];
  /** The last slice has none. */
  lastKey?: string;
  ms: number;
}

/**
 * Goes through a large table in short statements. The embedded database has one connection and cannot interrupt a
 * statement, so a long one would hold up every call that has a rule.
 */
export class Scan {
  private readonly table: Sql;
  private readonly key: Sql;

  constructor(
    private readonly pool: pg.Pool,
    private readonly options: ScanOptions,
  ) {
    this.table = Prisma.raw(options.table);
    this.key = Prisma.raw(`"${options.key ?? 'id'}"`);
  }

  /**
   * Runs a statement for each slice, and gives the rows of all.
   * @param statement is given the condition for its slice, and the rows so far
   */
  async each<Row>(statement: (isInSlice: Sql, earlier: Row[]) => Sql): Promise<Row[]> {
    const { scope = sql`true`, ranges = [sql`true`], maxRows = ROWS.most } = this.options;
    const rows: Row[] = [];
    let size = ROWS.first;
    for (const whole of ranges.map((range) => sql`${scope} AND ${range}`))
      for (let rest: Sql | undefined = whole; rest;) {
        const slice: Slice<Row> = await this.slice(rest, size, (isInSlice) => statement(isInSlice, rows));
        rows.push(...slice.rows);
        size = clamp(Math.round(size * Math.min(SLICE_MS / slice.ms, 2)), ROWS.least, maxRows);
        rest = slice.lastKey === undefined ? undefined : sql`${whole} AND ${this.key} < ${slice.lastKey}`;
      }
    return rows;
  }

  /** The keys of one page of the rows that match, highest first, and the number of all that match. */
  async page(condition: Sql, { limit, offset }: Paging): Promise<{ keys: string[]; total: number }> {
    type Found = { count: number; keys: string[] | null };
    const totalOf = (slices: Found[]): number => sumBy(slices, ({ count }) => count);
    const found = await this.each<Found>((isInSlice, earlier) => {
      const skip = offset - totalOf(earlier);
      const keys =
        limit > 0 && skip + limit > 0 && skip < 2 ** 30
          ? sql`(array_agg(${this.key}::text ORDER BY ${this.key} DESC))[${skip + 1}:${skip + limit}]`
          : sql`NULL`;
      return sql`SELECT count(*)::int, ${keys} AS keys FROM ${this.table} WHERE ${isInSlice} AND (${condition})`;
    });
    return { keys: found.flatMap(({ keys }) => keys ?? []), total: totalOf(found) };
  }

  async delete(condition: Sql = sql`true`): Promise<void> {
    await this.each((isInSlice) => sql`DELETE FROM ${this.table} WHERE ${isInSlice} AND (${condition})`);
  }

  /** Runs a statement on the first `size` rows that are left. */
  private slice<Row>(isLeft: Sql, size: number, statement: (isInSlice: Sql) => Sql): Promise<Slice<Row>> {
    const { table, key } = this;
    return this.inTurn(async (query) => {
      const startedAt = performance.now();
      const [last] = await query<{ key: string }>(sql`
        SELECT key::text FROM (
          SELECT ${key} AS key FROM ${table} WHERE ${isLeft} ORDER BY ${key} DESC OFFSET ${size - 1} LIMIT 1) AS last`);
      const rows = await query<Row>(statement(last ? sql`${isLeft} AND ${key} >= ${last.key}` : isLeft));
      return { rows, lastKey: last?.key, ms: performance.now() - startedAt };
    });
  }

  /** The connection is taken first, so that waiting for it does not count as a slice's time. */
  private inTurn<T>(work: (query: <Row>(statement: Sql) => Promise<Row[]>) => Promise<T>): Promise<T> {
    return turns.run(this.options.userId ?? '', async () => {
      // A lost connection also fails the query that is under way.
      const ignore = (): void => {};
      const client = (await this.pool.connect()).on('error', ignore);
      let failure: Error | undefined;
      try {
        return await work((statement) => rowsFrom(client, statement));
      } catch (error) {
        throw (failure = error as Error);
      } finally {
        client.release(failure);
        client.off('error', ignore);
      }
    });
  }
}
