import { setImmediate } from 'node:timers/promises';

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

const SLICE_MS = 20;

/** For a long loop to await at each step. It lets other work run whenever the loop has had the thread for a while. */
export function createPacer(): () => Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  return async () => {
    if (performance.now() < sliceEnd) return;
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  };
}
