import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from 'es-toolkit/util';
import { log } from '../platform/logging/log.js';

const OPENERS: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
  win32: ['rundll32.exe', 'url.dll,FileProtocolHandler'],
  darwin: ['open'],
};

/** The opener is detached, so that the browser outlives the gateway. */
export function openBrowser(url: string): void {
  const [program, ...args] = OPENERS[process.platform] ?? ['xdg-open'];
  spawn(program, [...args, url], { detached: true, stdio: 'ignore' })
    .on('error', () => log.warn(`No browser was opened, since ${program} cannot run`))
    .unref();
}

/** Leaves the gateway's address in its home for a second start, whose own port may be another. */
export function noteUrl(home: string, url: string): void {
  attempt(() => writeFileSync(join(home, 'url'), url));
}

export function openRunning(home: string): void {
  const [, url] = attempt(() => readFileSync(join(home, 'url'), 'utf8'));
  if (url?.startsWith('http')) openBrowser(url);
}
