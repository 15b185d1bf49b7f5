import type { CallToolResult } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { log, logError } from '../reporting/log.js';
import { PreferenceStore } from '../store/preference-store.js';
import { CONTINUE_CALL } from '../toolset/names.js';
import { type Call, type Ending, failure } from './call.js';
import { Router } from './router.js';
import { Voice } from './voice.js';

/** The one path that every tool call takes, from any front. A failure is a result too, whose text says what failed. */
@Injectable()
export class Calls {
  private readonly voice = new Voice();

  constructor(
    private readonly router: Router,
    private readonly preferences: PreferenceStore,
  ) {}

  /** Resolves with the result as its service gave it. */
  async call(call: Call): Promise<CallToolResult> {
    if (call.view === 'voice' && call.name === CONTINUE_CALL) return this.callAsEndpoint(call, 0);
    return (await this.run(call)).result;
  }

  /** Resolves with the result as the node's endpoint needs it. */
  async callAsEndpoint(call: Call, requestId: string | number): Promise<CallToolResult> {
    if (call.view !== 'voice') return this.call(call);
    return (await this.voice.reply({ ...call, requestId }, () => this.run(call), this.preferences.t)).result;
  }

  private async run(call: Call): Promise<Ending> {
    const started = performance.now();
    const ending = await this.router.run(call).catch((error) => {
      logError('A call', error);
      return failure(
        'failed',
        this.preferences.t('The call failed inside Switchboard.', '调用失败：Switchboard 内部出错。'),
      );
    });
    const fields = {
      node: call.node.name,
      tool: call.name.slice(0, 100),
      outcome: ending.outcome,
      ms: Math.round(performance.now() - started),
    };
    log[ending.outcome === 'ok' ? 'info' : 'warn'](
      fields,
      `Called ${fields.tool}: ${fields.outcome} in ${fields.ms} ms`,
    );
    return ending;
  }
}
