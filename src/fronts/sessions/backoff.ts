import type { Settings } from '../../platform/settings/settings.js';

const JITTER = 0.2;

/**
 * The pause after a number of failed attempts in a row. It doubles up to the longest pause, and once the quick
 * attempts are spent it stays at the slow one. Jitter only shortens it.
 */
export function retryDelay(failures: number, retry: Settings['retry'], random = Math.random()): number {
  const full =
    failures >= retry.attempts
      ? retry.slowMs
      : Math.min(retry.firstMs * 2 ** (failures - 1), retry.longestMs);
  return Math.round(full * (1 - JITTER * random));
}
