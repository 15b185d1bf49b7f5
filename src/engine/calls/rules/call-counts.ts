import { Injectable } from '@nestjs/common';
import { maxBy } from 'es-toolkit/array';
import { FIRST_ADMIN_ID } from '../../../contracts/first-admin.js';
import type { Translate } from '../../../contracts/language.js';
import { ALL_TOOLS, describeLimit, type Limit } from '../../../contracts/rules.js';
import { areTrusted } from '../../../contracts/sharing.js';
import { dayStarts } from '../../../platform/calendar.js';
import { Database, type Transaction } from '../../../platform/database/database.js';
import { withPriority } from '../../../platform/database/priority-pool.js';
import { type Sql, sql } from '../../../platform/database/sql.js';
import { storable } from '../../../platform/text.js';
import { HOUR_MS } from '../../../platform/time.js';
import type { ServiceCall } from '../call.js';
import { authoredRules } from './authors.js';
import { type CheckContext, notRun, type Ruling } from './checks.js';

const PERIOD_MS = { minute: 60_000, hour: HOUR_MS };
/** A call that waited for its turn, or that another replica counted, may be this far in the future. */
const TOLERANCE_MS = 5000;

/** A member's cap counts a routine's steps, so the routine itself is counted only for a limit of its own. */
export const isLimited = ({ call, tool, plan }: ServiceCall): boolean =>
  Boolean(call.node.owner.limit && !plan) || tool.rules.some(({ limit }) => limit);

/** A call that is not counted yet, and will run before the one that is checked. */
interface Earlier {
  prepared: ServiceCall;
  at: number;
}

interface Count {
  limit: Limit;
  /** Which calls count. */
  where: Sql;
  /** The same for a call of this node that is not stored. */
  covers: (call: ServiceCall) => boolean;
  timeZone: string;
  /** The rule that sets the limit. A member's cap has none. */
  rule?: Ruling['rule'];
}

/** Counts the calls that run under a limit. A minute and an hour are sliding windows, and a day is a calendar day. */
@Injectable()
export class CallCounts {
  constructor(private readonly database: Database) {}

  /** @returns a refusal, if a limit is used up */
  async check(
    prepared: ServiceCall,
    context: CheckContext,
    earlier: Earlier[] = [],
    client: Transaction = this.database,
  ): Promise<Ruling | undefined> {
    const { t, now } = context;
    const reached = [];
    for (const { limit, where, covers, timeZone, rule } of this.countsOf(prepared, context)) {
      const since =
        limit.per === 'day' ? dayStarts(1, timeZone, now)[0] : new Date(now - PERIOD_MS[limit.per] + 1);
      const left =
        limit.calls - earlier.filter((each) => each.at >= Number(since) && covers(each.prepared)).length;
      // To wait would not help a routine whose own steps use up the limit.
      if (left <= 0)
        return { verdict: 'refuse', text: notRun(prepared.call, [describeLimit(limit, t)], t), rule };
      const [oldest] = await client.$queryRaw<{ at: Date }[]>`
        ${countedSince(where, since as Date, now)} ORDER BY at DESC OFFSET ${left - 1} LIMIT 1`;
      if (oldest) reached.push({ limit, rule, waitMs: waitOf(limit, oldest.at, now) });
    }
    const last = maxBy(reached, ({ waitMs }) => waitMs);
    if (!last) return undefined;
    const whose = last.rule ? '' : t('This account has used up its calls.');
    const reasons = [whose, describeLimit(last.limit, t), sayWait(last.waitMs, t)];
    return { verdict: 'refuse', text: notRun(prepared.call, reasons, t), rule: last.rule };
  }

  /** Checks and counts in one step. @returns a refusal, or the id by which the count can be taken back */
  take(prepared: ServiceCall, context: CheckContext): Promise<Ruling | bigint> {
    const { id, owner } = prepared.call.node;
    return withPriority(owner.id, () =>
      this.database.$transaction(async (client) => {
        await client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`limits ${owner.role === 'admin' ? id : owner.id}`}))`;
        const data = { ...countedColumnsOf(prepared), at: new Date(context.now) };
        return (
          (await this.check(prepared, context, [], client)) ?? (await client.countedCall.create({ data })).id
        );
      }),
    );
  }

  /** Takes a count back. If that fails, the call stays counted, which errs on the safe side. */
  async takeBack({ call }: ServiceCall, id: bigint): Promise<void> {
    const remove = async (): Promise<unknown> => this.database.countedCall.deleteMany({ where: { id } });
    await withPriority(call.node.owner.id, remove).catch(() => {});
  }

  private *countsOf(prepared: ServiceCall, { timeZoneOf }: CheckContext): Iterable<Count> {
    const { owner } = prepared.call.node;
    const { nodeId, ownerId, serviceId, tool: name } = countedColumnsOf(prepared);
    const [ofNode, ofOwner] = [sql`"nodeId" = ${nodeId}`, sql`"ownerId" = ${ownerId}`];
    for (const { tool, limit, author } of authoredRules(prepared.tool)) {
      // A member's nodes count together, or they could have more calls by adding nodes.
      const whose = areTrusted(owner, author) ? ofNode : sql`(${ofNode} OR ${ofOwner})`;
      const where = sql`${whose} AND "serviceId" = ${serviceId} AND ${tool === ALL_TOOLS ? sql`true` : sql`tool = ${name}`}`;
      const covers = (call: ServiceCall): boolean => {
        const other = countedColumnsOf(call);
        return other.serviceId === serviceId && (tool === ALL_TOOLS || other.tool === name);
      };
      if (limit) yield { limit, where, covers, timeZone: timeZoneOf(author.id), rule: { tool, limit } };
    }
    // A cap's day follows the first admin's time zone, since a member could change their own to begin a new day.
    if (owner.limit)
      yield { limit: owner.limit, where: ofOwner, covers: () => true, timeZone: timeZoneOf(FIRST_ADMIN_ID) };
  }
}

/**
 * The times of the calls that count. One that is dated in the future counts from when that was first found, so the wait
 * is one period at most. Its date stays, since it may be the present clock that is wrong.
 */
function countedSince(where: Sql, since: Date, now: number): Sql {
  const [present, future] = [new Date(now), new Date(now + TOLERANCE_MS)];
  return sql`
    WITH found AS (
      UPDATE counted_calls SET "foundAt" = ${present}
      WHERE ${where} AND at > ${future} AND ("foundAt" IS NULL OR "foundAt" > ${future})
    )
    SELECT at FROM (
      SELECT CASE WHEN at > ${future} THEN least("foundAt", ${present}) ELSE at END AS at
      FROM counted_calls WHERE ${where} AND at >= ${since}) AS counted
    WHERE at >= ${since}`;
}

const countedColumnsOf = ({
  call,
  tool,
}: ServiceCall): Record<'nodeId' | 'ownerId' | 'serviceId' | 'tool', string> => ({
  nodeId: call.node.id,
  ownerId: call.node.owner.id,
  serviceId: tool.binding.serviceId,
  tool: storable(tool.original.name),
});

const waitOf = ({ per }: Limit, oldest: Date, now: number): number =>
  per === 'day' ? Infinity : oldest.getTime() + PERIOD_MS[per] - now;

function sayWait(ms: number, t: Translate): string {
  if (ms === Infinity) return t('Try again tomorrow.');
  const [seconds, minutes] = [Math.max(Math.ceil(ms / 1000), 2), Math.ceil(ms / 60_000)];
  return minutes > 1
    ? t('Try again in {minutes} minutes.', { minutes })
    : t('Try again in {seconds} seconds.', { seconds });
}
