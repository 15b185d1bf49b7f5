import { randomInt } from 'node:crypto';
import { textOf } from '../../contracts/json.js';
import { ofLargestOwner } from '../../platform/shares.js';
import type { Clock } from '../../platform/time.js';
import type { NodeRecord } from '../state/records.js';
import type { Caller } from './caller.js';

const LIFETIME_MS = 15 * 60_000;
const MAX_CHARACTERS = 48 * 1024 * 1024;
/** Each ticket counts this much beside its text, so that the limit on size also limits their number. */
const OVERHEAD_CHARACTERS = 1024;
/** No two of these characters sound or look alike. */
const ALPHABET = 'acdefhjkmnprtwxy34679';
const TICKET_LENGTH = 6;

export const randomTicket = (): string =>
  Array.from({ length: TICKET_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');

/** The ticket in an argument. Models also pass the whole phrase, or write it in upper case. */
export const ticketIn = (given: unknown): string =>
  /(\w+)\W*$/.exec(textOf(given).slice(-40).toLowerCase())?.[1] ?? '';

/** What the model is to be told. */
export interface Speech {
  text: string;
  isError: boolean;
  /** Where to go on, once the model has been told a part. */
  cursor?: Cursor;
  /** Set if it is a service's question, whose wait for an answer begins when the caller gets it. It gives false for one that has closed. */
  onTold?: (caller: Caller) => boolean;
}

export interface Cursor {
  /** The size of item that the text was divided for. */
  itemBytes: number;
  /** How many items have been told. */
  from: number;
  /** The search that the items are filtered by, if any. */
  find?: string;
}

interface Ticket {
  speech: Speech | Promise<Speech>;
  /** The room that it takes, which is zero while its call is running. */
  size: number;
  cancelExpiry?: () => void;
}

/** One node's tickets, oldest first. */
class NodeTickets extends Map<string, Ticket> {
  characters = 0;
}

/**
 * Results that did not fit their reply, in time or in size. When room runs out, the largest node of the owner who holds
 * the most loses its oldest ticket, so nobody can use up the others' room. The ticket of a running call is never dropped.
 */
export class Tickets {
  private readonly byNode = new Map<string, NodeTickets>();
  private characters = 0;

  constructor(private readonly clock: Clock) {}

  newId(scope: string): string {
    const id = randomTicket();
    return this.get(scope, id) ? this.newId(scope) : id;
  }

  get(scope: string, id: string): Speech | Promise<Speech> | undefined {
    return this.byNode.get(scope)?.get(id)?.speech;
  }

  put(scope: string, id: string, speech: Speech | Promise<Speech>): void {
    // The former size still counts, since the rest of a string keeps the whole string in memory.
    const formerSize = this.delete(scope, id);
    const own = this.byNode.get(scope) ?? new NodeTickets();
    this.byNode.set(scope, own);
    if (speech instanceof Promise) {
      own.set(id, { speech, size: 0 });
      return void speech.then((done) => this.put(scope, id, done));
    }
    const size = Math.max(formerSize, speech.text.length + OVERHEAD_CHARACTERS);
    own.set(id, { speech, size, cancelExpiry: this.clock.after(LIFETIME_MS, () => this.delete(scope, id)) });
    own.characters += size;
    this.characters += size;
    while (this.characters > MAX_CHARACTERS) this.evict();
  }

  private evict(): void {
    const nodes = ofLargestOwner(
      this.byNode,
      ([each]) => ownerIn(each),
      ([, own]) => own.characters,
    );
    const [scope, largest] = nodes.reduce((a, b) => (b[1].characters > a[1].characters ? b : a));
    for (const [id, { size }] of largest) if (size) return void this.delete(scope, id);
  }

  /** @returns the room that it took */
  private delete(scope: string, id: string): number {
    const own = this.byNode.get(scope);
    const ticket = own?.get(id);
    if (!own || !ticket) return 0;
    ticket.cancelExpiry?.();
    own.delete(id);
    own.characters -= ticket.size;
    this.characters -= ticket.size;
    if (own.size === 0) this.byNode.delete(scope);
    return ticket.size;
  }
}

const ownerIn = (scope: string): string | undefined => scope.split(' ')[1];

/** Whose tickets a call may read. The scope names the node's owner, so a new owner cannot read the last one's. */
export const ticketScopeOf = ({ node }: { node: NodeRecord }): string => `${node.id} ${node.owner.id}`;
