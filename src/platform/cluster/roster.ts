import { LRUCache } from 'lru-cache';
import type { Peers, Topic } from './peers.js';

const REPEAT_MS = 500;
/** What a replica has not repeated for this long has ended with that replica. */
const LAPSE_MS = 3000;
/** Of one replica, oldest first. */
const MAX_SHARED = 200;

/** What is going on just now, on all replicas. Nothing of it is stored, so nothing outlasts a crash. */
export class Roster<Item extends { id: string }> {
  private readonly others: LRUCache<string, Item>;
  private sharedIds = new Set<string>();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly topic: Topic,
    private readonly peers: Peers,
    private readonly own: () => Item[],
    private readonly onChange: () => void,
    /** Makes an item small enough for a message. */
    private readonly shorten = (item: Item): Item => item,
  ) {
    this.others = new LRUCache({
      ttl: LAPSE_MS,
      ttlAutopurge: true,
      disposeAfter: (_, __, why) => why !== 'set' && onChange(),
    });
    peers.subscribe(topic, (messages = []) => {
      for (const message of messages) this.receive(JSON.parse(message) as Item | string);
    });
  }

  list(): Item[] {
    return [...this.own(), ...this.others.values()];
  }

  /** What ends before the pause is over is never shared. */
  shareSoon(): void {
    this.timer ??= setTimeout(() => void this.share(), REPEAT_MS).unref();
  }

  /** Tells the others of this replica's items, and goes on repeating them for as long as there are any. */
  async share(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const items = this.own().slice(0, MAX_SHARED);
    const before = this.sharedIds;
    this.sharedIds = new Set(items.map(({ id }) => id));
    const endedIds = [...before].filter((id) => !this.sharedIds.has(id));
    if (endedIds.length || items.length !== before.size) this.onChange();
    if (items.length) this.shareSoon();
    const messages = [...items.map(this.shorten), ...endedIds].map((message) => JSON.stringify(message));
    if (messages.length) await this.peers.publish(this.topic, messages);
  }

  /** A bare id says that its item has ended. */
  private receive(message: Item | string): void {
    if (typeof message === 'string') return void this.others.delete(message);
    const isNew = !this.others.has(message.id);
    this.others.set(message.id, message);
    if (isNew) this.onChange();
  }
}
