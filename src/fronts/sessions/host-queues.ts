import { FairSemaphore } from '../../platform/shares.js';

const AT_ONCE = 64;

/** Bounds the connections that are being made to each host. One host that hangs holds up no other, and owners take turns. */
export class HostQueues {
  private readonly queues = new Map<string, FairSemaphore>();

  async run<T>(address: string, ownerId: string, connect: () => Promise<T>): Promise<T> {
    const { host } = new URL(address);
    const queue = this.queues.get(host) ?? new FairSemaphore(AT_ONCE);
    this.queues.set(host, queue);
    try {
      return await queue.run(ownerId, connect);
    } finally {
      if (queue.isIdle && this.queues.get(host) === queue) this.queues.delete(host);
    }
  }
}
