import pLimit, { type LimitFunction } from 'p-limit';

const AT_ONCE = 64;

/** Bounds the connections that are being made to each host. One host that hangs holds up no other. */
export class HostQueues {
  private readonly queues = new Map<string, { limit: LimitFunction; users: number }>();

  async run<T>(address: string, connect: () => Promise<T>): Promise<T> {
    const { host } = new URL(address);
    const queue = this.queues.get(host) ?? { limit: pLimit(AT_ONCE), users: 0 };
    this.queues.set(host, queue);
    queue.users++;
    try {
      return await queue.limit(connect);
    } finally {
      if (--queue.users === 0) this.queues.delete(host);
    }
  }
}
