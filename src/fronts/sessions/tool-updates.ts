import { logError } from '../../platform/logging/log.js';
import { createPacer } from '../../platform/time.js';
import { McpSession } from './mcp-session.js';

/** Changes that come this close together are looked at once. */
const GATHER_MS = 50;
/** The gap between restarts when one change reaches many nodes. */
const SPREAD_MS = 2;
/** Further changes put an update off by at most this many times the settling time. */
const MAX_SETTLINGS = 5;

/** Finds the sessions whose endpoints hold an outdated list of tools, and updates each once the changes have settled. */
export class ToolUpdates {
  private readonly unchecked = new Set<McpSession>();
  private readonly planned = new Map<McpSession, { timer: NodeJS.Timeout; latestAt: number }>();
  private isChecking = false;

  constructor(
    private readonly settleMs: number,
    private readonly update: (session: McpSession) => void,
  ) {}

  check(session: McpSession): void {
    this.unchecked.add(session);
    if (this.isChecking) return;
    this.isChecking = true;
    setTimeout(() => void this.checkAll(), GATHER_MS);
  }

  /** Each check may compile a toolset, so calls are let through in between. */
  private async checkAll(): Promise<void> {
    const pace = createPacer();
    let outdated = 0;
    for (const session of this.unchecked) {
      this.unchecked.delete(session);
      if (isOutdated(session)) this.plan(session, this.settleMs + SPREAD_MS * outdated++);
      await pace();
    }
    this.isChecking = false;
  }

  /** Each further edit puts the update off, so a burst gives one, and an edit that is undone gives none. */
  private plan(session: McpSession, delayMs: number): void {
    const now = performance.now();
    const earlier = this.planned.get(session);
    clearTimeout(earlier?.timer);
    const latestAt = earlier?.latestAt ?? now + delayMs + MAX_SETTLINGS * this.settleMs;
    const run = (): void => {
      this.planned.delete(session);
      if (isOutdated(session)) this.update(session);
    };
    this.planned.set(session, {
      timer: setTimeout(run, Math.max(0, Math.min(delayMs, latestAt - now))),
      latestAt,
    });
  }
}

/** One node's failure must not keep the others from their updates. */
function isOutdated(session: McpSession): boolean {
  try {
    return !session.isStopped && session.isOutdated;
  } catch (error) {
    logError(`Listing the tools of ${session.node.name}`, error);
    return false;
  }
}
