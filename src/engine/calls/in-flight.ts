import { EventEmitter, once } from 'node:events';
import { Injectable } from '@nestjs/common';
import pTimeout from 'p-timeout';
import { limits } from '../../platform/settings/limits.js';
import type { ServiceCall } from './call.js';

export interface RunningCall extends ServiceCall {
  /** On the monotonic clock. */
  startedAt: number;
}

/** The calls that are running at services. `busy` comes when the first begins, and `drained` when the last has ended. */
@Injectable()
export class InFlight extends EventEmitter<{ busy: []; drained: [] }> {
  /** Oldest first. */
  readonly calls = new Set<RunningCall>();
  private readonly counts = new Map<string, number>();

  countOf(nodeId: string): number {
    return this.counts.get(nodeId) ?? 0;
  }

  async track<T>({ call, tool, args }: ServiceCall, outcome: Promise<T>): Promise<T> {
    const running = { call, tool, args, startedAt: performance.now() };
    const { id } = call.node;
    this.counts.set(id, this.countOf(id) + 1);
    if (this.calls.add(running).size === 1) this.emit('busy');
    try {
      return await outcome;
    } finally {
      if (this.countOf(id) > 1) this.counts.set(id, this.countOf(id) - 1);
      else this.counts.delete(id);
      if (this.calls.delete(running) && this.calls.size === 0) this.emit('drained');
    }
  }

  /** Resolves when no call runs, or when the grace has run out. */
  async drained(): Promise<void> {
    if (this.calls.size)
      await pTimeout(once(this, 'drained'), { milliseconds: limits.graceMs, message: false });
  }
}
