import { Problem } from '../../platform/errors/problem.js';
import { inMib, limits } from '../../platform/settings/limits.js';

/** A reply up to this size is never refused for the sake of others. */
const SMALL_BYTES = 256 * 1024;

/** The bytes of each service, by its owner. */
const owners = new Map<string, Map<unknown, number>>();
let totalBytes = 0;

/** Counts the bytes of one reply while it arrives, against its own limit and against those of all replies together. */
export class ReplyMeter {
  private bytes = 0;

  /** @param service anything that is equal for the replies of one service */
  constructor(
    private readonly service: unknown,
    private readonly ownerId = '',
  ) {}

  /** @returns the limit that the reply has now passed, after which it must be given up */
  add(bytes: number): Problem | undefined {
    const { perService, total } = limits.arrivingBytes;
    const ofService = this.count(bytes);
    if (this.bytes <= SMALL_BYTES) return undefined;
    if (this.bytes > limits.replyBytes) return this.refuse('reply_too_large', limits.replyBytes);
    if (ofService > perService) return this.refuse('replies_too_large', perService);
    // Only a service that holds more than its share gives way, and an owner's services divide one share between them.
    const share = total / owners.size / (owners.get(this.ownerId)?.size ?? 1);
    const isOverShare = totalBytes > total && ofService > share;
    return isOverShare ? this.refuse('replies_too_large', total) : undefined;
  }

  /** Call this when the reply is complete or given up. The meter can then count another. */
  reset(): void {
    this.count(-this.bytes);
  }

  private refuse(code: 'reply_too_large' | 'replies_too_large', limit: number): Problem {
    // The bytes are released at once, so that the other replies are not refused for bytes that are already given up.
    this.reset();
    return new Problem(code, { limit: inMib(limit) });
  }

  /** @returns the service's new sum */
  private count(bytes: number): number {
    const bytesByService = owners.get(this.ownerId) ?? new Map<unknown, number>();
    const ofService = (bytesByService.get(this.service) ?? 0) + bytes;
    if (ofService) bytesByService.set(this.service, ofService);
    else bytesByService.delete(this.service);
    if (bytesByService.size) owners.set(this.ownerId, bytesByService);
    else owners.delete(this.ownerId);
    this.bytes += bytes;
    totalBytes += bytes;
    return ofService;
  }
}
