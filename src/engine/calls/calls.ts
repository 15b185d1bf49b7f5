import { Injectable } from '@nestjs/common';
import { without } from 'es-toolkit/array';
import { omit, pick } from 'es-toolkit/object';
import { attempt } from 'es-toolkit/util';
import { sayFault } from '../../contracts/faults.js';
import type { JsonObject } from '../../contracts/json.js';
import type { Translate } from '../../contracts/language.js';
import { isOutage, isOutOfSpace } from '../../platform/database/outage.js';
import type { Problem } from '../../platform/errors/problem.js';
import { log, logError } from '../../platform/logging/log.js';
import { bytesOfJson, MemoryBudget } from '../../platform/memory-budget.js';
import { limits } from '../../platform/settings/limits.js';
import { systemClock } from '../../platform/time.js';
import { isFailure } from '../state/call-record.js';
import { EventBus } from '../state/event-bus.js';
import { PreferenceStore } from '../state/preference-store.js';
import type { NodeRecord } from '../state/records.js';
import { Registry } from '../state/registry.js';
import type { BuiltInEntry } from '../toolset/entries.js';
import { Toolsets } from '../toolset/toolsets.js';
import type { LaterRequest } from '../upstream/client.js';
import type { BuiltIn, Redirect } from './built-ins/built-in.js';
import {
  type Call,
  type CallOutcome,
  failure,
  isForService,
  isRoutine,
  type PreparedCall,
  type Ran,
  type Reply,
  type RoutineCall,
  type ServiceCall,
  shortNameOf,
} from './call.js';
import { DeviceLists } from './home/device-lists.js';
import { PassedTickets } from './passed-tickets.js';
import { Preparer } from './prepare.js';
import { Dialogue } from './questions/dialogue.js';
import { Questions } from './questions/questions.js';
import { recordOf, routeOf, type Trace } from './record.js';
import { textOfResult } from './replies.js';
import { goesOnLater, RoutineRun } from './routines/routine-run.js';
import { Approvals } from './rules/approvals.js';
import { Confirmations } from './rules/confirmations.js';
import type { Decision } from './rules/decision.js';
import { Gate } from './rules/gate.js';
import { shownArguments } from './rules/held-call.js';
import { runAtService } from './run.js';
import { Tickets } from './tickets.js';
import { Voice } from './voice.js';
import { WaitingLines } from './waiting-lines.js';

/** Keeps the calls for later. */
export interface LaterStore {
  /** Stores a call that the rules have let through. */
  store(prepared: ServiceCall, decision: Decision, t: Translate): Promise<CallOutcome>;
  /** @returns a refusal, if the node has no room for another */
  refusalFor(node: NodeRecord, t: Translate): Promise<CallOutcome | undefined>;
}

/** The one path that every tool call takes, from any caller. */
@Injectable()
export class Calls {
  /** The feature of reminders sets this. */
  later!: LaterStore;
  private readonly tickets = new Tickets(systemClock);
  private readonly passed = new PassedTickets();
  private readonly voice: Voice;
  /** A call keeps its arguments after its request is answered, when it runs on under a ticket. */
  private readonly budget = new MemoryBudget(limits.requestsBytes);

  constructor(
    private readonly registry: Registry,
    private readonly toolsets: Toolsets,
    private readonly preparer: Preparer,
    private readonly gate: Gate,
    private readonly confirmations: Confirmations,
    private readonly approvals: Approvals,
    private readonly questions: Questions,
    private readonly preferences: PreferenceStore,
    private readonly deviceLists: DeviceLists,
    private readonly lines: WaitingLines,
    private readonly bus: EventBus,
  ) {
    this.voice = new Voice(this.tickets, lines, systemClock);
  }

  /** Runs a call, shapes its reply and records it. A failure is a reply too, whose text says what failed. */
  async call(given: Call): Promise<Reply> {
    const startedAt = performance.now();
    const { t } = this.preferences.ofNode(given.node);
    const call = this.redirect(given, t);
    const dialogue = (call.questioner = new Dialogue(call, this.questions, t));
    const running = (dialogue.ended = this.runWithinBudget(call, t));
    const shaped = await this.voice.shapeReply(call, dialogue.next(call.caller), t);
    const reply = this.lines.mayWaitFor(call) ? await this.lines.addTo(call, shaped, startedAt, t) : shaped;
    if (call.caller.isGone?.()) reply.adaptations = [...without(reply.adaptations, 'ticket'), 'undelivered'];
    // The record waits until the reply has gone out, and until a call that got a ticket has ended.
    void running.then((ran) =>
      setImmediate(() => {
        const outcome: CallOutcome =
          ran.status === 'continued'
            ? { ...pick(reply, ['status', 'result']), isFollowUp: Boolean(ran.ticketId) }
            : ran;
        this.record({ call: outcome.child ?? call, outcome, reply, startedAt });
      }),
    );
    return reply;
  }

  /** What the rules would do with a call now. It runs nothing, asks nobody and counts nothing. */
  async dryRun(given: Call): Promise<Decision & { args?: JsonObject }> {
    const { t } = this.preferences.ofNode(given.node);
    const prepared = await this.preparer.prepare(this.redirect(given, t), t);
    if ('status' in prepared)
      return { verdict: 'refuse', text: prepared.cause ?? textOfResult(prepared.result, t) };
    const args = isForService(prepared) ? shownArguments(prepared) : prepared.args;
    return { ...(await this.gate.preview(prepared)), args };
  }

  /** Replaces a call of `use_tool` with its child, so that it and the same call by name count as one. */
  private redirect(call: Call, t: Translate): Call {
    const entry = this.toolsets.of(call.node, call.caller.view).routes.get(call.name);
    return !call.refusal && !call.consent && entry?.kind === 'built-in' && 'redirect' in entry.builtIn
      ? this.redirect((entry.builtIn as Redirect).redirect(call, t), t)
      : call;
  }

  private async runWithinBudget(call: Call, t: Translate): Promise<Ran> {
    const [refusal, release] = attempt<() => void, Problem>(() =>
      this.budget.take(bytesOfJson(JSON.stringify([call.arguments, call.meta])), call.node.owner),
    );
    if (refusal)
      return failure(
        'refused',
        t.sentences(t('{name} was refused, and not run.', { name: shortNameOf(call) }), sayFault(t, refusal)),
      );
    const mayBeRepeat = !call.consent && !call.refusal && !call.later;
    const earlier = mayBeRepeat && (this.voice.earlierRun(call, t) ?? this.questions.earlierRun(call, t));
    return Promise.resolve(earlier || this.run(call, t)).finally(release);
  }

  /** Resolves the tool, prepares the arguments, checks the rules and runs the tool. It never rejects. */
  private async run(call: Call, t: Translate): Promise<Ran> {
    let route: CallOutcome['route'];
    try {
      const prepared = await this.preparer.prepare(call, t);
      if ('status' in prepared) return prepared;
      route = call.later ? undefined : routeOf(prepared);
      const ran = await this.gate.pass(prepared, (decision) => this.runTool(prepared, decision, t));
      return ran.status === 'continued' ? ran : { route, ...ran };
    } catch (error) {
      return { route, ...internalFailure(error, t) };
    }
  }

  /** Takes a call that another has made through the same steps. It is never a built-in's, so it has an outcome. */
  private async runChild(parent: Call, made: Call, t: Translate): Promise<CallOutcome & { child: Call }> {
    const child = { ...made, parent, questioner: parent.questioner };
    return { ...((await this.run(child, t)) as CallOutcome), child };
  }

  private async runTool(prepared: PreparedCall, decision: Decision, t: Translate): Promise<Ran> {
    if (isForService(prepared) && prepared.call.later) return this.later.store(prepared, decision, t);
    if (isRoutine(prepared)) return this.runRoutine(prepared, t);
    if (isForService(prepared)) return this.runAtService(prepared, t);
    const { call, tool } = prepared;
    return ((tool as BuiltInEntry).builtIn as BuiltIn).run(prepared, {
      toolset: this.toolsets.of(call.node, call.caller.view),
      tickets: this.tickets,
      confirmations: this.confirmations,
      approvals: this.approvals,
      questions: this.questions,
      passed: this.passed,
      runChild: (child) => {
        call.standsFor = [child];
        return this.runChild(call, child, t);
      },
      t,
    });
  }

  private async runRoutine(routine: RoutineCall, t: Translate): Promise<CallOutcome> {
    const { call, plan } = routine;
    // A routine that could not store its rest would leave undone what its first steps count on.
    const refusal = plan.from === 0 && goesOnLater(plan.steps) && (await this.later.refusalFor(call.node, t));
    if (refusal) return refusal;
    return new RoutineRun(routine, {
      currentNode: () => {
        const node = this.registry.nodes.get(call.node.id);
        if (node?.owner.id !== call.node.owner.id) return undefined;
        return call.caller.adapt?.(node) ?? node;
      },
      toolsetOf: (node) => this.toolsets.of(node, call.caller.view),
      runChild: async (made) => {
        const startedAt = performance.now();
        const { child, ...outcome } = await this.runChild(call, made, t);
        // A step that needs consent is logged when it runs, and the routine's reply tells of a rest that was stored.
        if (outcome.status !== (child.step ? 'held' : child.later && 'ok'))
          this.record({ call: child, outcome, reply: { ...outcome, adaptations: [] }, startedAt });
        return outcome;
      },
      t,
    }).perform();
  }

  private async runAtService(prepared: ServiceCall, t: Translate): Promise<CallOutcome> {
    const { call } = prepared;
    let request: LaterRequest | undefined;
    const outcome = await runAtService(prepared, t, (asked) => (request = asked));
    if (!request) return this.deviceLists.withNames(this.passed.note(prepared, outcome, t), prepared, t);
    const { name, arguments: args, ...when } = request;
    const { child, ...ran } = await this.runChild(
      call,
      {
        ...pick(call, ['node', 'caller']),
        // An approval has its request's id, so a child that needs an approval of its own is a new request.
        requestId: call.consent?.verdict === 'approve' ? undefined : call.requestId,
        name,
        arguments: args,
        later: { ...when, via: pick(call, ['name', 'arguments']) },
      },
      t,
    );
    // The parent's own request has ended well, even though its child now waits under another.
    if (call.requestId && child.requestId && child.requestId !== call.requestId)
      this.record({
        call: { ...call },
        outcome,
        reply: { ...outcome, adaptations: [] },
        startedAt: performance.now(),
      });
    // The log shows the parent, which must therefore become the record that a person's answer replaces.
    call.requestId = child.requestId ?? call.requestId;
    return omit(ran, ['route', 'rpcError']);
  }

  private record({ call, ...trace }: Trace): void {
    const logged = call.later ? { ...call, ...call.later.via } : call;
    const record = recordOf({ call: logged, ...trace }, this.preferences.current.storeBodies);
    const { nodeName: node, tool, outcome, durationMs: ms } = record;
    const why = record.isOurCause && record.cause ? ` ${record.cause}` : '';
    log[isFailure(outcome) ? 'warn' : 'info'](
      { node, tool, outcome, ms },
      `Called ${tool}: ${outcome} in ${ms} ms.${why}`,
    );
    this.bus.emit('call', record, logged);
  }
}

function internalFailure(error: unknown, t: Translate): CallOutcome {
  // A call needs the database only before its tool runs, for a rule or a ticket.
  if (isOutage(error) || isOutOfSpace(error))
    return failure(
      'failed',
      t(
        'The call failed, and nothing was run now: its rule needs the database, which is not available. Try again shortly.',
      ),
    );
  logError('A call', error);
  return failure('failed', t('The call failed inside Switchboard.'));
}
