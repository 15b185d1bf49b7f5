import { setImmediate as nextTurn } from 'node:timers/promises';

/** A clock that moves only when a test moves it. */
export class ManualClock {
  private time = 0;
  private timers = [];

  now() {
    return this.time;
  }

  after(ms, work) {
    const timer = { at: this.time + ms, work };
    this.timers.push(timer);
    return () => void (this.timers = this.timers.filter((each) => each !== timer));
  }

  /** Runs each timer at its time, and lets what it starts settle before the next. */
  async advance(ms) {
    const end = this.time + ms;
    for (;;) {
      await nextTurn();
      const [next] = this.timers.filter(({ at }) => at <= end).toSorted((a, b) => a.at - b.at);
      if (!next) break;
      this.timers.splice(this.timers.indexOf(next), 1);
      this.time = Math.max(this.time, next.at);
      next.work();
    }
    this.time = end;
  }

  /** Passes time without running any timer, as for a frozen process. */
  freeze(ms) {
    this.time += ms;
  }
}
