import { Injectable } from '@nestjs/common';
import { chunk } from 'es-toolkit/array';
import type { CallRecord } from '../../engine/state/call-record.js';
import type { NodeRecord } from '../../engine/state/records.js';
import type { ConnectionPeriod } from '../../engine/state/status-store.js';
import { Database } from '../../platform/database/database.js';
import { Prisma } from '../../platform/database/generated/client.js';
import { Scan, TEXT_SLICE_ROWS } from '../../platform/database/scan.js';
import { type Sql, sql } from '../../platform/database/sql.js';
import { canSeeBodies, confinedTo, type Principal } from '../../platform/http/principal.js';
import type { StatsDto } from './activity.dto.js';
import { CallBlocks } from './call-blocks.js';
import { mentions, searchedText } from './text-search.js';

export interface CallFilter extends Partial<Pick<CallRecord, 'nodeId' | 'tool' | 'outcome'>> {
  serviceId?: string;
  requestId?: string;
  from?: string;
  to?: string;
  q: string;
  limit: number;
  offset: number;
}

export interface Figures {
  calls: number;
  failures: number;
  meanMs: number;
  maxMs: number;
}

/** For a statement whose first parameter is a time. A clock that was ahead leaves hours in the future. */
const IS_SINCE = `hour BETWEEN $1 AND now() + interval '1 hour'`;
/** For a statement whose second parameter is `confinedTo`. */
const IS_VISIBLE = `($2::text IS NULL OR "ownerId" = $2)`;

/** A page is read in parts, since a record can be large. */
const READ_ROWS = 100;

const asSeenBy = <Call extends Pick<CallRecord, 'cause' | 'isOurCause'>>(
  principal: Principal,
  call: Call,
): Call => ({
  ...call,
  ...(confinedTo(principal) && { deciderName: null }),
  ...(!canSeeBodies(principal) && {
    cause: call.isOurCause ? call.cause : null,
    arguments: null,
    result: null,
    sentArguments: null,
    reply: null,
  }),
});

const FIGURES = `sum(calls)::float AS calls, sum(failures)::float AS failures, round(sum("totalMs") / greatest(sum(calls), 1)) AS "meanMs", max("maxMs") AS "maxMs"`;

/** Reads the call log, its roll-up and the connection history. */
@Injectable()
export class ActivityRepository {
  constructor(
    private readonly database: Database,
    private readonly blocks: CallBlocks,
  ) {}

  /**
   * Newest first.
   * @param runningIds the requests that were held and are running now, whose records are out of date
   */
  async calls(
    principal: Principal,
    { q, from, to, limit, offset, nodeId, serviceId, tool, outcome, requestId }: CallFilter,
    runningIds: string[],
  ): Promise<{ items: (CallRecord & { id: string })[]; total: number }> {
    const allOf = (values: Record<string, string | undefined>): Sql =>
      Object.entries(values).reduce(
        (all, [column, value]) =>
          value === undefined ? all : sql`${all} AND ${Prisma.raw(`"${column}"`)} = ${value}`,
        sql`true`,
      );
    // Signatures are made of everyone's bodies, so the time that they save would tell others what is in those.
    const seesAll = canSeeBodies(principal) && !confinedTo(principal);
    const scan = new Scan(this.database.pool, {
      table: 'calls',
      scope: allOf({ nodeId, requestId, ownerId: confinedTo(principal) }),
      ranges: seesAll ? await this.blocks.rangesFor(q, principal.userId) : undefined,
      maxRows: q.trim() ? TEXT_SLICE_ROWS : undefined,
      userId: principal.userId,
    });
    const { keys, total } = await scan.page(
      sql`${allOf({ serviceId, tool, outcome })} AND ${from ? sql`at >= ${new Date(from)}` : sql`true`}
        AND ${to ? sql`at <= ${new Date(to)}` : sql`true`} AND ${q.trim() ? mentions(searchedText(canSeeBodies(principal)), q) : sql`true`}
        AND ${runningIds.length ? sql`(outcome = 'held' AND "requestId" = ANY(${runningIds})) IS NOT TRUE` : sql`true`}`,
      { limit, offset },
    );
    const rows = [];
    for (const ids of chunk(keys, READ_ROWS))
      rows.push(
        ...(await this.database.rows<Omit<CallRecord, 'at'> & { id: string; at: Date }>(
          sql`SELECT * FROM calls WHERE id = ANY(${ids}) ORDER BY id DESC`,
        )),
      );
    return {
      items: rows.map((row) => ({ ...asSeenBy(principal, row), at: row.at.toISOString() })),
      total,
    };
  }

  /** Under its present owner. */
  async lastEndpointCall(
    principal: Principal,
    { id, owner }: NodeRecord,
  ): Promise<Pick<CallRecord, 'tool' | 'outcome' | 'cause' | 'requestId'> | undefined> {
    const { rows } = await this.database.pool.query<CallRecord>(
      `SELECT tool, outcome, cause, "isOurCause", "requestId" FROM calls WHERE "nodeId" = $1 AND "ownerId" = $2 AND front = 'endpoint' AND outcome <> 'continued' ORDER BY id DESC LIMIT 1`,
      [id, owner.id],
    );
    return rows[0] && asSeenBy(principal, rows[0]);
  }

  /** The tools whose `select` was not applied when they last ran, among the node's recent calls. */
  async failedSelects(
    principal: Principal,
    { id, owner }: NodeRecord,
  ): Promise<Pick<CallRecord, 'serviceId' | 'tool' | 'cause'>[]> {
    const { rows } = await this.database.pool.query<CallRecord>(
      `SELECT * FROM (
         SELECT DISTINCT ON ("serviceId", tool) *
         FROM (SELECT id, "serviceId", tool, cause, "isOurCause", adaptations FROM calls WHERE "nodeId" = $1 AND "ownerId" = $2 ORDER BY id DESC LIMIT 500) recent
         WHERE adaptations && '{selected,select_failed}' ORDER BY "serviceId", tool, id DESC
       ) latest WHERE 'select_failed' = ANY (adaptations)`,
      [id, owner.id],
    );
    return rows.map((row) => asSeenBy(principal, row));
  }

  /** The figures of each step that has calls, by the index of its start. */
  async series(principal: Principal, starts: Date[]): Promise<Map<number, Figures>> {
    const { rows } = await this.database.pool.query<Figures & { step: number }>(
      `SELECT width_bucket(hour, $3::timestamptz[]) - 1 AS step, ${FIGURES} FROM call_hours WHERE ${IS_SINCE} AND ${IS_VISIBLE} AND calls > 0 GROUP BY 1`,
      [starts[0], confinedTo(principal), starts],
    );
    return new Map(rows.map(({ step, ...figures }) => [step, figures]));
  }

  async topTools(
    principal: Principal,
    since: Date,
    by: 'meanMs' | 'failures',
  ): Promise<(Figures & { serviceName: string; tool: string })[]> {
    const { rows } = await this.database.pool.query<Figures & { serviceName: string; tool: string }>(
      `SELECT "serviceName", tool, ${FIGURES} FROM call_hours WHERE ${IS_SINCE} AND ${IS_VISIBLE} AND tool <> '' GROUP BY 1, 2 ORDER BY "${by}" DESC, 1, 2 LIMIT 5`,
      [since, confinedTo(principal)],
    );
    return rows.filter((row) => row[by] > 0);
  }

  /** Of the nodes that still exist, under their present owners. */
  async topNodes(
    principal: Principal,
    since: Date,
    by: 'calls' | 'failures',
  ): Promise<StatsDto['busiestNodes']> {
    const { rows } = await this.database.pool.query<StatsDto['busiestNodes'][number]>(
      `SELECT id, name, sum(calls)::int AS calls, sum(failures)::int AS failures FROM node_hours JOIN nodes USING ("ownerId")
       WHERE ${IS_SINCE} AND ${IS_VISIBLE} AND id = "nodeId" GROUP BY id ORDER BY ${by} DESC, name LIMIT 5`,
      [since, confinedTo(principal)],
    );
    return rows.filter((row) => row[by] > 0);
  }

  /** The connections that reach into the time after `since`, newest first. */
  async periods(nodeIds: string[], since: Date): Promise<ConnectionPeriod[]> {
    const { rows } = await this.database.pool.query<ConnectionPeriod>(
      `SELECT * FROM connections WHERE "nodeId" = ANY($1) AND ("endedAt" IS NULL OR "endedAt" > $2) ORDER BY "startedAt" DESC`,
      [nodeIds, since],
    );
    return rows;
  }
}
