// Preloaded into a gateway. SIGUSR2 makes it throw, and the file named by CLOCK_SHIFT holds how far its clock is off.
import { existsSync, readFileSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

const { CLOCK_SHIFT } = process.env;
const now = Date.now;

if (isMainThread) {
  process.on('SIGUSR2', () => {
    throw new Error('Thrown on purpose');
  });
  if (CLOCK_SHIFT)
    Date.now = () => now() + (existsSync(CLOCK_SHIFT) ? Number(readFileSync(CLOCK_SHIFT, 'utf8')) : 0);
}
