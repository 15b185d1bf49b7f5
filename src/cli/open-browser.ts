import { spawn } from 'node:child_process';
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
