import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { pick, pickBy } from 'es-toolkit/object';
import pTimeout from 'p-timeout';
import { sayFault } from '../../../contracts/faults.js';
import { copyJson } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import type { Schema } from '../../../contracts/schema.js';
import {
  type CallOutcome,
  type Consent,
  failure,
  type ServiceCall,
  shortNameOf,
} from '../../../engine/calls/call.js';
import { Calls, type LaterStore } from '../../../engine/calls/calls.js';
import { summaryOf } from '../../../engine/calls/home/summary.js';
import { type Later, reportOf, sayWhen } from '../../../engine/calls/later.js';
import { textOfResult } from '../../../engine/calls/replies.js';
import {
  type HeldCall,
  heldCallOf,
  sayArguments,
  shownArguments,
  withConsent,
} from '../../../engine/calls/rules/held-call.js';
import type { Decision } from '../../../engine/calls/rules/decision.js';
import { messageFrom, MessageStore, type NewMessage } from '../../../engine/state/message-store.js';
import { PreferenceStore } from '../../../engine/state/preference-store.js';
import type { NodeRecord } from '../../../engine/state/records.js';
import { Registry } from '../../../engine/state/registry.js';
import { hasParameter } from '../../../engine/toolset/values.js';
import { Batcher } from '../../../platform/database/batcher.js';
import { Database, type Transaction } from '../../../platform/database/database.js';
import { withPriority } from '../../../platform/database/priority-pool.js';
import { Problem } from '../../../platform/errors/problem.js';
import { maskNamedValue } from '../../../platform/secrets/masking.js';
import { Sealer } from '../../../platform/secrets/sealer.js';
import { limits } from '../../../platform/settings/limits.js';
import { clip, storable } from '../../../platform/text.js';
import { type Reminder, RemindersRepository, sourceOf } from './reminders.repository.js';

const OVERDUE_MS = 10 * 60_000;
/** A watchdog waits this much longer than its call may run. */
const WATCHDOG_MARGIN_MS = 30_000;
const REASON_CHARACTERS = 400;

interface StoredCall extends HeldCall {
  consent: Omit<Consent, 'target'>;
}

/** A call whose occurrence is used up, and which must therefore run now or never. */
export interface StartedCall {
  node: NodeRecord;
  stored: StoredCall;
  /** What the call is, and for when it was set. */
  text: string;
  time: string;
  watchdogId: number;
  source: string;
}

/** Stores calls for later, and runs each at most once. */
@Injectable()
export class LaterCalls implements LaterStore, OnApplicationShutdown {
  /** By the id of its watchdog, each call that runs in this process. */
  private readonly running = new Map<number, Promise<void>>();
  /** By the id of its watchdog, each call whose end is not stored yet, with the report of its failure or its routine's reply. */
  private readonly ended = new Map<number, NewMessage | undefined>();
  private readonly saving = new Batcher('the end of calls for later', 0, () => this.save());

  constructor(
    private readonly repository: RemindersRepository,
    private readonly calls: Calls,
    private readonly messages: MessageStore,
    private readonly registry: Registry,
    private readonly preferences: PreferenceStore,
    private readonly database: Database,
    private readonly sealer: Sealer,
  ) {
    calls.later = this;
  }

  async onApplicationShutdown(): Promise<void> {
    await pTimeout(Promise.all(this.running.values()), { milliseconds: 1000, message: false });
    await this.saving.flush();
  }

  /** Call this in the transaction that uses up the occurrence. @returns the call to run after the commit, or why it is dropped */
  async begin(
    transaction: Transaction,
    { id, text, call, mayHaveRun }: Reminder,
    node: NodeRecord,
    dueAt: number,
  ): Promise<StartedCall | string> {
    const { t } = this.preferences.ofNode(node);
    const stored = this.sealer.openJson(call ?? '') as StoredCall;
    const time = this.preferences.sayTimeTo(node, dueAt);
    const reason =
      (mayHaveRun && t('It comes from a backup, and may have run before the restore.')) ||
      (Date.now() - dueAt > OVERDUE_MS && t('It was over ten minutes overdue.')) ||
      ((stored.setBy ?? stored.front) === 'endpoint' && !node.isEnabled && t('Its node has been disabled.'));
    if (reason) return t('The call of {text}, set for {time}, was not run. {reason}', { text, time, reason });

    const { timeoutMs = 0 } = this.registry.services.get(stored.target.serviceId)?.definition ?? {};
    const { id: watchdogId } = await transaction.reminder.create({
      data: {
        nodeId: node.id,
        kind: 'watchdog',
        text: t(
          'The call of {text}, set for {time}, may not have run: Switchboard stopped before it ended.',
          { text, time },
        ),
        dueAt: new Date(Date.now() + timeoutMs + WATCHDOG_MARGIN_MS),
      },
    });
    return { node, stored, text, time, watchdogId, source: sourceOf(id) };
  }

  run(started: StartedCall): void {
    const id = started.watchdogId;
    this.running.set(
      id,
      this.runAndReport(started).finally(() => this.running.delete(id)),
    );
  }

  /** Whether this process will still store the end of a watchdog's call. */
  isWatching(watchdogId: number): boolean {
    return this.running.has(watchdogId) || this.ended.has(watchdogId);
  }

  private async runAndReport({ node, stored, text, time, watchdogId, source }: StartedCall): Promise<void> {
    const terms = { view: stored.view, limits: null, agrees: { by: 'nobody' } } as const;
    const call = withConsent({ setBy: stored.front, ...stored, front: 'schedule' }, terms, stored.consent);
    const { status, result, hasNews } = await this.calls.call({ node, ...call });
    const { t } = this.preferences.ofNode(node);
    const reply = textOfResult(result, t);
    const reason = clip(reply, REASON_CHARACTERS);
    const report =
      (hasNews && reply) ||
      (status === 'held'
        ? t('The call of {text}, set for {time}, waits for approval.', { text, time })
        : status !== 'ok' &&
          t('The call of {text}, set for {time}, did not succeed. {reason}', { text, time, reason }));
    this.ended.set(
      watchdogId,
      report ? { ...messageFrom(node), kind: 'outcome', source, ...reportOf(report) } : undefined,
    );
    this.saving.schedule();
  }

  private async save(): Promise<void> {
    const ids = [...this.ended.keys()];
    if (ids.length === 0) return;
    const reports = ids.flatMap((id) => this.ended.get(id) ?? []);
    await this.database.change(async (transaction) => {
      await transaction.$executeRaw`DELETE FROM reminders WHERE id = ANY(${ids}::int[]) AND kind = 'watchdog'`;
      await this.messages.post(transaction, reports);
    });
    for (const id of ids) this.ended.delete(id);
  }

  async refusalFor(node: NodeRecord, t: Translate): Promise<CallOutcome | undefined> {
    return withPriority(node.owner.id, () => this.repository.assertRoomForCall(node)).then(
      () => undefined,
      (error: unknown) => refusalOf(error, t),
    );
  }

  async store(prepared: ServiceCall, { verdict }: Decision, t: Translate): Promise<CallOutcome> {
    const { call } = prepared;
    const { node } = call;
    const { dueAt, schedule } = call.later as Later;
    const from = prepared.plan?.from;
    const what = from ? t('from step {number}', { number: from + 1 }) : sayCall(prepared, t);
    const text = storable(clip(`${shortNameOf(call)} (${what})`, limits.reminderCharacters));
    const consent = {
      ...(call.consent && pick(call.consent, ['approvedBy', 'deciderName'])),
      // A routine's consents are in its run.
      verdict: prepared.plan ? 'allow' : (verdict as Consent['verdict']),
    };
    const needsApproval = schedule && prepared.plan && verdict !== 'allow';
    const stored: StoredCall = { ...heldCallOf(prepared), later: undefined, consent };
    try {
      const reminder = { kind: 'call', text, call: this.sealer.sealJson(stored), dueAt, schedule } as const;
      const id = await withPriority(node.owner.id, () => this.repository.add(node, reminder));
      const reply = t.sentences(
        t('Not run yet: {text} will run later, as number {id}.', { text, id: `${id}` }),
        sayWhen({ dueAt, schedule }, this.preferences.timeZoneOf(node.owner.id), t),
        needsApproval && t('Each run will wait for approval, since it needs consent.'),
      );
      return { status: 'ok', isOurText: true, result: { content: [{ type: 'text', text: reply }] } };
    } catch (error) {
      return refusalOf(error, t);
    }
  }
}

function refusalOf(error: unknown, t: Translate): CallOutcome {
  if (error instanceof Problem) return failure('refused', sayFault(t, error));
  throw error;
}

/** The model and the node's channels get this text, so it leaves out the parameters that the owner has fixed or hidden. */
function sayCall(prepared: ServiceCall, t: Translate): string {
  const { schema, tool } = prepared.tool;
  const isOpen = (name: string): boolean =>
    hasParameter(tool.inputSchema as Schema, name) || !hasParameter(schema, name);
  const all = copyJson(shownArguments(prepared), maskNamedValue);
  // A summary without the fixed room or device would name other devices than the call reaches.
  const summary = Object.keys(all).every(isOpen) ? summaryOf(prepared, all, t) : undefined;
  return (
    summary ??
    sayArguments(
      pickBy(all, (_, name) => isOpen(name)),
      t,
    )
  );
}
