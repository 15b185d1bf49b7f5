import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { EventBus } from '../../engine/state/event-bus.js';
import { Peers } from '../../platform/cluster/peers.js';
import { Roster } from '../../platform/cluster/roster.js';

/** The conversations in which a turn is running, on all replicas. */
@Injectable()
export class RunningTurns implements OnModuleDestroy {
  private readonly own = new Map<string, AbortController>();
  private readonly roster: Roster<{ id: string }>;

  constructor(
    private readonly peers: Peers,
    bus: EventBus,
  ) {
    const ids = (): { id: string }[] => [...this.own.keys()].map((id) => ({ id }));
    this.roster = new Roster('turns', peers, ids, () => bus.emit('outdated', 'conversations'));
    peers.subscribe('stop-turns', (stopped = []) => stopped.forEach((id) => this.own.get(id)?.abort()));
  }

  onModuleDestroy(): void {
    for (const turn of this.own.values()) turn.abort(new Error('Switchboard is stopping.'));
  }

  has(conversationId: string): boolean {
    return this.roster.list().some(({ id }) => id === conversationId);
  }

  /** The signal aborts on `stop`. Call this only while holding the conversation's lock. */
  async track(conversationId: string, turn: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const stopping = new AbortController();
    this.own.set(conversationId, stopping);
    try {
      await this.roster.share();
      await turn(stopping.signal);
    } finally {
      this.own.delete(conversationId);
      await this.roster.share();
    }
  }

  async stop(conversationId: string): Promise<void> {
    this.own.get(conversationId)?.abort();
    await this.peers.publish('stop-turns', [conversationId]);
  }
}
