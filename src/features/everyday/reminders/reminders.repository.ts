import { Injectable } from '@nestjs/common';
import type { Schedule, When } from '../../../contracts/schedule.js';
import type { NodeRecord } from '../../../engine/state/records.js';
import { Database, type Transaction } from '../../../platform/database/database.js';
import { Prisma } from '../../../platform/database/generated/client.js';
import { contains, type Paging, type Sql, sql } from '../../../platform/database/sql.js';
import { Problem } from '../../../platform/errors/problem.js';
import type { List } from '../../../platform/http/dto.js';
import { ownerScope, type Principal } from '../../../platform/http/principal.js';
import { limits } from '../../../platform/settings/limits.js';

export interface Reminder {
  id: number;
  nodeId: string;
  /** A watchdog stands for a call that is running. It fires only if the call's end is never stored. */
  kind: 'reminder' | 'call' | 'watchdog';
  text: string;
  call: string | null;
  dueAt: Date;
  schedule: Schedule | null;
  firedAt: Date | null;
  mayHaveRun: boolean;
}

export type ListedReminder = Reminder & { nodeName: string; ownerId: string };

export type NewReminder = Pick<Reminder, 'kind' | 'text'> & Partial<Pick<Reminder, 'call'>> & When;

/** What a firing sends has this source, and so replaces what an earlier firing has left waiting. */
export const sourceOf = (id: number): string => `reminder ${id}`;

/** It matches a stored `repeat`, in JavaScript and in SQL. */
const FREQUENT = /(minutes|hours)$/;

const WITH_NODES = sql`
  SELECT r.*, name AS "nodeName", "ownerId" FROM reminders r JOIN nodes ON nodes.id = "nodeId" WHERE kind <> 'watchdog'`;

const columnsOf = ({ dueAt, schedule }: When): Pick<Prisma.ReminderCreateInput, 'dueAt' | 'schedule'> => ({
  dueAt: new Date(dueAt),
  schedule: schedule ? { ...schedule } : Prisma.DbNull,
});

@Injectable()
export class RemindersRepository {
  constructor(private readonly database: Database) {}

  /** The soonest first. */
  list(
    principal: Principal,
    { nodeId, q, ...paging }: Paging & { nodeId?: string; q: string },
  ): Promise<List<ListedReminder>> {
    return this.database.page(
      sql`${WITH_NODES} AND ${ownerScope(principal)} AND ${nodeId ? sql`"nodeId" = ${nodeId}` : sql`true`}
        AND ${contains(sql`text`, q)} ORDER BY "dueAt", r.id`,
      paging,
    );
  }

  /** @throws Problem */
  async find(principal: Principal, id: string): Promise<ListedReminder> {
    const [found] = await this.database.rows<ListedReminder>(
      sql`${WITH_NODES} AND ${hasId(id)} AND ${ownerScope(principal)}`,
    );
    if (!found) throw new Problem('reminder_not_found');
    return found;
  }

  /** The same reminder is not set twice, since a model may repeat its call. @returns its id @throws Problem */
  add(node: NodeRecord, { kind, text, call, ...when }: NewReminder): Promise<number> {
    const { id: nodeId, owner } = node;
    return this.database.change(async (transaction) => {
      // The lock on the node waits for a hand-over, which would otherwise leave this one to the new owner.
      const [isOwn] = await transaction.$queryRaw<object[]>`
        SELECT id, pg_advisory_xact_lock(hashtext(${`reminders of ${owner.id}`}))::text
        FROM nodes WHERE id = ${nodeId} AND "ownerId" = ${owner.id} FOR SHARE`;
      if (!isOwn) throw new Problem('node_not_found');
      const [same] = await transaction.$queryRaw<{ id: number }[]>`
        SELECT id FROM reminders WHERE "nodeId" = ${nodeId} AND "dueAt" = ${new Date(when.dueAt)} AND kind = 'reminder'
          AND kind = ${kind} AND text = ${text} AND schedule->>'repeat' IS NOT DISTINCT FROM ${when.schedule?.repeat ?? null}`;
      if (same) return same.id;
      await assertRoom(transaction, node, kind);
      await assertMayRepeat(transaction, owner.id, when);
      return (await transaction.reminder.create({ data: { nodeId, kind, text, call, ...columnsOf(when) } }))
        .id;
    });
  }

  /** @throws Problem */
  assertRoomForCall(node: NodeRecord): Promise<void> {
    return assertRoom(this.database, node, 'call');
  }

  /** @throws Problem */
  async update({ id, ownerId }: ListedReminder, text: string, when?: When): Promise<void> {
    const { count } = await this.database.change(async (transaction) => {
      await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`reminders of ${ownerId}`}))`;
      if (when) await assertMayRepeat(transaction, ownerId, when, id);
      return transaction.reminder.updateMany({ where: { id }, data: { text, ...(when && columnsOf(when)) } });
    });
    if (count === 0) throw new Problem('reminder_not_found');
  }

  /** @returns what was deleted, if the node had it */
  delete(nodeId: string, id: string): Promise<Reminder | undefined> {
    return this.database.change(async (transaction) => {
      const [deleted] = await transaction.$queryRaw<Reminder[]>`
        DELETE FROM reminders r WHERE ${hasId(id)} AND "nodeId" = ${nodeId} AND kind <> 'watchdog' RETURNING *`;
      return deleted;
    });
  }
}

const hasId = (id: string): Sql => (/^\d{1,9}$/.test(id) ? sql`r.id = ${Number(id)}` : sql`false`);

/** @throws Problem */
async function assertRoom(transaction: Transaction, { id, owner }: NodeRecord, kind: string): Promise<void> {
  const caps: [number, Sql][] = [
    [kind === 'call' ? limits.laterCalls : limits.reminders.node, sql`"nodeId" = ${id} AND kind = ${kind}`],
  ];
  if (owner.role !== 'admin')
    caps.push([
      limits.reminders.member,
      sql`"nodeId" IN (SELECT id FROM nodes WHERE "ownerId" = ${owner.id})`,
    ]);
  for (const [limit, where] of caps)
    if (await transaction.$executeRaw`SELECT FROM reminders WHERE ${where} OFFSET ${limit - 1} LIMIT 1`)
      throw new Problem('too_many_reminders', { limit });
}

/** Thousands that fire every few minutes would keep the database and the outbox busy for everyone. @throws Problem */
async function assertMayRepeat(
  transaction: Transaction,
  ownerId: string,
  { schedule }: When,
  id = 0,
): Promise<void> {
  if (!FREQUENT.test(schedule?.repeat ?? '')) return;
  const [{ count }] = await transaction.$queryRaw<[{ count: number }]>`
    SELECT count(*)::int FROM reminders r JOIN nodes n ON n.id = "nodeId" JOIN users u ON u.id = "ownerId"
    WHERE u.id = ${ownerId} AND role <> 'admin' AND r.id <> ${id} AND schedule->>'repeat' ~ ${FREQUENT.source}`;
  if (count >= limits.frequentReminders)
    throw new Problem('too_many_reminders', { limit: limits.frequentReminders });
}
