import { Injectable } from '@nestjs/common';
import { isStricter } from '../../../contracts/rules.js';
import type { Redact } from '../../../platform/secrets/redaction.js';
import { limits } from '../../../platform/settings/limits.js';
import { PreferenceStore } from '../../state/preference-store.js';
import { type CallOutcome, failure, type ServiceCall, shortNameOf } from '../call.js';
import { summaryOf } from '../home/summary.js';
import { Approvals } from './approvals.js';
import { approverOf } from './authors.js';
import { CallCounts, isLimited } from './call-counts.js';
import { type CheckContext, notRun, type Ruling } from './checks.js';
import { Confirmations } from './confirmations.js';
import { heldOutcome, repeatsInPlaceOfTickets, sayArguments, shownArguments } from './held-call.js';

export const refusalOf = ({ text = '', rule }: Ruling): CallOutcome => ({
  ...failure('refused', text),
  rule,
});

/** Whether the ruling asks for no more than the call has been given. */
export const mayRun = ({ call }: ServiceCall, { verdict }: Ruling): boolean =>
  !isStricter(verdict, call.consent?.verdict ?? 'allow');

/** Applies the parts of a rule that need the database: asking a person, and counting. */
@Injectable()
export class Gate {
  constructor(
    private readonly counts: CallCounts,
    private readonly confirmations: Confirmations,
    private readonly approvals: Approvals,
    private readonly preferences: PreferenceStore,
  ) {}

  /**
   * Refuses a call that may not run, or holds it for a person.
   * @returns the reply, or nothing if the call is itself the confirmation, and may run after all
   */
  async stop(
    prepared: ServiceCall,
    ruling: Ruling,
    context: CheckContext,
    redact: Redact,
  ): Promise<CallOutcome | undefined> {
    const { call, tool } = prepared;
    const { t } = context;
    if (ruling.verdict === 'refuse') return refusalOf(ruling);
    if (ruling.verdict === 'approve') {
      const joined = await this.approvals.join(prepared, t);
      if (joined) return joined;
    } else if (repeatsInPlaceOfTickets(call) && (await this.confirmations.takeByRepeat(prepared)))
      return undefined;

    const refusal = checkSize(prepared, context) ?? (await this.counts.check(prepared, context));
    if (refusal) return refusalOf(refusal);
    const name = shortNameOf(call);
    const shown = shownArguments(prepared, redact);
    if (ruling.verdict === 'approve') {
      const summary = summaryOf(prepared, shown, this.preferences.of(approverOf(tool).id).t);
      const request = {
        tool: name,
        serviceName: tool.service.name,
        summary,
        arguments: shown,
        rule: ruling.rule,
      };
      return this.approvals.ask(prepared, request, t);
    }
    const said = summaryOf(prepared, shown, t) ?? sayArguments(shown, t);
    const lead = t(
      `It has not been run yet. Ask the user whether to run ${name} (${said}), and wait for their answer. Only if they say yes,`,
      `尚未执行。请先询问用户是否执行 ${name}（${said}），并等待回答。只有用户同意后，才`,
    );
    const ticket = await this.confirmations.ask(prepared);
    return heldOutcome(
      call,
      lead,
      { verdict: 'confirm', tool: tool.builtInNames.confirm_call ?? '', ticket },
      t,
    );
  }

  /** Runs a call if its limits leave room. One that the service never took, or sent back for more input, does not count. */
  async withinLimits(
    prepared: ServiceCall,
    context: CheckContext,
    run: () => Promise<CallOutcome>,
  ): Promise<CallOutcome> {
    if (!isLimited(prepared)) return run();
    const count = await this.counts.take(prepared, context);
    if (typeof count === 'object') return refusalOf(count);
    const outcome = await run();
    if (outcome.isUnsent || outcome.result.resultType === 'input_required') await this.counts.takeBack(count);
    return outcome;
  }
}

function checkSize({ call, args }: ServiceCall, { t }: CheckContext): Ruling | undefined {
  if (Buffer.byteLength(JSON.stringify([call.arguments, args, call.meta])) <= 2 * limits.heldBytes)
    return undefined;
  const most = `${limits.heldBytes / 1024} KiB`;
  const reason = t(
    `A person must agree to it, so its arguments can take at most ${most}.`,
    `它需要有人同意，因此参数最多 ${most}。`,
  );
  return { verdict: 'refuse', text: notRun(call, [reason], t) };
}
