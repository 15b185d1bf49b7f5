// What lets owners share a queue or a cap, so that none of them can fill it at the others' cost.
import { maxBy } from 'es-toolkit/array';

/** A semaphore whose waiters take turns by key, so a key with many waiters delays another by one turn only. */
export class FairSemaphore {
  /** The key whose turn is next comes first. */
  private readonly waiting = new Map<string, Set<() => void>>();
  /** Those who hold it, and those who wait. */
  private users = 0;

  constructor(private readonly size: number) {}

  get isIdle(): boolean {
    return this.users === 0;
  }

  async acquire(key: string): Promise<void> {
    if (this.users++ < this.size) return;
    const waiters = this.waiting.get(key) ?? new Set();
    this.waiting.set(key, waiters);
    return new Promise((resolve) => waiters.add(resolve));
  }

  release(): void {
    this.users--;
    const [next] = this.waiting;
    if (!next) return;
    const [key, waiters] = next;
    const [wake] = waiters as unknown as [() => void];
    waiters.delete(wake);
    this.waiting.delete(key);
    if (waiters.size) this.waiting.set(key, waiters);
    wake();
  }

  async run<T>(key: string, work: () => Promise<T>): Promise<T> {
    await this.acquire(key);
    try {
      return await work();
    } finally {
      this.release();
    }
  }
}

/**
 * The most that each owner may keep, so that all fit into `room`. Those who hold less keep everything, and leave the
 * rest of their share to the others. It is infinite if all fit as they are.
 */
export function largestShare(holdings: number[], room: number): number {
  let left = room;
  for (const [index, held] of holdings.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (holdings.length - index));
    if (held > share) return share;
    left -= held;
  }
  return Infinity;
}

/** The items of the owner who holds the most, in the given order. */
export function ofLargestOwner<Item>(
  items: Iterable<Item>,
  ownerOf: (item: Item) => string | undefined,
  sizeOf: (item: Item) => number = () => 1,
): Item[] {
  const holdings = new Map<string | undefined, { own: Item[]; size: number }>();
  for (const item of items) {
    const holding = holdings.get(ownerOf(item)) ?? { own: [], size: 0 };
    holdings.set(ownerOf(item), holding);
    holding.own.push(item);
    holding.size += sizeOf(item);
  }
  return maxBy([...holdings.values()], ({ size }) => size)?.own ?? [];
}
