import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, realpath, rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import lockfile from 'proper-lockfile';
import { codeOf, StartupError } from '../reporting/problem.js';

const MAX_SOCKET_PATH_BYTES = 100;

/**
 * Keeps other processes out of the home, since two on one embedded database corrupt it. The lock is a
 * listening socket: a frozen holder keeps it, and a killed one loses it at once.
 * @returns a function that releases the lock
 */
export async function lockHome(home: string): Promise<() => void> {
  try {
    await mkdir(home, { recursive: true, mode: 0o700 });
    // Two processes that start together must not both clear away a dead holder's socket.
    const endTurn = await lockfile.lock(home, {
      lockfilePath: join(home, 'starting.lock'),
      stale: 5000,
      retries: { retries: 40, minTimeout: 200, factor: 1 },
    });
    return await listenAlone(home).finally(endTurn);
  } catch (error) {
    throw error instanceof StartupError ? error : unwritableHome(home, error);
  }
}

export const unwritableHome = (home: string, error: unknown): StartupError =>
  new StartupError(
    `The home folder ${home} cannot be written (${codeOf(error)}): give this user write access to it, or set SWITCHBOARD_HOME to another folder.`,
  );

async function listenAlone(home: string): Promise<() => void> {
  const path = socketPath(await realpath(home));
  const probe = connect(path);
  const isHeld = await once(probe, 'connect').then(
    () => true,
    (error) => codeOf(error) === 'EAGAIN',
  );
  probe.destroy();
  if (isHeld) {
    throw new StartupError(
      `Another Switchboard is using the home folder ${home}: stop it, or set SWITCHBOARD_HOME to another folder.`,
    );
  }
  if (process.platform !== 'win32') await rm(path, { force: true });
  const server = createServer((socket) => socket.destroy())
    .listen(path)
    .unref();
  await once(server, 'listening');
  return () => void server.close();
}

function socketPath(home: string): string {
  const name = `switchboard-${createHash('sha256').update(home).digest('hex').slice(0, 16)}`;
  if (process.platform === 'win32') return `\\\\.\\pipe\\${name}`;
  const inHome = join(home, 'lock');
  return Buffer.byteLength(inHome) <= MAX_SOCKET_PATH_BYTES ? inHome : join(tmpdir(), name);
}
