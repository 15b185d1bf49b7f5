// What a person is shown or asked about a held call.
import { isDeepStrictEqual } from 'node:util';
import { copyJson, type JsonObject } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import { sayStep } from '../../../contracts/routine.js';
import { maskNamedValue } from '../../../platform/secrets/masking.js';
import type { ApprovalRequest } from '../../state/approval-store.js';
import type { Owner } from '../../state/records.js';
import { type CallOutcome, type ServiceCall, shortNameOf } from '../call.js';
import { summaryOf } from '../home/summary.js';
import { sayWhen } from '../later.js';
import type { CheckContext, Ruling } from './checks.js';
import { heldOutcome, sayArguments, shownArguments } from './held-call.js';

type Mask = (args: JsonObject) => JsonObject;

const whole: Mask = (args) => args;

function shownCall(
  prepared: ServiceCall,
  t: Translate,
  mask: Mask,
): Pick<ApprovalRequest, 'tool' | 'summary' | 'arguments' | 'steps'> {
  const args = mask(shownArguments(prepared));
  return {
    tool: shortNameOf(prepared.call),
    summary: summaryOf(prepared, args, t),
    arguments: args,
    steps: prepared.plan?.calls.map((step) => ({
      ...shownCall(step, t, mask),
      number: step.number,
      afterSeconds: step.afterSeconds,
      isKnown: step.isKnown,
    })),
  };
}

/** @param t is in the approver's language */
export function approvalRequestOf(
  prepared: ServiceCall,
  { rule }: Ruling,
  approver: Owner,
  t: Translate,
): ApprovalRequest {
  const { later } = prepared.call;
  const { plan, tool } = prepared;
  // A member could otherwise hide from an admin what is approved, by making it look like a secret.
  const isUnmasked = plan && approver.role === 'admin' && tool.service.owner.role !== 'admin';
  const calls = plan?.calls.map((step) => ({ ...step, call: { ...step.call, step: undefined } })) ?? [];
  return {
    ...shownCall(isUnmasked ? { ...prepared, plan: { ...plan, calls } } : prepared, t, whole),
    serviceName: prepared.tool.service.name,
    rule,
    later: later && { dueAt: later.dueAt, schedule: later.schedule },
  };
}

/** Says what a call would do: its summary or its arguments and, for a routine, its steps. */
export function sayCall(
  { summary, arguments: args, steps }: Pick<ApprovalRequest, 'summary' | 'arguments' | 'steps'>,
  t: Translate,
  separator = '; ',
): string {
  const own = steps && Object.keys(args).length === 0 ? [] : [summary ?? sayArguments(args, t)];
  return [...own, ...(steps ?? []).map((step) => sayStep(step, sayCall(step, t), t))].join(separator);
}

export function confirmationOutcome(
  prepared: ServiceCall,
  ticket: string,
  { t, timeZoneOf }: CheckContext,
): CallOutcome {
  const { call, tool } = prepared;
  const confirm = tool.builtInNames.confirm_call ?? '';
  const when = call.later && sayWhen(call.later, timeZoneOf(call.node.owner.id), t);
  function question(mask: Mask): CallOutcome {
    const what = sayCall(shownCall(prepared, t, mask), t);
    const said = when ? t('{what}. {when}', { what, when }) : what;
    const text = t(
      'It has not been run yet. Ask the user whether to run {name} ({said}), and wait for their answer. Only if they say yes, {by, select, repeat {make the original call again, or } other {}}call {tool} with ticket {ticket}',
      { name: shortNameOf(call), said, by: call.caller.agrees.by, tool: confirm, ticket },
    );
    return heldOutcome(call, text, { verdict: 'confirm', tool: confirm, ticket });
  }
  const [outcome, { result: logged }] = [question(whole), question((args) => copyJson(args, maskNamedValue))];
  return { ...outcome, logged: isDeepStrictEqual(logged, outcome.result) ? undefined : logged };
}
