import { AsyncLocalStorage } from 'node:async_hooks';

/** A value that travels with a piece of asynchronous work, and only for as long as that runs. */
export class WorkContext<Value extends object> {
  private readonly storage = new AsyncLocalStorage<Value>();
  /** Timers and sockets keep the context in which they were started, also after its work has ended. */
  private readonly running = new Set<Value | undefined>();

  get current(): Value | undefined {
    const value = this.storage.getStore();
    return this.running.has(value) ? value : undefined;
  }

  async run<T>(value: Value, work: () => Promise<T>): Promise<T> {
    this.running.add(value);
    try {
      return await this.storage.run(value, work);
    } finally {
      this.running.delete(value);
      // Before Node 24, every promise of the process is slower while a storage is on.
      if (this.running.size === 0) this.storage.disable();
    }
  }
}
