import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { formsOf } from '../../contracts/marks.js';
import { EventBus } from '../../engine/state/event-bus.js';
import { Batcher } from '../../platform/database/batcher.js';
import { Database } from '../../platform/database/database.js';
import { Scan } from '../../platform/database/scan.js';
import { rowsFrom, type Sql, sql } from '../../platform/database/sql.js';
import { probesOf, signatureOf } from './signature.js';
import { searchedText } from './text-search.js';

/** The triggers on `calls` have the same number. */
export const BLOCK_IDS = 256;

/** Another replica holds the lock for a moment, while it commits calls or signs a block. */
const LOCKED_MS = 100;

/** The newest block is left out, since the next call would clear its signature. The triggers take the same lock. */
const TAKE_UNSIGNED = sql`
  SELECT id::float, pg_try_advisory_xact_lock(hashtext('call blocks')) AS "hasLock"
  FROM call_blocks WHERE bits = 0 AND id < (SELECT max(id) FROM call_blocks)
  ORDER BY call_blocks.id DESC LIMIT 2`;

const lacksAny = (probes: number[]): Sql => sql`EXISTS (
  SELECT FROM unnest(${probes}::int[]) AS probe
  WHERE get_bit(substring(signature FROM probe % nullif(bits, 0) / 8 + 1 FOR 1), probe % 8) = 0)`;

const isFrom = (block: number): Sql => sql`id >= ${block * BLOCK_IDS}`;
const isBefore = (block: number): Sql => sql`id < ${block * BLOCK_IDS}`;

/**
 * Gives each block of the call log a signature, by which a search skips it. Any write to its calls clears that, and a
 * block without one is searched. Signing follows a start, new calls or a search, so an idle database is left alone.
 */
@Injectable()
export class CallBlocks implements OnModuleInit, OnApplicationShutdown {
  private readonly signing = new Batcher("the call log's signatures", 0, () => this.signNext());
  private loggedSince = 0;
  private isStopped = false;

  constructor(
    private readonly database: Database,
    bus: EventBus,
  ) {
    bus.on('logged', (count) => {
      this.loggedSince += count;
      if (this.loggedSince >= BLOCK_IDS) this.signing.schedule();
      this.loggedSince %= BLOCK_IDS;
    });
  }

  onModuleInit(): void {
    this.signing.schedule();
  }

  async onApplicationShutdown(): Promise<void> {
    this.isStopped = true;
    await this.signing.flush();
  }

  /** The ranges of ids, highest first, outside which no call mentions `q`. */
  async rangesFor(q: string, userId: string): Promise<Sql[] | undefined> {
    const forms = formsOf(q).map((form) => probesOf(form));
    if (forms.some((probes) => probes.length === 0)) return undefined;
    const lacksAll = forms.map(lacksAny).reduce((all, each) => sql`${all} AND ${each}`);
    const skipped = await new Scan(this.database.pool, { table: 'call_blocks', userId }).each<{ id: number }>(
      (isInSlice) => sql`
        SELECT id::float FROM call_blocks WHERE ${isInSlice} AND ${lacksAll} ORDER BY call_blocks.id DESC`,
    );
    this.signing.schedule();
    const ranges: Sql[] = [];
    let above: number | undefined;
    const isBelow = (): Sql => (above === undefined ? sql`true` : isBefore(above));
    for (const { id } of skipped) {
      if (id + 1 !== above) ranges.push(sql`${isFrom(id + 1)} AND ${isBelow()}`);
      above = id;
    }
    return [...ranges, isBelow()];
  }

  /** One block is signed in a transaction, so that other queries take turns with a long backlog. */
  private async signNext(): Promise<void> {
    if (this.isStopped) return;
    await this.database.withoutSync(async (client) => {
      const [block, next] = await rowsFrom<{ id: number; hasLock: boolean }>(client, TAKE_UNSIGNED);
      if (!block) return;
      if (!block.hasLock) return this.signing.schedule(LOCKED_MS);
      if (next) this.signing.schedule();
      const { id } = block;
      const calls = await rowsFrom<{ text: string }>(
        client,
        sql`SELECT ${searchedText(true)} AS text FROM calls WHERE ${isFrom(id)} AND ${isBefore(id + 1)}`,
      );
      const signature = signatureOf(calls.map(({ text }) => text));
      await rowsFrom(
        client,
        calls.length
          ? sql`UPDATE call_blocks SET signature = ${signature}, bits = ${signature.length * 8} WHERE id = ${id}`
          : sql`DELETE FROM call_blocks WHERE id = ${id}`,
      );
    });
  }
}
