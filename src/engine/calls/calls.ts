import type { CallToolResult } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { without } from 'es-toolkit/array';
import type { JsonObject } from '../../contracts/json.js';
import type { Translate } from '../../contracts/language.js';
import { isOutage, isOutOfSpace } from '../../platform/database/outage.js';
import { log, logError } from '../../platform/logging/log.js';
import { systemClock } from '../../platform/time.js';
import { isFailure } from '../state/call-record.js';
import { EventBus } from '../state/event-bus.js';
import { maskOwnersCodes } from '../state/fixed-secrets.js';
import { PreferenceStore } from '../state/preference-store.js';
import { Registry } from '../state/registry.js';
import type { BuiltInEntry } from '../toolset/entries.js';
import { Toolsets } from '../toolset/toolsets.js';
import { Upstream } from '../upstream/upstream.js';
import { prepareArguments } from './arguments.js';
import type { BuiltIn, Redirect } from './built-ins/built-in.js';
import {
  type Call,
  type CallOutcome,
  type Continuation,
  failure,
  isForService,
  type PreparedCall,
  type Reply,
  type ServiceCall,
} from './call.js';
import { DeviceLists } from './home/device-lists.js';
import { isIntent } from './home/targets.js';
import { InFlight } from './in-flight.js';
import { personalise } from './personalise.js';
import { recordOf, type Trace } from './record.js';
import { textOfResult } from './replies.js';
import { resolveTool, unknownTool } from './resolve.js';
import { Approvals } from './rules/approvals.js';
import { CallCounts } from './rules/call-counts.js';
import { type CheckContext, checkRules, type Ruling } from './rules/checks.js';
import { Confirmations } from './rules/confirmations.js';
import { Gate, mayRun, refusalOf } from './rules/gate.js';
import { shownArguments } from './rules/held-call.js';
import { runAtService } from './run.js';
import { Tickets } from './tickets.js';
import { Voice } from './voice.js';

/**
 * The one path that every tool call takes, from any front:
 * resolve the tool, prepare its arguments, check the rules, run it, shape the reply, record the call.
 */
@Injectable()
export class Calls {
  readonly inFlight = new InFlight();
  private readonly tickets = new Tickets(systemClock);
  private readonly voice = new Voice(this.tickets, systemClock);

  constructor(
    private readonly registry: Registry,
    private readonly toolsets: Toolsets,
    private readonly upstream: Upstream,
    private readonly gate: Gate,
    private readonly counts: CallCounts,
    private readonly confirmations: Confirmations,
    private readonly approvals: Approvals,
    private readonly preferences: PreferenceStore,
    private readonly deviceLists: DeviceLists,
    private readonly bus: EventBus,
  ) {}

  /** A failure is a result too, whose text says what failed. */
  async call(call: Call): Promise<CallToolResult> {
    return (await this.reply(call)).result;
  }

  async reply(given: Call): Promise<Reply> {
    const startedAt = performance.now();
    const call = this.redirect(given);
    const t = this.translatorOf(call);
    const running = this.execute(call, t).catch((error) => internalFailure(error, t));
    const reply = await this.voice.shapeReply(call, running, t);
    if (call.isCallerGone?.()) reply.adaptations = [...without(reply.adaptations, 'ticket'), 'undelivered'];
    // After the reply has gone out. A call that got a ticket is recorded when it ends.
    void running.then((ran) =>
      setImmediate(() => this.record({ call, outcome: outcomeOf(ran, reply), reply, startedAt })),
    );
    return reply;
  }

  /** For a call whose caller has had its reply, as when it is approved. */
  async runDetached(call: Call): Promise<CallOutcome> {
    const startedAt = performance.now();
    const t = this.translatorOf(call);
    const outcome = await this.forward(call, t).catch((error) => internalFailure(error, t));
    const { selected: result = outcome.result } = outcome;
    this.record({ call, outcome, reply: { result, adaptations: [] }, startedAt });
    return { ...outcome, result };
  }

  /** What the rules would do with a call now. It runs nothing, asks nobody and counts nothing. */
  async dryRun(given: Call): Promise<Ruling & { args?: JsonObject }> {
    const call = this.redirect(given);
    if (call.refusal) return { verdict: 'refuse', text: call.refusal };
    const t = this.translatorOf(call);
    const prepared = await this.prepare(call, t);
    if ('status' in prepared)
      return { verdict: 'refuse', text: prepared.cause ?? textOfResult(prepared.result, t) };
    const context = this.contextOf(prepared);
    const ruling = checkRules(prepared, context);
    const isCounted = ruling.verdict !== 'refuse' && isForService(prepared);
    return {
      ...((isCounted && (await this.counts.check(prepared, context))) || ruling),
      args: isForService(prepared)
        ? shownArguments(prepared, this.upstream.client(prepared.tool.serviceId, call.node).redact)
        : prepared.args,
    };
  }

  /** Before any other step, so that a call through `use_tool` and the same call by name are one. */
  private redirect(call: Call): Call {
    const entry = this.toolsets.of(call.node, call.view).routes.get(call.name);
    return !call.refusal && entry?.kind === 'built-in' && 'redirect' in entry.builtIn
      ? this.redirect((entry.builtIn as Redirect).redirect(call, this.translatorOf(call)))
      : call;
  }

  private async execute(call: Call, t: Translate): Promise<CallOutcome | Continuation> {
    if (call.refusal) return failure('refused', call.refusal);
    // A repeat of a late call gets that call's result, and must not run again.
    const earlier = this.voice.earlierRun(call, t);
    if (earlier) return earlier;

    const prepared = await this.prepare(call, t);
    if ('status' in prepared) return prepared;
    return isForService(prepared) ? this.callService(prepared) : this.callBuiltIn(prepared, t);
  }

  /** Takes a call that the gateway makes for a caller through the same steps. It names a service's tool. */
  private async forward(call: Call, t: Translate): Promise<CallOutcome> {
    const prepared = await this.prepare(call, t);
    const outcome = 'status' in prepared ? prepared : await this.callService(prepared as ServiceCall);
    return { ...outcome, forwarded: call };
  }

  /** @returns a refusal if there is no such tool */
  private async prepare(call: Call, t: Translate): Promise<PreparedCall | CallOutcome> {
    const toolset = this.toolsets.of(call.node, call.view);
    const served = this.registry.servedBindings(call.node);
    const found = resolveTool(call, toolset, served);
    const tool = found ? personalise(call, found, t) : unknownTool(call, toolset, served, t);
    if ('status' in tool) return tool;
    const args = prepareArguments(call, tool);
    return { call, tool, args: isIntent(tool) ? await this.deviceLists.aim(call, tool, args) : args };
  }

  private translatorOf({ node }: Call): Translate {
    return this.preferences.of(node.owner.id).t;
  }

  private contextOf({ call }: PreparedCall): CheckContext {
    return {
      t: this.translatorOf(call),
      timeZoneOf: (userId) => this.preferences.timeZoneOf(userId),
      now: Date.now(),
      callsInFlight: this.inFlight.countOf(call.node.id),
    };
  }

  private async callService(prepared: ServiceCall): Promise<CallOutcome> {
    const { call, tool, args } = prepared;
    const context = this.contextOf(prepared);
    const ruling: Ruling = call.refusal
      ? { verdict: 'refuse', text: call.refusal }
      : checkRules(prepared, context);
    const client = this.upstream.client(tool.serviceId, call.node);
    const run = async (): Promise<CallOutcome> =>
      this.deviceLists.withNames(await runAtService(prepared, client, context.t), prepared, context.t);
    const route = {
      service: tool.service,
      tool: tool.original.name,
      arguments: maskOwnersCodes(args, call.arguments, tool.tool.inputSchema),
      redact: client.redact,
    };
    try {
      // Without a wait in between, or a burst could pass the limit of calls in flight.
      const reply = mayRun(prepared, ruling)
        ? undefined
        : await this.gate.stop(prepared, ruling, context, client.redact);
      const outcome =
        reply ?? (await this.inFlight.track(prepared, this.gate.withinLimits(prepared, context, run)));
      return { rule: ruling.rule, ...outcome, route };
    } catch (error) {
      return { ...internalFailure(error, context.t), route };
    }
  }

  private async callBuiltIn(prepared: PreparedCall, t: Translate): Promise<CallOutcome | Continuation> {
    const ruling = checkRules(prepared, this.contextOf(prepared));
    if (ruling.verdict === 'refuse') return refusalOf(ruling);
    const { tickets, confirmations, approvals } = this;
    const builtIn = (prepared.tool as BuiltInEntry).builtIn as BuiltIn;
    return builtIn.run(prepared, {
      toolset: this.toolsets.of(prepared.call.node, prepared.call.view),
      tickets,
      confirmations,
      approvals,
      forward: (call) => {
        this.voice.standsFor(prepared.call, call);
        return this.forward(call, t);
      },
      t,
    });
  }

  private record(trace: Trace): void {
    const record = recordOf(
      { ...trace, call: trace.outcome.forwarded ?? trace.call },
      this.preferences.current.storeBodies,
    );
    const { nodeName: node, tool, outcome, durationMs: ms } = record;
    const why = record.isOurCause && record.cause ? ` ${record.cause}` : '';
    log[isFailure(outcome) ? 'warn' : 'info'](
      { node, tool, outcome, ms },
      `Called ${tool}: ${outcome} in ${ms} ms.${why}`,
    );
    this.bus.emit('call', record);
  }
}

function internalFailure(error: unknown, t: Translate): CallOutcome {
  // Only a rule makes a call wait for the database, and it does so before the tool runs.
  if (isOutage(error) || isOutOfSpace(error))
    return failure(
      'failed',
      t(
        'The call failed, and nothing was run now: its rule needs the database, which is not available. Try again shortly.',
        '调用失败，本次没有执行：它的规则需要用到数据库，而数据库暂时不可用。请稍后再试。',
      ),
    );
  logError('A call', error);
  return failure('failed', t('The call failed inside Switchboard.', '调用失败：Switchboard 内部出错。'));
}

/** A continuation has no result of its own, and is recorded with its reply. */
const outcomeOf = (ran: CallOutcome | Continuation, { result, isError }: Reply): CallOutcome =>
  ran.status === 'continued' ? { status: isError ? 'error' : 'ok', result } : ran;
