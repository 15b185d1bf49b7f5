import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const cleanups = [];

/** Runs when the test file ends. */
export const atEnd = (cleanup) => void cleanups.unshift(cleanup);

/** Set while a test runs, with its `beforeEach` hooks. */
let testCleanups;

/** Runs when the test ends, so that nothing idles on through later ones. In `beforeAll`, it is `atEnd`. */
export const afterTest = (cleanup) => void (testCleanups ?? cleanups).unshift(cleanup);

export const beginTest = () => void (testCleanups = []);

export const endTest = () => runAll(testCleanups).finally(() => (testCleanups = undefined));

export const cleanUp = () => runAll(cleanups);

/** Empties the list. One that fails does not keep the others from running, and its error is thrown at the end. */
export async function runAll(list) {
  const errors = [];
  while (list.length) {
    const cleanup = list.shift();
    try {
      await cleanup();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length) throw errors[0];
}

const PROGRAMMING_ERRORS = new Set(['TypeError', 'ReferenceError', 'SyntaxError', 'RangeError']);
/** The messages of the TypeErrors by which `fetch` says that it got no response, or only a part of one. */
const FETCH_FAILURES = new Set(['fetch failed', 'terminated']);

// By name, since under Jest the errors of Node's core come from another realm and fail `instanceof`.
const isProgrammingError = (error) =>
  PROGRAMMING_ERRORS.has(error?.name) && !FETCH_FAILURES.has(error.message);

/**
 * Resolves with the first truthy outcome of `check`. A thrown error means "not yet", unless it is a programming
 * error: that rejects at once, so `check` must not read a property of what may still be missing.
 */
export async function until(check, timeoutMs = 30_000) {
  // The pauses grow, so that a long wait leaves the processor to the other suites.
  const start = Date.now();
  for (; ; await sleep(Math.min(10 + (Date.now() - start) / 5, 250))) {
    try {
      const value = await check();
      if (value) return value;
      throw new Error(`Never became true: ${check}`);
    } catch (error) {
      if (isProgrammingError(error) || Date.now() > start + timeoutMs) throw error;
    }
  }
}

/** Waits until the expectations in `check` hold. */
export const eventually = (check, timeoutMs?) => until(async () => (await check(), true), timeoutMs);

/** A folder that ends with the test file. Removed that soon, most of what it holds never reaches the disk. */
export function scratchFolder() {
  const folder = mkdtempSync(join(process.env.TEST_SCRATCH, 'x-'));
  atEnd(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

let counter = 0;
export const unique = (stem) => `${stem}-${++counter}`;

/** Starts a server on loopback, and ends it with the test file. */
export async function serve(server, port = 0, host = '127.0.0.1') {
  const sockets = new Set<any>();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(port, host), 'listening');
  const close = () => {
    for (const socket of sockets) socket.destroy();
    return new Promise((resolve) => server.close(resolve));
  };
  atEnd(close);
  return { port: server.address().port, close };
}

export async function freePort() {
  const { port, close } = await serve(createServer());
  await close();
  return port;
}
