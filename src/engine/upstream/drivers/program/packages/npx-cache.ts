// The little that we need to know of the layout of npm's cache.
import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Variables } from './runner.js';

/** An npm that is installing touches its lock every second. */
const LOCK_IDLE_MS = 3000;
const BEGUN_BY_US = '.switchboard';

export const cacheOf = (env: Variables): string =>
  env.npm_config_cache ?? env.NPM_CONFIG_CACHE ?? join(env.HOME ?? homedir(), '.npm');

/** npx would take the half-written packages of an install that was killed for whole ones, and never fetch them again. */
export async function clearUnfinished(packages: string[], env: Variables): Promise<void> {
  const names = packages.toSorted((a, b) => a.localeCompare(b, 'en')).join('\n');
  const install = join(cacheOf(env), '_npx', createHash('sha512').update(names).digest('hex').slice(0, 16));
  const has = (file: string): boolean => existsSync(join(install, file));
  // npm writes these two files last. In an install that we did not begin, a program may have run and stored data all the same.
  const isUnfinished = (): boolean =>
    has('node_modules') &&
    !has('package.json') &&
    !has('node_modules/.package-lock.json') &&
    (has(BEGUN_BY_US) || !has('node_modules/.bin'));
  const lockedAt = (): number | undefined =>
    statSync(join(install, 'concurrency.lock'), { throwIfNoEntry: false })?.mtimeMs;
  while (isUnfinished()) {
    const before = lockedAt();
    await sleep(LOCK_IDLE_MS);
    if (lockedAt() === before && isUnfinished()) await rm(install, { recursive: true, force: true });
  }
  if (!has('node_modules')) await mkdir(join(install, BEGUN_BY_US), { recursive: true });
}
