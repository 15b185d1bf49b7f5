import { Settings } from '../../platform/settings/settings.js';
import type { Clock } from '../../platform/time.js';

const FIRST_RECHECK_MS = 500;
/** A service that loses this many sessions in quick succession counts as down between them. */
const LOSSES_UNTIL_DOWN = 3;

/** After this many changes in a row, a catalog counts as unstable. */
const CHANGES_UNTIL_UNSTABLE = 4;
/** How long an unstable catalog is left unread, at first. It doubles with each further change, up to `syncMs`. */
const FIRST_HOLD_MS = 30_000;

export type CheckIntervals = Pick<Settings, 'healthCheckMs' | 'stableMs' | 'syncMs'>;

/** Decides when a service is checked next, and whether that check reads its catalog. */
export class CheckSchedule {
  private catalogDueAt = -Infinity;
  /** How often the catalog has changed since it was last stable. */
  private changes = 0;
  private lastChangeAt = -Infinity;
  private failedChecks = 0;
  /** The sessions lost in quick succession. */
  private losses = 0;
  private lastLossAt = -Infinity;
  private wasLostDuringCheck = false;

  constructor(
    private readonly intervals: CheckIntervals,
    private readonly clock: Clock,
  ) {}

  get isCatalogDue(): boolean {
    return this.clock.now() >= this.nextReadAt;
  }

  get isCatalogUnstable(): boolean {
    return this.changes >= CHANGES_UNTIL_UNSTABLE;
  }

  get isFlapping(): boolean {
    return this.losses >= LOSSES_UNTIL_DOWN;
  }

  markCatalogStale(): void {
    this.catalogDueAt = -Infinity;
  }

  markCatalogRead(): void {
    this.catalogDueAt = this.clock.now() + this.intervals.syncMs;
  }

  /** Counts the changes that background checks find, since each costs every cloud node that binds the service a new socket. */
  recordReading(hasChanged: boolean): void {
    const now = this.clock.now();
    if (hasChanged) {
      this.changes++;
      this.lastChangeAt = now;
    } else if (now - this.lastChangeAt >= FIRST_HOLD_MS) this.changes = 0;
  }

  /** @returns the delay until the next check */
  recordLoss(): number {
    const now = this.clock.now();
    const isSoonAfterLast = now - this.lastLossAt < this.intervals.healthCheckMs + this.intervals.stableMs;
    this.losses = isSoonAfterLast ? this.losses + 1 : 1;
    this.lastLossAt = now;
    this.wasLostDuringCheck = true;
    return this.backoff(this.losses - 1);
  }

  forgetFailures(): void {
    this.failedChecks = 0;
  }

  startCheck(): void {
    this.wasLostDuringCheck = false;
  }

  /** @returns the delay until the next check */
  endCheck(hasPassed: boolean): number {
    this.failedChecks = hasPassed ? 0 : this.failedChecks + 1;
    const failures = Math.max(this.failedChecks, this.wasLostDuringCheck ? this.losses : 0);
    if (failures) return this.backoff(failures);
    const untilCatalog = Math.max(this.nextReadAt - this.clock.now(), FIRST_RECHECK_MS);
    return Math.min(untilCatalog, this.intervals.healthCheckMs);
  }

  private get nextReadAt(): number {
    if (!this.isCatalogUnstable) return this.catalogDueAt;
    const holdMs = Math.min(
      FIRST_HOLD_MS * 2 ** (this.changes - CHANGES_UNTIL_UNSTABLE),
      this.intervals.syncMs,
    );
    return Math.max(this.catalogDueAt, this.lastChangeAt + holdMs);
  }

  private backoff(doublings: number): number {
    return Math.min(FIRST_RECHECK_MS * 2 ** doublings, this.intervals.healthCheckMs);
  }
}
