// Prisma keeps its last debug entries even while debugging is off, and with them the values of as many queries, which may
// be megabytes each. It has no setting for that.
import { Debug } from '@prisma/client/runtime/client';
import { clearLogs } from '@prisma/debug';
import { throttle } from 'es-toolkit/function';
import type pg from 'pg';

const KEPT_ENTRIES = 100;
const DELAY_MS = 100;

const debug = Debug('switchboard');

/** The client has a history of its own beside the adapter's, which can only be pushed out. */
function clearHistories(): void {
  clearLogs();
  for (let entry = 0; entry < KEPT_ENTRIES; entry++) debug('');
}

export function clearQueryHistoryAfterUse(pool: pg.Pool): void {
  pool.on('release', throttle(clearHistories, DELAY_MS, { edges: ['trailing'] }));
}
