import { messageOf } from '../errors/problem.js';
import { log } from '../logging/log.js';

/** Runs a write shortly after it is asked for, one at a time, and again for as long as it fails. */
export class Batcher {
  isFailing = false;
  private timer?: NodeJS.Timeout;
  private running = Promise.resolve(true);

  constructor(
    private readonly subject: string,
    private readonly delayMs: number,
    /** Writes whatever is waiting. When it throws, that must still be waiting. */
    private readonly write: () => Promise<void>,
    private readonly retryMs = 1000,
  ) {}

  schedule(delayMs = this.delayMs): void {
    this.timer ??= setTimeout(() => void this.flush(), delayMs).unref();
  }

  /** Writes now, and resolves with whether that worked. */
  flush(): Promise<boolean> {
    return (this.running = this.running.then(async () => {
      clearTimeout(this.timer);
      this.timer = undefined;
      try {
        await this.write();
        this.isFailing = false;
      } catch (error) {
        if (!this.isFailing)
          log.warn(`Cannot store ${this.subject}, and will keep trying: ${messageOf(error)}`);
        this.isFailing = true;
        this.schedule(this.retryMs);
      }
      return !this.isFailing;
    }));
  }
}
