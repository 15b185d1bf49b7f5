import { countJsonValues, MAX_JSON_VALUES } from '../contracts/json.js';
import { Problem } from './errors/problem.js';
import { limits } from './settings/limits.js';

/** Less than this is not counted, so that the usual input is never refused. */
const UNCOUNTED_BYTES = 16 * 1024;
/** Each owner may hold this much, whatever the others do. */
const ASSURED_BYTES = 1024 * 1024;

export interface Holder {
  id: string;
  role: string;
}

/** About how much memory a JSON text takes once it is parsed. @throws Problem if it has too many values to be parsed */
export function bytesOfJson(text: string): number {
  const values = countJsonValues(text);
  if (values > MAX_JSON_VALUES) throw new Problem('too_many_values', { limit: MAX_JSON_VALUES });
  return text.length + values * limits.valueBytes;
}

/** Caps the memory that inputs take while they wait. Beyond their first, a member holds no more than is left for the others. */
export class MemoryBudget {
  private readonly byOwner = new Map<string, number>();
  private total = 0;

  constructor(private readonly room: number) {}

  /**
   * @returns a function that gives the bytes back
   * @throws Problem if there is no room
   */
  take(bytes: number, { id, role }: Holder): () => void {
    if (bytes < UNCOUNTED_BYTES) return () => {};
    const own = (this.byOwner.get(id) ?? 0) + bytes;
    const left = this.room - this.total - bytes;
    if (own > ASSURED_BYTES && left < (role === 'member' && own > bytes ? own : 0))
      throw new Problem('too_busy');
    this.count(id, bytes);
    return () => this.count(id, -bytes);
  }

  private count(id: string, bytes: number): void {
    const own = (this.byOwner.get(id) ?? 0) + bytes;
    if (own) this.byOwner.set(id, own);
    else this.byOwner.delete(id);
    this.total += bytes;
  }
}

/** Holds the requests and the frames that are being answered. */
export const requestsBudget = new MemoryBudget(limits.requestsBytes);
