// Combines the rulings on a call and, for a routine, on its steps.
import { isStricter, strictest } from '../../../contracts/rules.js';
import type { Owner } from '../../state/records.js';
import {
  type Call,
  type Consent,
  isForService,
  isRoutine,
  type PlannedStep,
  type PreparedCall,
  type RoutineCall,
  type Run,
  type ServiceCall,
} from '../call.js';
import { approverOf } from './authors.js';
import { changedText, type CheckContext, checkRules, checkStep, noStepRun, type Ruling } from './checks.js';
import { targetOf } from './held-call.js';

export interface Decision extends Ruling {
  /** Set if a person must agree first. With `approve`, the approver does. */
  asks?: { verdict: 'confirm' | 'approve'; approver: Owner };
  steps?: (PlannedStep & { ruling: Ruling })[];
  /** What a routine takes along once a person has agreed, or if nobody needs to. */
  run?: Run;
}

/** A routine's own rule is part 0, and each step is the part with its number. */
type Part = ServiceCall & { number: number; ruling: Ruling; consent?: Consent };

export const contextOfStep = ({ afterSeconds }: PlannedStep, context: CheckContext): CheckContext => ({
  ...context,
  now: context.now + afterSeconds * 1000,
});

export function decide(prepared: PreparedCall, context: CheckContext): Decision {
  const ruling = checkRules(prepared, context);
  if (ruling.verdict === 'refuse' || !isForService(prepared)) return ruling;
  if (isRoutine(prepared)) return decideRoutine(prepared, ruling, context);
  const { verdict } = ruling;
  return verdict !== 'allow' && isOpen({ ruling, consent: prepared.call.consent })
    ? { ...ruling, asks: { verdict, approver: approverOf(prepared.tool) } }
    : ruling;
}

const isOpen = ({ ruling, consent }: Pick<Part, 'ruling' | 'consent'>): boolean =>
  isStricter(ruling.verdict, consent?.verdict ?? 'allow');

function decideRoutine(routine: RoutineCall, own: Ruling, context: CheckContext): Decision {
  const { call, plan } = routine;
  const { t } = context;
  const steps = plan.calls.map((step) => ({
    ...step,
    ruling: checkStep(step, contextOfStep(step, context)),
  }));
  // A run that has begun goes on, and a step that is refused then fails in its turn.
  const refused = steps.find(({ ruling }) => plan.from === 0 && ruling.verdict === 'refuse');
  if (refused)
    return { ...refused.ruling, text: noStepRun(call, refused.number, refused.ruling.text ?? '', t), steps };

  const parts: Part[] = [
    { ...routine, number: 0, ruling: own, consent: call.run?.consents[0] },
    ...steps.map((step) => ({ ...step, consent: step.call.consent })),
  ].filter(({ ruling }) => ruling.verdict === 'confirm' || ruling.verdict === 'approve');
  const verdict = strictest('allow', ...parts.map(({ ruling }) => ruling.verdict));
  const { rule } = parts.find(({ ruling }) => ruling.verdict === verdict)?.ruling ?? {};
  // A schedule follows edits of its routine, so no consent lasts for it, and each of its runs asks for approval.
  if (call.later?.schedule) return { verdict, rule, steps };
  const decision = { verdict, rule, steps, run: runOf(routine, parts) };
  const open = parts.filter(isOpen);
  if (open.length === 0) return decision;
  // The approval that this call has did not cover these rules, and its request cannot be asked for twice.
  if (call.requestId && call.consent?.verdict === 'approve')
    return { verdict: 'refuse', text: changedText(call, t), steps };
  return { ...decision, asks: whoIsAsked(call, open) };
}

/** Each part keeps only the consent that its own rule asked for, so no yes covers a rule that is tightened later. */
function runOf({ call, plan: { steps, from } }: RoutineCall, parts: Part[]): Run {
  const consents = parts.map((part): [number, Consent] => [
    part.number,
    part.consent && !isOpen(part)
      ? part.consent
      : { verdict: part.ruling.verdict as Consent['verdict'], target: targetOf(part) },
  ]);
  return {
    ...call.run,
    steps: from > 0 || parts.length > 0 ? steps : undefined,
    from,
    results: call.run?.results ?? {},
    consents: Object.fromEntries(consents),
  };
}

/** An admin may decide any approval, so one admin's rule among those of a member makes it the admin's. */
function whoIsAsked({ caller, node }: Call, open: Part[]): Decision['asks'] {
  const approvers = open.flatMap(({ ruling, tool }) =>
    ruling.verdict === 'approve' ? approverOf(tool) : [],
  );
  return {
    verdict: approvers.length || caller.agrees.by === 'nobody' ? 'approve' : 'confirm',
    approver: approvers.find(({ role }) => role === 'admin') ?? approvers[0] ?? node.owner,
  };
}
