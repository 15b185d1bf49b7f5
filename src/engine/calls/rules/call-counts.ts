import { Injectable } from '@nestjs/common';
import { maxBy } from 'es-toolkit/array';
import type { Translate } from '../../../contracts/language.js';
import { ALL_TOOLS, describeLimit, type Limit } from '../../../contracts/rules.js';
import { dayStarts } from '../../../platform/calendar.js';
import { Database, type Transaction } from '../../../platform/database/database.js';
import { storable } from '../../../platform/text.js';
import { HOUR_MS } from '../../../platform/time.js';
import type { ServiceCall } from '../call.js';
import { type CheckContext, notRun, type Ruling } from './checks.js';

const PERIOD_MS = { minute: 60_000, hour: HOUR_MS };

export const isLimited = ({ tool }: ServiceCall): boolean => tool.rules.some(({ limit }) => limit);

/** Counts the calls that run under a limit. A minute and an hour are the last ones, and a day is the calendar's. */
@Injectable()
export class CallCounts {
  constructor(private readonly database: Database) {}

  /** @returns a refusal, if a limit is used up */
  async check(
    prepared: ServiceCall,
    context: CheckContext,
    client: Transaction = this.database,
  ): Promise<Ruling | undefined> {
    const { t, now, timeZone } = context;
    const { tool: ownName, ...binding } = keyOf(prepared);
    const reached = [];
    for (const { tool, limit } of prepared.tool.rules) {
      if (!limit) continue;
      const since =
        limit.per === 'day' ? dayStarts(1, timeZone, now)[0] : new Date(now - PERIOD_MS[limit.per] + 1);
      const oldest = await client.countedCall.findFirst({
        where: { ...binding, tool: tool === ALL_TOOLS ? undefined : ownName, at: { gte: since } },
        orderBy: { at: 'desc' },
        skip: limit.calls - 1,
      });
      if (oldest) reached.push({ rule: { tool, limit }, waitMs: waitOf(limit, oldest.at, now) });
    }
    const last = maxBy(reached, ({ waitMs }) => waitMs);
    if (!last) return undefined;
    const reasons = [describeLimit(last.rule.limit, t), sayWait(last.waitMs, t)];
    return { verdict: 'refuse', text: notRun(prepared.call, reasons, t), rule: last.rule };
  }

  /** Checks and counts in one step. @returns a refusal, or the id by which the count can be taken back */
  take(prepared: ServiceCall, context: CheckContext): Promise<Ruling | bigint> {
    return this.database.$transaction(async (client) => {
      await client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`limits ${prepared.call.node.id}`}))`;
      const data = { ...keyOf(prepared), at: new Date(context.now) };
      return (await this.check(prepared, context, client)) ?? (await client.countedCall.create({ data })).id;
    });
  }

  /** If that fails the call stays counted, which errs on the side of the limit. */
  async takeBack(id: bigint): Promise<void> {
    await this.database.countedCall.deleteMany({ where: { id } }).catch(() => {});
  }
}

const keyOf = ({ call, tool }: ServiceCall): { nodeId: string; serviceId: string; tool: string } => ({
  nodeId: call.node.id,
  serviceId: tool.binding.serviceId,
  tool: storable(tool.original.name),
});

const waitOf = ({ per }: Limit, oldest: Date, now: number): number =>
  per === 'day' ? Infinity : oldest.getTime() + PERIOD_MS[per] - now;

function sayWait(ms: number, t: Translate): string {
  if (ms === Infinity) return t('Try again tomorrow.', '请明天再试。');
  const [seconds, minutes] = [Math.max(Math.ceil(ms / 1000), 2), Math.ceil(ms / 60_000)];
  return minutes > 1
    ? t(`Try again in ${minutes} minutes.`, `请在 ${minutes} 分钟后再试。`)
    : t(`Try again in ${seconds} seconds.`, `请在 ${seconds} 秒后再试。`);
}
