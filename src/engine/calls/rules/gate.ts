import { Injectable } from '@nestjs/common';
import { canonicalJson } from '../../../contracts/json.js';
import { withPriority } from '../../../platform/database/priority-pool.js';
import { limits } from '../../../platform/settings/limits.js';
import { PreferenceStore } from '../../state/preference-store.js';
import {
  type CallOutcome,
  failure,
  isForService,
  type PreparedCall,
  type Ran,
  type ServiceCall,
} from '../call.js';
import { InFlight } from '../in-flight.js';
import { Approvals } from './approvals.js';
import { approvalRequestOf, confirmationOutcome } from './asking.js';
import { CallCounts, isLimited } from './call-counts.js';
import { changedText, type CheckContext, noStepRun, notRun, type Ruling } from './checks.js';
import { Confirmations } from './confirmations.js';
import { contextOfStep, decide, type Decision } from './decision.js';

type Run = (decision: Decision) => Promise<Ran>;

const refusalOf = ({ text = '', rule }: Ruling): CallOutcome => ({ ...failure('refused', text), rule });

/** Applies the rules to a call: it refuses it, holds it for a person, or counts it and lets it run. */
@Injectable()
export class Gate {
  constructor(
    private readonly inFlight: InFlight,
    private readonly counts: CallCounts,
    private readonly confirmations: Confirmations,
    private readonly approvals: Approvals,
    private readonly preferences: PreferenceStore,
  ) {}

  async pass(prepared: PreparedCall, run: Run): Promise<Ran> {
    const { call } = prepared;
    const context = this.contextOf(prepared);
    const decision = decide(prepared, context);
    if (call.passOn) return passOn(prepared, decision, run, context);
    if (decision.verdict === 'refuse') return refusalOf(decision);
    // A built-in only finds, fetches or confirms another call. That call is counted, so the built-in must not be.
    if (!isForService(prepared)) return run(decision);
    // These consents count from here on, since the call now either runs, or is sealed until a person agrees.
    if (decision.run) call.run = decision.run;
    // A call that needs no consent must be tracked without a wait, or a burst could pass the limit of calls in flight.
    const { asks } = decision;
    const held =
      asks && (await withPriority(call.node.owner.id, () => this.hold(prepared, decision, asks, context)));
    // A call for later is counted when it runs.
    const ran =
      held ??
      (await (call.later
        ? run(decision)
        : this.inFlight.track(
            prepared,
            this.withinLimits(prepared, context, () => run(decision)),
          )));
    return ran.status === 'continued' ? ran : { rule: decision.rule, ...ran };
  }

  /** The decision that `pass` would apply now. */
  async preview(prepared: PreparedCall): Promise<Decision> {
    const context = this.contextOf(prepared);
    const decision = decide(prepared, context);
    if (decision.verdict === 'refuse' || !isForService(prepared)) return decision;
    return { ...decision, ...(await this.checkLimits(prepared, context)) };
  }

  private contextOf({ call: { node, later } }: PreparedCall): CheckContext {
    return {
      t: this.preferences.ofNode(node).t,
      timeZoneOf: (userId) => this.preferences.timeZoneOf(userId),
      now: later ? Date.parse(later.dueAt) : Date.now(),
      callsInFlight: this.inFlight.countOf(node.id),
    };
  }

  /** Asks a person. @returns the reply, or nothing if this call is itself the confirmation of an earlier one */
  private async hold(
    prepared: ServiceCall,
    ruling: Ruling,
    { verdict, approver }: NonNullable<Decision['asks']>,
    context: CheckContext,
  ): Promise<CallOutcome | undefined> {
    const { call } = prepared;
    const { t } = context;
    // A step is never held by itself. Its routine asks about it, together with the steps after it.
    if (call.step) return failure('held', notRun(call, [t("It needs a person's consent.")], t));
    if (call.caller.agrees.by === 'nobody' && !prepared.plan) {
      const reason = t("It now needs a person's consent, which it did not get when it was set.");
      return refusalOf({ ...ruling, text: notRun(call, [reason], t) });
    }
    if (verdict === 'approve') {
      const joined = await this.approvals.join(prepared, t);
      if (joined) return joined;
    } else if (call.caller.agrees.by === 'repeat' && (await this.confirmations.takeByRepeat(prepared)))
      return undefined;

    const refusal =
      checkSize(prepared, context) ?? (call.later ? undefined : await this.checkLimits(prepared, context));
    if (refusal) return refusalOf(refusal);
    if (verdict === 'approve') {
      const request = approvalRequestOf(prepared, ruling, approver, this.preferences.of(approver.id).t);
      return this.approvals.ask(prepared, approver, request, t);
    }
    const { ticket, isFollowUp } = await this.confirmations.ask(prepared);
    return { ...confirmationOutcome(prepared, ticket, context), isFollowUp };
  }

  private async checkLimits(prepared: ServiceCall, context: CheckContext): Promise<Ruling | undefined> {
    return prepared.plan?.from
      ? undefined
      : ((await this.counts.check(prepared, context)) ?? this.checkLimitsOfSteps(prepared, context));
  }

  /** A routine starts only if the limits leave room for each step, after those before it. */
  private async checkLimitsOfSteps(routine: ServiceCall, context: CheckContext): Promise<Ruling | undefined> {
    const earlier = isLimited(routine) ? [{ prepared: routine, at: context.now }] : [];
    for (const step of routine.plan?.calls.filter(isLimited) ?? []) {
      const then = contextOfStep(step, context);
      const refusal = await this.counts.check(step, then, earlier);
      if (refusal)
        return { ...refusal, text: noStepRun(routine.call, step.number, refusal.text ?? '', context.t) };
      earlier.push({ prepared: step, at: then.now });
    }
    return undefined;
  }

  /** Runs a call if its limits leave room. A call that the service never took, or sent back for input, does not count. */
  private async withinLimits(
    prepared: ServiceCall,
    context: CheckContext,
    run: () => Promise<Ran>,
  ): Promise<Ran> {
    if (prepared.plan?.from === 0) {
      const refusal = await withPriority(prepared.call.node.owner.id, () =>
        this.checkLimitsOfSteps(prepared, context),
      );
      if (refusal) return refusalOf(refusal);
    }
    if (!isLimited(prepared)) return run();
    const count = await this.counts.take(prepared, context);
    if (typeof count === 'object') return refusalOf(count);
    const ran = await run();
    if (ran.status !== 'continued' && (ran.isUnsent || ran.result.resultType === 'input_required'))
      await this.counts.takeBack(prepared, count);
    return ran;
  }
}

/** The call that got the ticket was counted. An answer makes its tool run, so the rules must still allow that call as it was made. */
async function passOn(
  { call, args }: PreparedCall,
  decision: Decision,
  run: Run,
  { t }: CheckContext,
): Promise<Ran> {
  if (!call.passOn?.isAnswer) return { ...(await run(decision)), isFollowUp: true } as Ran;
  if (decision.verdict === 'refuse') return refusalOf(decision);
  const isChanged = decision.asks || canonicalJson(args) !== canonicalJson(call.consent?.target.args);
  return isChanged ? failure('refused', changedText(call, t)) : run(decision);
}

function checkSize({ call, args, plan }: ServiceCall, { t }: CheckContext): Ruling | undefined {
  const stored = [call.arguments, args, call.meta, call.run, plan?.calls.map((step) => step.args)];
  if (Buffer.byteLength(JSON.stringify(stored)) <= 2 * limits.heldBytes) return undefined;
  const most = `${limits.heldBytes / 1024} KiB`;
  const reason = t('A person must agree to it, so its arguments can take at most {most}.', { most });
  return { verdict: 'refuse', text: notRun(call, [reason], t) };
}
