import { messageOf } from '../errors/problem.js';
import { log } from '../logging/log.js';
import type { Sleep } from './sleep.js';

/** Runs a write shortly after it is asked for, one at a time, and again for as long as it fails. */
export class Batcher {
  isFailing = false;
  private timer?: NodeJS.Timeout;
  private isChoreWaiting = false;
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

  /** Schedules a write that neither wakes the database nor keeps it awake. If it is asleep by then, the write waits for it. */
  scheduleChore(sleep: Sleep, delayMs = this.delayMs): void {
    if (this.isChoreWaiting) return;
    this.isChoreWaiting = true;
    const chore = (): Promise<boolean> => {
      this.isChoreWaiting = false;
      return this.flush();
    };
    setTimeout(() => void sleep.runChore(chore), delayMs).unref();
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
