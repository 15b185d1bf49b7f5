import { hash } from 'node:crypto';
import { canonicalJson } from '../../contracts/json.js';
import type { Clock } from '../../platform/time.js';
import type { Call } from './call.js';

/** How long after it has ended a call that nobody has fetched still answers its repeat. */
const UNFETCHED_MS = 2 * 60_000;

interface LateCall {
  ticketId: string;
  hasEnded: boolean;
}

/** The calls that outlasted their deadline, and whose result the caller does not have yet. Such a call must not run again. */
export class LateCalls {
  /** A key has several calls if they all began before the first of them was late. */
  private readonly byKey = new Map<string, LateCall[]>();
  private readonly keysByTicket = new Map<string, string[]>();

  constructor(private readonly clock: Clock) {}

  /** The late call that this one repeats. */
  find(call: Call): LateCall | undefined {
    return this.byKey.size ? this.byKey.get(repeatKeyOf(call))?.[0] : undefined;
  }

  add(call: Call, ticketId: string, running: Promise<unknown>): void {
    const [key, nodeId] = [repeatKeyOf(call), call.node.id];
    const late = { ticketId, hasEnded: false };
    this.byKey.set(key, [...(this.byKey.get(key) ?? []), late]);
    const ticket = `${nodeId} ${ticketId}`;
    this.keysByTicket.set(ticket, [...(this.keysByTicket.get(ticket) ?? []), key]);
    void running.then(() => {
      late.hasEnded = true;
      this.clock.after(UNFETCHED_MS, () => this.forget(nodeId, ticketId));
    });
  }

  /** Call this when a ticket's result is handed over. From then on, the same call is a new one. */
  forget(nodeId: string, ticketId: string): void {
    for (const key of this.keysByTicket.get(`${nodeId} ${ticketId}`) ?? []) {
      const others = this.byKey.get(key)?.filter((late) => late.ticketId !== ticketId);
      if (others?.length) this.byKey.set(key, others);
      else this.byKey.delete(key);
    }
    this.keysByTicket.delete(`${nodeId} ${ticketId}`);
  }
}

/** A repeat has the same front, tool and arguments, in any order. On a relay it also has the same device. */
export const repeatKeyOf = ({ node, caller, name, arguments: args }: Call): string =>
  hash(
    'sha256',
    canonicalJson([node.id, caller.front, caller.front === 'endpoint' && caller.id, name, args]),
  );
