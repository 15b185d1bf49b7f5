import type { CallToolResult } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { without } from 'es-toolkit/array';
import type { Translate } from '../../contracts/language.js';
import { log, logError } from '../../platform/logging/log.js';
import { systemClock } from '../../platform/time.js';
import { EventBus } from '../state/event-bus.js';
import { PreferenceStore } from '../state/preference-store.js';
import { Registry } from '../state/registry.js';
import { Toolsets } from '../toolset/toolsets.js';
import { Upstream } from '../upstream/upstream.js';
import { prepareArguments } from './arguments.js';
import type { BuiltIn } from './built-ins/built-in.js';
import { type Call, type CallOutcome, type Continuation, failure, type Reply } from './call.js';
import { InFlight } from './in-flight.js';
import { recordOf, type Trace } from './record.js';
import { resolveTool, unknownTool } from './resolve.js';
import { checkRules } from './rules.js';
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
    private readonly preferences: PreferenceStore,
    private readonly bus: EventBus,
  ) {}

  /** A failure is a result too, whose text says what failed. */
  async call(call: Call): Promise<CallToolResult> {
    return (await this.reply(call)).result;
  }

  async reply(call: Call): Promise<Reply> {
    const startedAt = performance.now();
    const { t } = this.preferences;
    const running = this.execute(call, t).catch((error) => internalFailure(error, t));
    const reply = await this.voice.shapeReply(call, running, t);
    if (call.isCallerGone?.()) reply.adaptations = [...without(reply.adaptations, 'ticket'), 'undelivered'];
    // After the reply has gone out. A call that got a ticket is recorded when it ends.
    void running.then((ran) =>
      setImmediate(() => this.record({ call, outcome: outcomeOf(ran, reply), reply, startedAt })),
    );
    return reply;
  }

  private async execute(call: Call, t: Translate): Promise<CallOutcome | Continuation> {
    if (call.refusal) return failure('refused', call.refusal);
    // A repeat of a late call gets that call's result, and must not run again.
    const earlier = this.voice.earlierRun(call, t);
    if (earlier) return earlier;

    const toolset = this.toolsets.of(call.node, call.view);
    const served = this.registry.servedBindings(call.node);
    const tool = resolveTool(call, toolset, served);
    if (!tool) return unknownTool(call, toolset, served, t);
    const args = prepareArguments(call, tool);
    const refusal = checkRules(
      { call, tool, args },
      { t, callsInFlight: this.inFlight.countOf(call.node.id) },
    );

    if (tool.kind === 'built-in')
      return refusal ?? (tool.builtIn as BuiltIn).run({ call, tool, args }, { tickets: this.tickets, t });
    const client = this.upstream.client(tool.serviceId);
    const outcome =
      refusal ??
      (await this.inFlight.track({ call, tool, args }, runAtService({ call, tool, args }, client, t)));
    return {
      ...outcome,
      route: { service: tool.service, tool: tool.original.name, arguments: args, redact: client.redact },
    };
  }

  private record(trace: Trace): void {
    const record = recordOf(trace, this.preferences.current.storeBodies);
    const { nodeName: node, tool, outcome, durationMs: ms } = record;
    const why = trace.outcome.isOurText ? ` ${record.cause}` : '';
    log[outcome === 'ok' ? 'info' : 'warn'](
      { node, tool, outcome, ms },
      `Called ${tool}: ${outcome} in ${ms} ms.${why}`,
    );
    this.bus.emit('call', record);
  }
}

function internalFailure(error: unknown, t: Translate): CallOutcome {
  logError('A call', error);
  return failure('failed', t('The call failed inside Switchboard.', '调用失败：Switchboard 内部出错。'));
}

/** A continuation has no result of its own, and is recorded with its reply. */
const outcomeOf = (ran: CallOutcome | Continuation, { result, isError }: Reply): CallOutcome =>
  ran.status === 'continued' ? { status: isError ? 'error' : 'ok', result } : ran;
