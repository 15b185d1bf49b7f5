import { Injectable } from '@nestjs/common';
import {
  messageFrom,
  messageIdOf,
  MessageStore,
  type NewMessage,
} from '../../../engine/state/message-store.js';
import { PreferenceStore } from '../../../engine/state/preference-store.js';
import type { NodeRecord } from '../../../engine/state/records.js';
import { Registry } from '../../../engine/state/registry.js';
import { Alarm } from '../../../platform/alarm.js';
import { Announcer } from '../../../platform/cluster/announcer.js';
import { Batcher } from '../../../platform/database/batcher.js';
import { Database, type Transaction } from '../../../platform/database/database.js';
import { sql } from '../../../platform/database/sql.js';
import { DAY_MS, systemClock } from '../../../platform/time.js';
import { LaterCalls, type StartedCall } from './later-calls.js';
import { lastOccurrence, nextOccurrence } from './occurrences.js';
import { type Reminder, sourceOf } from './reminders.repository.js';

/** So many fire in one transaction, which a caller of the embedded database may have to wait for. */
const BATCH = 50;
/** The alarm also rings this much earlier, which gives a sleeping database time to open. */
const WAKE_MS = 10_000;
const LATE_MS = 30_000;
/** What is due but locked is being fired by another replica, which may die before it commits. */
const RETRY_MS = 250;

/** Fires reminders and calls for later. Every replica does, and a row's lock lets only one of them fire it. */
@Injectable()
export class Scheduler {
  private readonly firing = new Batcher('the reminders that are due', 0, () => this.fireDue());
  private readonly alarm = new Alarm(systemClock, (hasGoneBack) => {
    this.mayHaveGoneBack ||= hasGoneBack;
    this.firing.schedule();
  });
  private mayHaveGoneBack = true;
  private startedAt?: number;

  constructor(
    private readonly database: Database,
    private readonly messages: MessageStore,
    private readonly laterCalls: LaterCalls,
    private readonly registry: Registry,
    private readonly preferences: PreferenceStore,
    announcer: Announcer,
  ) {
    announcer.on((changes) => (!changes || changes.reminders) && this.firing.schedule());
  }

  start(): void {
    this.startedAt = Date.now();
    this.firing.schedule();
  }

  stop(): void {
    this.startedAt = undefined;
    this.alarm.set();
  }

  private async fireDue(): Promise<void> {
    if (!this.startedAt) return;
    if (this.mayHaveGoneBack) await this.followClockBack();
    const [{ dueAt = null } = {}] = await this.database.rows<{ dueAt?: Date | null }>(
      sql`SELECT min("dueAt") AS "dueAt" FROM reminders`,
    );
    if (!dueAt) return this.alarm.set();
    const ringAt = [dueAt.getTime() - WAKE_MS, dueAt.getTime()].find((time) => time > Date.now());
    if (ringAt) return this.alarm.set(ringAt);
    // The change announces itself, which brings this back for the next batch.
    const calls = await this.database.change((transaction) => this.fireBatch(transaction));
    for (const call of calls) this.laterCalls.run(call);
    this.alarm.set(Date.now() + RETRY_MS);
  }

  private async fireBatch(transaction: Transaction): Promise<StartedCall[]> {
    const now = Date.now();
    const due = await transaction.$queryRaw<Reminder[]>`
      SELECT * FROM reminders WHERE "dueAt" <= ${new Date(now)} ORDER BY "dueAt" LIMIT ${BATCH} FOR UPDATE SKIP LOCKED`;
    const [messages, calls]: [NewMessage[], StartedCall[]] = [[], []];
    const moved: { id: number; dueAt: Date | null }[] = [];
    for (const reminder of due.toSorted((a, b) => Number(a.dueAt) - Number(b.dueAt) || a.id - b.id)) {
      const { id, nodeId, schedule, firedAt } = reminder;
      // This replica may not have heard of a new node yet.
      const node = this.registry.nodes.get(nodeId);
      if (!node) continue;
      // A watchdog falls due too early if the clock has jumped, or the database was away when its call ended.
      if (this.laterCalls.isWatching(id)) {
        moved.push({ id, dueAt: new Date(now + LATE_MS) });
        continue;
      }
      moved.push({ id, dueAt: schedule && new Date(await nextOccurrence(schedule, now)) });
      // Of several occurrences that were missed, only the last one fires.
      const time = (schedule && (await lastOccurrence(schedule, now))) ?? reminder.dueAt.getTime();
      if (firedAt && schedule && time <= firedAt.getTime() && firedAt.getTime() <= now) continue;
      const message = { ...messageFrom(node), id: messageIdOf(nodeId, id, time), source: sourceOf(id) };
      if (reminder.kind !== 'call') {
        messages.push({ ...message, ...this.wordingOf(reminder, node, time) });
        continue;
      }
      const started = await this.laterCalls.begin(transaction, reminder, node, time);
      if (typeof started === 'string')
        messages.push({ ...message, kind: 'outcome', text: started, line: started });
      else calls.push(started);
    }
    await this.messages.post(transaction, messages);
    await transaction.$executeRaw`
      WITH moved AS (SELECT * FROM json_to_recordset(${JSON.stringify(moved)}::json) AS moved(id int, "dueAt" timestamptz)),
      ended AS (DELETE FROM reminders WHERE id = ANY(array(SELECT id FROM moved WHERE "dueAt" IS NULL)))
      UPDATE reminders r SET "dueAt" = (SELECT "dueAt" FROM moved WHERE id = r.id), "firedAt" = ${new Date(now)}, "mayHaveRun" = false
      WHERE id = ANY(array(SELECT id FROM moved WHERE "dueAt" IS NOT NULL))`;
    return calls;
  }

  private wordingOf(
    { kind, text }: Reminder,
    node: NodeRecord,
    dueAt: number,
  ): Pick<NewMessage, 'kind' | 'text' | 'line'> {
    if (kind === 'watchdog') return { kind: 'outcome', text, line: text };
    const { t } = this.preferences.ofNode(node);
    const time = this.preferences.sayTimeTo(node, dueAt);
    const isLate = dueAt < (this.startedAt ?? 0) || Date.now() - dueAt > LATE_MS;
    return {
      kind: 'reminder',
      text: isLate ? t('Late reminder, due {time}: {text}', { time, text }) : t('Reminder: {text}', { text }),
      line: t('Reminder, due {time}: {text}', { time, text }),
    };
  }

  /** What fired while the clock was days ahead would otherwise stay silent until that date. */
  private async followClockBack(): Promise<void> {
    const now = Date.now();
    const ahead = await this.database.rows<Reminder>(
      sql`SELECT id, schedule FROM reminders WHERE "firedAt" > ${new Date(now + DAY_MS)}`,
    );
    for (const { id, schedule } of ahead) {
      if (!schedule) continue;
      const dueAt = new Date(await nextOccurrence(schedule, now));
      await this.database.change(({ reminder }) =>
        reminder.updateMany({ where: { id, dueAt: { gt: dueAt } }, data: { dueAt } }),
      );
    }
    this.mayHaveGoneBack = false;
  }
}
