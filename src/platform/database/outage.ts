import { codeOf, messageOf } from '../errors/problem.js';

/** Whether an error from pg or Prisma means that the server cannot be reached. */
export const isOutage = (error: unknown): boolean =>
  /^(ECONN|ETIMEDOUT|EPIPE|EHOSTUNREACH|ENOTFOUND|EAI_AGAIN|53300|P1001|P1002|P1008|P1017|database_away)/.test(
    codeOf(error),
  ) ||
  /^(08|57P)/.test(sqlStateOf(error)) ||
  // pg gives these no code.
  /Connection terminated|is not queryable|timeout exceeded when trying to connect|Query read timeout/.test(
    messageOf(error),
  );

/** Prisma keeps Postgres's code only in its message. */
export const isOutOfSpace = (error: unknown): boolean =>
  ['53100', 'ENOSPC', 'disk_full'].includes(sqlStateOf(error)) || /\b53100\b/.test(messageOf(error));

/** How a thread, V8 and WebAssembly say so. */
export const isOutOfMemory = (error: unknown): boolean =>
  /ENOMEM|OUT_OF_MEMORY|out of memory|(could not|cannot|failed to) allocate|allocation failed/i.test(
    `${codeOf(error)} ${messageOf(error)}`,
  );

/** Whether another write has just taken a unique value, deleted a row that this one needs, or deadlocked with it. */
export const isLostRace = (error: unknown): boolean =>
  /^(P2002|P2003|P2025|P2034)$/.test(codeOf(error)) || /^(23505|23503|40P01)$/.test(sqlStateOf(error));

/** Whether Postgres refuses the values themselves, so that sending them again cannot help. */
export const isBadData = (error: unknown): boolean => /^(22|23|54)\w{3}$/.test(sqlStateOf(error));

/** Of a failed commit, Prisma passes on its driver's error, whose cause has the code. */
function sqlStateOf(error: unknown): string {
  const { originalCode } = ((error instanceof Error && error.cause) || {}) as { originalCode?: string };
  return originalCode ?? /Code: `(\w{5})`/.exec(messageOf(error))?.[1] ?? codeOf(error);
}
