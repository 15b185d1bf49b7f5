// Who is doing what. It travels beside a request, down to the transaction that writes the change and its entry.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { AuditAction } from '../../../contracts/audit-actions.js';

export const WAYS = ['login', 'key', 'password', 'oidc', 'link', 'file', 'command'] as const;

export interface AuditField {
  name: string;
  /** Left out unless it is known to be no secret. */
  value?: string | number | boolean | null;
}

/** One request, one reading of the config file or one command. However much it writes, it has one entry. */
export interface Act {
  action: AuditAction;
  via: (typeof WAYS)[number];
  userId?: string;
  keyName?: string;
  address?: string;
  fields?: AuditField[];
  /** Set by its first write. */
  entryId?: number;
}

const storage = new AsyncLocalStorage<Act>();
/** Timers and sockets that an act has started keep its context after it has ended. */
const running = new Set<Act | undefined>();

export async function perform<T>(act: Act, work: () => Promise<T>): Promise<T> {
  running.add(act);
  try {
    return await storage.run(act, work);
  } finally {
    running.delete(act);
    // Before Node 24, every promise of the process is slower while it is on.
    if (running.size === 0) storage.disable();
  }
}

export function currentAct(): Act | undefined {
  const act = storage.getStore();
  return running.has(act) ? act : undefined;
}

/** For what is learned on the way, such as who logs in. Call it before the first write. */
export const amendAct = (known: Partial<Act>): void => void Object.assign(currentAct() ?? {}, known);

/** For a step that deserves an entry beside that of the act around it. */
export const performApart = <T>(
  step: Pick<Act, 'action' | 'userId' | 'fields'>,
  work: () => Promise<T>,
): Promise<T> => perform({ via: 'login', ...currentAct(), entryId: undefined, ...step }, work);
