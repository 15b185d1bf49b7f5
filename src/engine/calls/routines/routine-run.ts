import { setTimeout as sleep } from 'node:timers/promises';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { compact } from 'es-toolkit/array';
import { sumBy } from 'es-toolkit/math';
import { omit, pick } from 'es-toolkit/object';
import type { Translate } from '../../../contracts/language.js';
import {
  type CallStep,
  isWait,
  sayDuration,
  SHORT_WAIT_SECONDS,
  sourcesOf,
  type Step,
} from '../../../contracts/routine.js';
import { limits } from '../../../platform/settings/limits.js';
import { clip } from '../../../platform/text.js';
import type { NodeRecord } from '../../state/records.js';
import type { Toolset } from '../../toolset/entries.js';
import { entryOfStep } from '../../toolset/steps.js';
import { type Call, type CallOutcome, type RoutineCall, shortNameOf } from '../call.js';
import { textOfResult } from '../replies.js';
import { targetOf } from '../rules/held-call.js';
import { sayRun, type StepReport } from './report.js';
import { stepCallOf } from './step-call.js';

const REASON_CHARACTERS = 400;

export const goesOnLater = (steps: Step[]): boolean =>
  sumBy(steps.filter(isWait), ({ waitSeconds }) => waitSeconds) > SHORT_WAIT_SECONDS;

export interface RunContext {
  /** Gives the node as it is now, unless it has been deleted or has another owner. */
  currentNode(): NodeRecord | undefined;
  toolsetOf(node: NodeRecord): Toolset;
  /** Takes a child call through every step, and logs it. */
  runChild(call: Call): Promise<CallOutcome>;
  t: Translate;
}

/**
 * Runs a routine's steps in order. At a long wait, or at a step that turns out to need a person, the rest becomes a child
 * call of the same routine, which is stored or held like any other call, and so runs at most once.
 */
export class RoutineRun {
  private readonly reports: StepReport[] = [];
  private readonly results: Record<number, string>;
  private readonly timeout = new AbortController();
  private readonly signal: AbortSignal;
  /** What the reply says after the steps, and the outcome of a rest that waits for a person. */
  private ending: { text?: string; held?: CallOutcome; isStopped?: boolean } = {};

  constructor(
    private readonly routine: RoutineCall,
    private readonly context: RunContext,
  ) {
    this.results = { ...routine.call.run?.results };
    this.signal = AbortSignal.any(compact([this.timeout.signal, routine.call.caller.signal]));
  }

  async perform(): Promise<CallOutcome> {
    const timer = setTimeout(() => this.timeout.abort(), this.routine.tool.service.definition.timeoutMs);
    await this.runSteps().finally(() => clearTimeout(timer));
    return this.outcome();
  }

  private async runSteps(): Promise<void> {
    const { steps, from } = this.routine.plan;
    for (const [index, step] of [...steps.entries()].slice(from)) {
      const node = this.context.currentNode();
      if (!node || this.signal.aborted) return this.leave(index, 'left out', this.whyStopped(node));
      if (isWait(step)) {
        if (goesOnLater(steps.slice(from, index + 1))) return this.handOn(node, index + 1, step.waitSeconds);
        await sleep(step.waitSeconds * 1000, undefined, { signal: this.signal }).catch(() => {});
        continue;
      }
      const end = await this.runStep(node, step, index + 1);
      if (end === 'held') return this.handOn(node, index);
      if (end !== 'ran' && step.onFailure === 'stop') return this.leave(index + 1, 'left out');
    }
  }

  private async runStep(node: NodeRecord, step: CallStep, number: number): Promise<StepReport['end']> {
    const { routine, results, context } = this;
    const { t } = context;
    const report = (end: StepReport['end'], text?: string): StepReport['end'] => {
      this.reports.push({ number, tool: this.nameOf(step), end, text });
      return end;
    };
    const missing = sourcesOf([step]).find((source) => results[source] === undefined);
    if (missing) return report('left out', t('It needs the result of step {number}.', { number: missing }));

    const call = stepCallOf({ ...routine, call: { ...routine.call, node } }, step, number, {
      toolset: context.toolsetOf(node),
      resultOf: (source) => results[source] ?? '',
      t,
    });
    const ran = await context.runChild({ ...call, caller: { ...call.caller, signal: this.signal } });
    // The gate has just passed the first step of a run, so handing that one on could never end.
    if (ran.status === 'held' && number > routine.plan.from + 1) return 'held';
    const text = textOfResult(ran.selected ?? ran.result, t);
    if (ran.status !== 'ok' || ran.isUnanswered) return report('failed', clip(text, REASON_CHARACTERS));
    // One character too many makes the step that uses it refuse, so it never gets a part for the whole.
    results[number] = text.slice(0, limits.textCharacters + 1);
    return report('ran', step.isTold ? clip(text, limits.toldCharacters) : undefined);
  }

  /** Makes a call of the steps from an index on: for now, or for after a wait. */
  private async handOn(node: NodeRecord, from: number, waitSeconds?: number): Promise<void> {
    const { call, plan } = this.routine;
    const { t } = this.context;
    const via = pick(call, ['name', 'arguments']);
    // An approved run has no caller to ask. A client of `/openai` could only confirm by starting the routine again.
    const isAlone = call.consent?.verdict === 'approve' || call.caller.agrees.by === 'repeat';
    const rest = await this.context.runChild({
      ...via,
      node,
      caller: isAlone ? { ...call.caller, agrees: { by: 'nobody' } } : call.caller,
      meta: call.meta,
      consent: { verdict: 'allow', target: targetOf(this.routine) },
      run: {
        id: call.runId,
        args: this.routine.args,
        steps: plan.steps,
        from,
        results: pick(this.results, sourcesOf(plan.steps.slice(from))),
        consents: omit(call.run?.consents ?? {}, [0]),
      },
      later: waitSeconds
        ? { dueAt: new Date(Date.now() + waitSeconds * 1000).toISOString(), via }
        : undefined,
    });
    const text = textOfResult(rest.result, t);
    if (rest.status === 'held') {
      this.leave(from, 'held');
      this.ending =
        call.caller.front === 'schedule'
          ? { text: t('The rest waits for approval.') }
          : { text: t('Do not start the routine again, or its first steps would run twice.'), held: rest };
    } else if (rest.status === 'ok' && waitSeconds) {
      this.leave(
        from,
        'later',
        t('The rest goes on in {duration}.', { duration: sayDuration(waitSeconds, t) }),
      );
    } else if (rest.hasNews === undefined) this.leave(from, 'left out', text);
    // The step needed nobody after all, so the rest has run, and its own report follows.
    else this.ending = { text };
  }

  private leave(from: number, end: StepReport['end'], text?: string): void {
    for (const [index, step] of this.routine.plan.steps.entries())
      if (index >= from && !isWait(step))
        this.reports.push({ number: index + 1, tool: this.nameOf(step), end });
    this.ending = { text, isStopped: end === 'left out' };
  }

  private nameOf(step: CallStep): string {
    const { call, tool } = this.routine;
    return entryOfStep(step, tool.service.owner, this.context.toolsetOf(call.node))?.tool.name ?? step.tool;
  }

  private whyStopped(node?: NodeRecord): string {
    const { t } = this.context;
    if (!node) return t('Its node has been deleted or handed over.');
    return this.timeout.signal.aborted ? t('The routine has run out of time.') : t('The call was cancelled.');
  }

  private outcome(): CallOutcome {
    const { reports, routine } = this;
    const { t } = this.context;
    const { text, held, isStopped } = this.ending;
    const has = (...ends: StepReport['end'][]): boolean => reports.some(({ end }) => ends.includes(end));
    const isFailure = isStopped || (has('failed') && !has('ran', 'later', 'held'));
    const said = compact([sayRun(shortNameOf(routine.call), reports, t), text]).join('\n');
    // The question about the rest comes last, since a reply ends with its ticket.
    const after = (question?: CallToolResult): CallToolResult => ({
      ...question,
      ...(isFailure && { isError: true }),
      content: [{ type: 'text', text: question ? `${said}\n${textOfResult(question, t)}` : said }],
    });
    return {
      status: isFailure ? 'failed' : 'ok',
      result: after(held?.result),
      logged: held?.logged && after(held.logged),
      hasNews: has('failed', 'left out', 'held') || reports.some((each) => each.text),
    };
  }
}
