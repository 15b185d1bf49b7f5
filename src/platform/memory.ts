// Tunes V8 and the C library for a small board. Each of these saves from 1 to 80 megabytes.
import { setFlagsFromString } from 'node:v8';
import { attempt } from 'es-toolkit/util';
import { openLibrary } from './native.js';

const V8_FLAGS = [
  // V8 would optimise much of Postgres and Prisma just for starting them. Node 24 needs all three flags.
  '--liftoff-only --no-wasm-dynamic-tiering --no-wasm-tier-up',
  // It would grow the young heap just for loading our modules, and let garbage grow to several times what is in use.
  '--semi-space-growth-factor=1 --heap-growing-percent=50',
  // It would compile, and collect the young heap, on yet other threads, which cost more than they help.
  '--no-concurrent-recompilation --no-parallel-scavenge',
  // An idle process collects garbage too seldom to drop the code that only its start has needed.
  '--bytecode-old-age=1 --flush-baseline-code',
];

/** The numbers of `mallopt`'s parameters, from malloc.h. */
const [M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX] = [-1, -3, -8];
const LARGE_BYTES = 128 * 1024;
const TRIM_MS = 15_000;

/** Call this before the gateway's code is loaded. */
export function saveMemory(): void {
  for (const flags of V8_FLAGS) setFlagsFromString(flags);
  // Node 20 has no navigator, and pg would then load all of Node's `fetch` to find out where it runs.
  (globalThis as { navigator?: object }).navigator ??= { userAgent: 'Node.js/20' };
  // This fails without glibc, which then needs no tuning, or without the optional library.
  if (process.platform === 'linux') attempt(tuneGlibc);
}

/** V8 would keep the garbage of the last busy minute, and a young heap of 32 MB, for as long as the process is idle. */
export async function collectGarbage(): Promise<void> {
  // This opens no port. Unlike `gc()`, it also drops unused code and shrinks the heaps.
  const session = new (await import('node:inspector/promises')).Session();
  session.connect();
  setFlagsFromString('--compact-on-every-full-gc');
  await session.post('HeapProfiler.collectGarbage');
  setFlagsFromString('--no-compact-on-every-full-gc');
  // V8 is still inside the session's answer here.
  setImmediate(() => session.disconnect());
}

/** glibc keeps most of what is freed, such as all that a sleeping database gave back, and Node has no setting for that. */
function tuneGlibc(): void {
  const call = openLibrary('libc.so.6');
  call('mallopt', M_TRIM_THRESHOLD, LARGE_BYTES);
  call('mallopt', M_MMAP_THRESHOLD, LARGE_BYTES);
  call('mallopt', M_ARENA_MAX, 1);
  // Where the function is missing, this throws before the timer would.
  call('malloc_trim', 0);
  setInterval(() => call('malloc_trim', 0), TRIM_MS).unref();
}
