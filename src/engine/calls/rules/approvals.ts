import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Translate } from '../../../contracts/language.js';
import { withPriority } from '../../../platform/database/priority-pool.js';
import { Sealer } from '../../../platform/secrets/sealer.js';
import { limits } from '../../../platform/settings/limits.js';
import { type ApprovalRequest, type ApprovalState, ApprovalStore } from '../../state/approval-store.js';
import type { Owner } from '../../state/records.js';
import { type Call, type CallOutcome, failure, isGone, type ServiceCall, textLimitsOf } from '../call.js';
import { randomTicket } from '../tickets.js';
import { WaitingLines } from '../waiting-lines.js';
import { notRun } from './checks.js';
import { hashCall, heldOutcome, sealCall } from './held-call.js';

const POLL_MS = 250;
/** A person may be slow to decide, and after this wait the speaker says so. */
const PENDING_WAIT_MS = 5000;
/** The wait ends before the deadline, so that the reply carries the approval's ticket, which any replica knows. */
const DEADLINE_SHARE = 0.7;

/** Approvals as the caller meets them: it asks, and hears what has become of its call. */
@Injectable()
export class Approvals {
  constructor(
    private readonly store: ApprovalStore,
    private readonly sealer: Sealer,
    private readonly lines: WaitingLines,
  ) {}

  async ask(
    prepared: ServiceCall,
    approver: Owner,
    request: ApprovalRequest,
    t: Translate,
  ): Promise<CallOutcome> {
    const { call } = prepared;
    const fields = {
      // A confirmed call that now needs approval too is still the same request.
      id: call.requestId ?? randomUUID(),
      nodeId: call.node.id,
      ownerId: approver.id,
      callHash: hashCall(prepared, this.sealer),
      ticket: randomTicket(),
      call: sealCall(prepared, this.sealer),
    };
    const ticket = await this.store.create(fields, request);
    if (ticket) {
      const isFollowUp = ticket !== fields.ticket;
      if (!isFollowUp) call.requestId = fields.id;
      const state = { ticket, status: 'pending', outcome: null } as const;
      return { ...(await this.tell(call, state, continueNameOf(prepared), t)), isFollowUp };
    }
    const reason = t(
      'It needs approval, and {pendingApprovals} calls are already waiting for that. Try again when one has been decided.',
      { pendingApprovals: limits.pendingApprovals },
    );
    return failure('refused', notRun(call, [reason], t));
  }

  /** Answers a repeat with the state of the same call, if that waits for approval, runs, or has ended unheard. */
  async join(prepared: ServiceCall, t: Translate): Promise<CallOutcome | undefined> {
    const { call } = prepared;
    const callHash = hashCall(prepared, this.sealer);
    const { front } = call.caller;
    // A schedule hears of every end by a message, and its next run is no repeat.
    const state = await this.store.openFor(call.node.id, callHash, front === 'schedule' ? '' : front);
    if (!state) return undefined;
    const outcome = await this.tell(call, state, continueNameOf(prepared), t);
    const text = t('This was not run again: the same call was approved earlier. Its result:');
    const content = [...(state.result ? [{ type: 'text', text } as const] : []), ...outcome.result.content];
    return { ...outcome, result: { ...outcome.result, content }, adaptations: ['joined'], isFollowUp: true };
  }

  /** Waits a while for the end of the node's approval with this ticket, on whichever replica it runs. */
  async follow(
    call: Call,
    ticket: string,
    continueName: string,
    t: Translate,
  ): Promise<CallOutcome | undefined> {
    const startedAt = performance.now();
    const longestMs = textLimitsOf(call).deadlineMs * DEADLINE_SHARE;
    for (;;) {
      const state = await withPriority(call.node.owner.id, () => this.store.byTicket(call.node.id, ticket));
      if (!state) return undefined;
      const waitMs =
        state.status === 'pending' ? PENDING_WAIT_MS : state.outcome === 'running' ? Infinity : 0;
      if (isGone(call) || performance.now() - startedAt + POLL_MS > Math.min(waitMs, longestMs))
        return { ...(await this.tell(call, state, continueName, t)), isFollowUp: true };
      await sleep(POLL_MS);
    }
  }

  private async tell(
    call: Call,
    state: ApprovalState,
    continueName: string,
    t: Translate,
  ): Promise<CallOutcome> {
    const { ticket, status, outcome } = state;
    const isOpen = status === 'pending' || outcome === 'running';
    const front = isOpen || isGone(call) ? call.caller.front : null;
    await withPriority(call.node.owner.id, () => this.store.setAwaited(call.node.id, ticket, front));
    if (isOpen) {
      const news =
        status === 'pending'
          ? t(
              "It has not been run yet: it needs a person's approval, which has been asked for. Tell the user so.",
            )
          : t('It was approved, and is still running. Do not repeat it.');
      const next = t(
        'To learn how it ends, {by, select, repeat {make the original call again, or } other {}}call {tool} with ticket {ticket}',
        { by: call.caller.agrees.by, tool: continueName, ticket },
      );
      return heldOutcome(call, t.sentences(news, next), { verdict: 'approve', tool: continueName, ticket });
    }
    if (!isGone(call)) this.lines.withdraw(call, ticket);
    return sayEnd(state, t);
  }
}

/** The outcome of an approval that has ended. */
export function sayEnd({ status, outcome, result }: ApprovalState, t: Translate): CallOutcome {
  if (result && outcome && outcome !== 'lost' && outcome !== 'running') return { status: outcome, result };
  if (status === 'approved')
    return failure(
      'failed',
      t('The call failed: it was approved, but Switchboard stopped before it ended. The tool may have run.'),
    );
  return failure('refused', status === 'denied' ? deniedText(t) : expiredText(t));
}

const continueNameOf = ({ tool }: ServiceCall): string => tool.builtInNames.continue_call ?? '';

export const deniedText = (t: Translate): string => t('It was not run: its approval was denied.');

export const expiredText = (t: Translate): string =>
  t('It was not run: nobody approved it within ten minutes.');
