import type { CallToolResult } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { log, logError } from '../../platform/logging/log.js';
import { EventBus } from '../state/event-bus.js';
import { PreferenceStore } from '../state/preference-store.js';
import { CONTINUE_CALL } from '../toolset/names.js';
import { type Call, type CallOutcome, failure } from './call.js';
import { Router } from './router.js';
import { recordOf, type Trace } from './trace.js';
import { Voice } from './voice.js';

/** The one path that every tool call takes, from any front. A failure is a result too, whose text says what failed. */
@Injectable()
export class Calls {
  private readonly voice = new Voice();

  constructor(
    private readonly router: Router,
    private readonly preferences: PreferenceStore,
    private readonly bus: EventBus,
  ) {}

  /** Resolves with the result as its service gave it. */
  async call(call: Call): Promise<CallToolResult> {
    if (call.view === 'voice' && call.name === CONTINUE_CALL) return this.callAsEndpoint(call, 0);
    const startedAt = Date.now();
    const ending = await this.run(call);
    setImmediate(() => this.record({ call, ending, startedAt }));
    return ending.result;
  }

  /** Resolves with the result as the node's endpoint needs it. A call that gets a ticket is recorded when it ends. */
  async callAsEndpoint(call: Call, requestId: string | number): Promise<CallToolResult> {
    if (call.view !== 'voice') return this.call(call);
    const startedAt = Date.now();
    let running: Promise<CallOutcome> | undefined;
    const voice = await this.voice.reply(
      { ...call, requestId },
      () => (running = this.run(call)),
      this.preferences.t,
    );
    const ended =
      running ??
      Promise.resolve<CallOutcome>({ outcome: voice.isError ? 'error' : 'ok', result: voice.result });
    // After the reply has gone out.
    void ended.then((ending) => setImmediate(() => this.record({ call, ending, startedAt, voice })));
    return voice.result;
  }

  private run(call: Call): Promise<CallOutcome> {
    return this.router.run(call).catch((error) => {
      logError('A call', error);
      return failure(
        'failed',
        this.preferences.t('The call failed inside Switchboard.', '调用失败：Switchboard 内部出错。'),
      );
    });
  }

  private record(trace: Trace): void {
    const record = recordOf(trace, this.preferences.current.storeBodies);
    const { nodeName: node, tool, outcome, durationMs: ms } = record;
    const why = trace.ending.isOurText ? ` ${record.cause}` : '';
    log[outcome === 'ok' ? 'info' : 'warn'](
      { node, tool, outcome, ms },
      `Called ${tool}: ${outcome} in ${ms} ms.${why}`,
    );
    this.bus.emit('call', record);
  }
}
