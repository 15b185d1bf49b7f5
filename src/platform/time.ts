export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

/** What timed logic is given in place of the global timers, so that a test can move time itself. */
export interface Clock {
  /** Milliseconds on the monotonic clock. */
  now(): number;
  /** @returns a function that cancels it */
  after(ms: number, work: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => performance.now(),
  after(ms, work) {
    const timer = setTimeout(work, ms);
    return () => clearTimeout(timer);
  },
};
