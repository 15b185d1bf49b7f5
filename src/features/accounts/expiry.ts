import type { EventEmitter } from 'node:events';
import { clamp } from 'es-toolkit/math';
import type { Principal } from '../../platform/http/principal.js';
import { DAY_MS } from '../../platform/time.js';

const AGAIN_MS = 250;

/** Calls `end` when the principal's key or login expires, and again from then on until the connection closes. */
export function onExpiry({ expiresAt }: Principal, connection: EventEmitter, end: () => void): void {
  if (!expiresAt) return;
  // A timer cannot wait for as long as a login lasts, so it wakes daily.
  const wait = (): NodeJS.Timeout =>
    setTimeout(
      () => {
        timer = wait();
        if (expiresAt <= new Date()) end();
      },
      clamp(expiresAt.getTime() - Date.now(), AGAIN_MS, DAY_MS),
    ).unref();
  let timer = wait();
  connection.once('close', () => clearTimeout(timer));
}
