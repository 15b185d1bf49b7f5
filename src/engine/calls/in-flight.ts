import { EventEmitter, once } from 'node:events';
import pTimeout from 'p-timeout';
import { limits } from '../../platform/settings/limits.js';

/** Counts the calls that are running, by node. */
export class InFlight {
  private readonly counts = new Map<string, number>();
  private readonly events = new EventEmitter<{ drained: [] }>();

  on(nodeId: string): number {
    return this.counts.get(nodeId) ?? 0;
  }

  async count<T>(nodeId: string, call: Promise<T>): Promise<T> {
    this.counts.set(nodeId, this.on(nodeId) + 1);
    try {
      return await call;
    } finally {
      if (this.on(nodeId) > 1) this.counts.set(nodeId, this.on(nodeId) - 1);
      else if (this.counts.delete(nodeId) && this.counts.size === 0) this.events.emit('drained');
    }
  }

  /** Resolves when no call runs, or when the grace has run out. */
  async drained(): Promise<void> {
    if (this.counts.size)
      await pTimeout(once(this.events, 'drained'), { milliseconds: limits.graceMs, message: false });
  }
}
