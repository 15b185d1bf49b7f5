import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { realpath, rm } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import lockfile from 'proper-lockfile';
import { codeOf, StartupError } from '../errors/problem.js';
import { makeFolder } from '../files.js';

const MAX_SOCKET_PATH_BYTES = 100;
const STALE_MS = 5000;
const BACKUP_TIMEOUT_MS = 15_000;

export class HomeInUse extends StartupError {}

export interface HomeLock {
  /** Called when another process connects to the lock. Writes an automatic backup, and says whether that worked. */
  onBackupRequest?: () => Promise<boolean>;
  release(): void;
}

/**
 * Keeps other processes out of the home, since two on one embedded database corrupt it. The lock is a
 * listening socket: a frozen holder keeps it, and a killed one loses it at once.
 */
export async function lockHome(home: string): Promise<HomeLock> {
  try {
    await makeFolder(home, 0o700);
    const lockfilePath = join(home, 'starting.lock');
    // A board without a battery may boot with its clock set back, and a crashed start's lock would then never grow stale.
    if ((statSync(lockfilePath, { throwIfNoEntry: false })?.mtimeMs ?? 0) > Date.now() + STALE_MS)
      await rm(lockfilePath, { recursive: true, force: true });
    // Two processes that start together must not both clear away a dead holder's socket.
    const unlock = await lockfile.lock(home, {
      lockfilePath,
      stale: STALE_MS,
      retries: { retries: 40, minTimeout: 200, factor: 1 },
    });
    return await listenExclusively(home).finally(unlock);
  } catch (error) {
    throw error instanceof StartupError ? error : unwritableHome(home, error);
  }
}

export function unwritableHome(home: string, error: unknown): StartupError {
  const user = process.getuid?.();
  const remedy = ['ENOSPC', 'EDQUOT'].includes(codeOf(error))
    ? 'free some space'
    : `make it writable for this user${user && codeOf(error) !== 'EROFS' ? `, as with "chown -R ${user} ${home}"` : ''}`;
  return new StartupError(
    `The home folder ${home} cannot be written (${codeOf(error)}): ${remedy}, or set SWITCHBOARD_HOME to another folder.`,
  );
}

async function listenExclusively(home: string): Promise<HomeLock> {
  const path = socketPath(await realpath(home));
  const probe = connect(path);
  const isHeld = await once(probe, 'connect').then(
    () => true,
    (error) => codeOf(error) === 'EAGAIN',
  );
  probe.destroy();
  if (isHeld) {
    throw new HomeInUse(
      `Another Switchboard is using the home folder ${home}: use that one, stop it first, or give this one a SWITCHBOARD_HOME of its own.`,
    );
  }
  if (process.platform !== 'win32') await rm(path, { force: true });
  const lock: HomeLock = { release: () => void server.close() };
  const answer = async (socket: Socket): Promise<void> =>
    void socket.on('error', () => {}).end((await lock.onBackupRequest?.()) ? 'done' : '');
  const server = createServer((socket) => void answer(socket))
    .listen(path)
    .unref();
  await once(server, 'listening');
  return lock;
}

/** Asks the holder of a home for an automatic backup. @returns whether it wrote one */
export async function requestBackup(home: string): Promise<boolean> {
  const socket = connect({
    path: socketPath(await realpath(home)),
    signal: AbortSignal.timeout(BACKUP_TIMEOUT_MS),
  });
  return (await text(socket).catch(() => '')) === 'done';
}

function socketPath(home: string): string {
  const name = `switchboard-${createHash('sha256').update(home).digest('hex').slice(0, 16)}`;
  if (process.platform === 'win32') return `\\\\.\\pipe\\${name}`;
  const inHome = join(home, 'lock');
  return Buffer.byteLength(inHome) <= MAX_SOCKET_PATH_BYTES ? inHome : join(tmpdir(), name);
}
