import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import pRetry from 'p-retry';
import pTimeout from 'p-timeout';
import type { Call } from '../../engine/calls/call.js';
import { asProgram } from '../../engine/calls/caller.js';
import { Calls } from '../../engine/calls/calls.js';
import { deniedText } from '../../engine/calls/rules/approvals.js';
import { withConsent } from '../../engine/calls/rules/held-call.js';
import { APPROVAL_LIFETIME_MS, ApprovalStore } from '../../engine/state/approval-store.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { Registry } from '../../engine/state/registry.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List } from '../../platform/http/dto.js';
import { canSeeBodies, confinedTo, type Principal } from '../../platform/http/principal.js';
import type { ApprovalDto, ApprovalQuery } from './approvals.dto.js';
import { ApprovalsRepository, type Decider } from './approvals.repository.js';

/** So that the answer to most approvals already says how the call ended. */
const WAIT_FOR_OUTCOME_MS = 2000;
const WAIT_FOR_COMMIT_MS = 10_000;
const RETRIES = { retries: Infinity, minTimeout: 100, maxTimeout: 2000, unref: true };

@Injectable()
export class ApprovalsService {
  constructor(
    private readonly repository: ApprovalsRepository,
    private readonly store: ApprovalStore,
    private readonly registry: Registry,
    private readonly calls: Calls,
    private readonly preferences: PreferenceStore,
  ) {}

  async list(principal: Principal, query: ApprovalQuery): Promise<List<ApprovalDto>> {
    const { items, total } = await this.repository.list(principal, query);
    return { items: items.map((approval) => asSeenBy(principal, approval)), total };
  }

  async get(principal: Principal, id: string): Promise<ApprovalDto> {
    return asSeenBy(principal, await this.repository.find(principal, id));
  }

  decide(principal: Principal, id: string, isApproved: boolean): Promise<ApprovalDto> {
    return this.settle(() => this.get(principal, id), isApproved, principal);
  }

  /** A link's token stands in for a principal, for its one approval. Its holder learns no user's name. */
  async getByLink(token: string): Promise<ApprovalDto> {
    return { ...(await this.repository.findByToken(token)), deciderName: null };
  }

  decideByLink(token: string, isApproved: boolean): Promise<ApprovalDto> {
    return this.settle(() => this.getByLink(token), isApproved, { role: 'link' });
  }

  private async settle(
    read: () => Promise<ApprovalDto>,
    isApproved: boolean,
    by: Decider,
  ): Promise<ApprovalDto> {
    const approval = await read();
    const deciding = this.store.whileDeciding(approval.id, () => this.decideAndRun(approval, isApproved, by));
    const decided = await pTimeout(deciding, {
      milliseconds: WAIT_FOR_COMMIT_MS,
      message: new Problem('decision_unconfirmed'),
    });
    if (!decided)
      throw new Problem((await read()).status === 'expired' ? 'approval_expired' : 'approval_decided');
    await pTimeout(decided.ended, { milliseconds: WAIT_FOR_OUTCOME_MS, message: false });
    // The decision stands, so an error now would mislead the person who made it.
    return read().catch(() => ({
      ...approval,
      status: isApproved ? 'approved' : 'denied',
      decidedBy: by.role,
      outcome: isApproved ? 'running' : null,
    }));
  }

  /** Resolves when the call has begun, or with nothing if the approval was no longer pending. */
  private async decideAndRun(
    approval: ApprovalDto,
    isApproved: boolean,
    by: Decider,
  ): Promise<{ ended: Promise<unknown> } | undefined> {
    const { id, nodeId } = approval;
    const [decisionId, startedAt] = [randomUUID(), performance.now()];
    const held = await this.repository.decide(approval, isApproved, by, decisionId).catch(async (error) => {
      // Only the answer to the commit may have been lost. Nobody else would run the call, so this must find out.
      const stored = await pRetry(() => this.repository.decidedWith(id, decisionId), RETRIES);
      if (!stored) throw error;
      return stored;
    });
    if (!held) return undefined;

    const { deciderName } = held;
    const consent = {
      verdict: 'approve',
      approvedBy: isApproved ? by.role : undefined,
      deciderName,
    } as const;
    // Its caller has had a reply already, so the call has no limits. The result is stored whole.
    const call = { node: this.registry.node(nodeId), ...withConsent(held, asProgram(held.view), consent) };
    const refusal = this.refusalOf(call, isApproved, performance.now() - startedAt);
    const running = this.calls.call({ ...call, refusal });
    return { ended: isApproved ? this.store.track(id, running) : Promise.resolve() };
  }

  private refusalOf({ caller, node }: Call, isApproved: boolean, waitedMs: number): string | undefined {
    const { t } = this.preferences.ofNode(node);
    if (!isApproved) return deniedText(t);
    if (waitedMs > APPROVAL_LIFETIME_MS)
      return t('It was not run: the database was away for over ten minutes after it was approved.');
    if ((caller.setBy ?? caller.front) !== 'endpoint' || node.isEnabled) return undefined;
    return t('It was not run: its node has been disabled.');
  }
}

const asSeenBy = (principal: Principal, approval: ApprovalDto): ApprovalDto => ({
  ...approval,
  ...(!canSeeBodies(principal) && { arguments: {}, summary: undefined, steps: approval.steps && [] }),
  ...(confinedTo(principal) && { deciderName: null }),
});
