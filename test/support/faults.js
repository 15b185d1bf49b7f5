// Preloaded into a gateway. SIGUSR2 makes it throw, and the file named by CLOCK_SHIFT holds how far its clock is off.
import { existsSync, readFileSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

const { CLOCK_SHIFT } = process.env;

if (isMainThread)
  process.on('SIGUSR2', () => {
    throw new Error('Thrown on purpose');
  });

// The embedded database's thread gets the same clock.
if (CLOCK_SHIFT) {
  const { now } = Date;
  Date.now = () => now() + (existsSync(CLOCK_SHIFT) ? Number(readFileSync(CLOCK_SHIFT, 'utf8')) : 0);
  globalThis.Date = new Proxy(Date, {
    construct: (target, args, newTarget) =>
      Reflect.construct(target, args.length ? args : [Date.now()], newTarget),
  });
}
