import { randomInt } from 'node:crypto';
import { LRUCache } from 'lru-cache';

const LIFETIME_MS = 15 * 60_000;
const MAX_TICKETS = 20_000;
const MAX_CHARACTERS = 48 * 1024 * 1024;
/** Nothing here can be misheard or misread as something else in it. */
const ALPHABET = 'acdefhjkmnprtwxy34679';
const TICKET_LENGTH = 6;

/** What the model is to be told, or what is left of it. */
export interface Speech {
  text: string;
  isError: boolean;
}

/** Results that did not fit their reply, in time or in size. The least recently used give way first. */
export class Tickets {
  private readonly held = new LRUCache<string, Speech | Promise<Speech>>({
    max: MAX_TICKETS,
    maxSize: MAX_CHARACTERS,
    sizeCalculation: (speech) => (speech instanceof Promise ? 1 : speech.text.length + 1),
    ttl: LIFETIME_MS,
    ttlAutopurge: true,
  });

  newId(nodeId: string): string {
    const id = Array.from({ length: TICKET_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
    return this.get(nodeId, id) ? this.newId(nodeId) : id;
  }

  /** The ticket of a call that is still running does not expire. Its time starts when the result arrives. */
  put(nodeId: string, id: string, speech: Speech | Promise<Speech>): void {
    const isRunning = speech instanceof Promise;
    this.held.set(`${nodeId} ${id}`, speech, { ttl: isRunning ? 0 : LIFETIME_MS });
    if (isRunning) void speech.then((done) => this.put(nodeId, id, done));
  }

  get(nodeId: string, id: string): Speech | Promise<Speech> | undefined {
    return this.held.get(`${nodeId} ${id}`);
  }
}
