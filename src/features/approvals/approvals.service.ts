import { Injectable } from '@nestjs/common';
import pTimeout from 'p-timeout';
import type { Call } from '../../engine/calls/call.js';
import { asProgram } from '../../engine/calls/caller.js';
import { Calls } from '../../engine/calls/calls.js';
import { deniedText } from '../../engine/calls/rules/approvals.js';
import { withConsent } from '../../engine/calls/rules/held-call.js';
import { ApprovalStore } from '../../engine/state/approval-store.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { Registry } from '../../engine/state/registry.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List } from '../../platform/http/dto.js';
import { canSeeBodies, type Principal } from '../../platform/http/principal.js';
import type { ApprovalDto, ApprovalQuery } from './approvals.dto.js';
import { ApprovalsRepository } from './approvals.repository.js';

/** So that the answer to most approvals already says how the call ended. */
const WAIT_FOR_OUTCOME_MS = 2000;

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
    return this.settle(() => this.repository.find(principal, id), isApproved, principal.role);
  }

  /** A link's token stands in for a principal, for its one approval. */
  getByLink(token: string): Promise<ApprovalDto> {
    return this.repository.findByToken(token);
  }

  decideByLink(token: string, isApproved: boolean): Promise<ApprovalDto> {
    return this.settle(() => this.repository.findByToken(token), isApproved, 'link');
  }

  private async settle(
    read: () => Promise<ApprovalDto>,
    isApproved: boolean,
    by: string,
  ): Promise<ApprovalDto> {
    const approval = await read();
    const { id, nodeId } = approval;
    const held = await this.repository.decide(approval, isApproved, by);
    if (!held)
      throw new Problem((await read()).status === 'expired' ? 'approval_expired' : 'approval_decided');

    const consent = { verdict: 'approve', approvedBy: isApproved ? by : undefined } as const;
    // Its caller has had a reply already, so the call has no limits. The result is stored whole.
    const call = { node: this.registry.node(nodeId), ...withConsent(held, asProgram(held.view), consent) };
    const running = this.calls.call({ ...call, refusal: this.refusalOf(call, isApproved) });
    if (isApproved)
      await pTimeout(this.store.track(id, running), { milliseconds: WAIT_FOR_OUTCOME_MS, message: false });
    return read();
  }

  private refusalOf({ caller, node }: Call, isApproved: boolean): string | undefined {
    const { t } = this.preferences.of(node.owner.id);
    if (!isApproved) return deniedText(t);
    if (caller.front !== 'endpoint' || node.isEnabled) return undefined;
    return t('It was not run: its node has been disabled.');
  }
}

const asSeenBy = (principal: Principal, approval: ApprovalDto): ApprovalDto =>
  canSeeBodies(principal) ? approval : { ...approval, arguments: {}, summary: undefined };
