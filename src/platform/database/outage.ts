import { codeOf, messageOf } from '../errors/problem.js';

/** Whether an error from pg or Prisma means that the server cannot be reached. */
export const isOutage = (error: unknown): boolean =>
  /^(ECONN|ETIMEDOUT|EPIPE|EHOSTUNREACH|ENOTFOUND|EAI_AGAIN|08|53300|57P|P1001|P1002|P1008|P1017|database_away)/.test(
    codeOf(error),
  ) ||
  // pg gives these no code.
  /Connection terminated|is not queryable|timeout exceeded when trying to connect|Query read timeout/.test(
    messageOf(error),
  );

/** Prisma keeps Postgres's code only in its message. */
export const isOutOfSpace = (error: unknown): boolean =>
  ['53100', 'ENOSPC', 'disk_full'].includes(codeOf(error)) || /\b53100\b/.test(messageOf(error));

/** How a thread, V8 and WebAssembly say so. */
export const isOutOfMemory = (error: unknown): boolean =>
  /ENOMEM|OUT_OF_MEMORY|out of memory|(could not|cannot|failed to) allocate|allocation failed/i.test(
    `${codeOf(error)} ${messageOf(error)}`,
  );
