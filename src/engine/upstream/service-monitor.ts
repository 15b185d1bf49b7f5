import type { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { omitBy } from 'es-toolkit/object';
import { isUndefined } from 'es-toolkit/predicate';
import pLimit from 'p-limit';
import type { Problem } from '../../platform/errors/problem.js';
import { log, logError } from '../../platform/logging/log.js';
import type { Clock } from '../../platform/time.js';
import type { Catalog, Health, ServiceRecord } from '../state/records.js';
import { type CheckIntervals, CheckSchedule } from './check-schedule.js';
import type { ClientEvents, DriverClient, Reading } from './client.js';
import { driverOf } from './driver.js';
import { ServiceFailure } from './failure.js';
import { isSameCatalog } from './same-catalog.js';
import type { ServiceClient } from './service-client.js';
import type { ServiceStore } from './service-store.js';

/** How long a check waits for the one before it to store its result. */
const STORING_MS = 100;
/** Each change of health reaches all nodes of a service, so a busy one's stray failures are shown only this often. */
const REFUSAL_GAP_MS = 60_000;

const outlineOf = ({ state, cause, syncError, lastFailure }: Health): string =>
  [state, cause?.code, syncError?.code, lastFailure?.code].join();

type CheckedClient = EventEmitter<ClientEvents> &
  Pick<ServiceClient, 'readCatalog' | 'setHealth'> &
  Pick<DriverClient, 'connect' | 'ping' | 'mayBeBusy'>;

/** Keeps one service's stored catalog and health current, and brings it back after a loss. */
export class ServiceMonitor {
  /** Settles when the first attempt to read the catalog has ended, either way. */
  readonly firstCheck?: Promise<void>;
  private readonly schedule: CheckSchedule;
  private readonly checks = pLimit(1);
  private readonly healthWrites = pLimit(1);
  private cancelNextCheck?: () => void;
  private cancelLateRefusal?: () => void;
  private hasScheduledNext = false;
  private lastRefusalAt = -Infinity;
  private loggedCause?: string;
  private isStopped = false;

  constructor(
    /** `Upstream` replaces this whenever the record changes. */
    public service: ServiceRecord,
    private readonly client: CheckedClient,
    private readonly store: ServiceStore,
    intervals: CheckIntervals,
    private readonly clock: Clock,
  ) {
    this.schedule = new CheckSchedule(intervals, clock);
    client.on('health', (problem) => void this.saveHealth(problem));
    client.on('checked', () => void this.clearCauseFoundByCheck());
    client.on('refused', (problem) => void this.saveRefusal(problem));
    client.on('documentRead', (problem) => void this.changeHealth(() => ({ syncError: problem?.toFault() })));
    client.on('checkNeeded', () => this.checkAfter(0));
    client.on('lost', (cause) => this.onLoss(cause));
    client.on('catalogStale', () => {
      this.schedule.markCatalogStale();
      this.checkAfter(0);
    });
    // A program whose tools are known waits for its first call.
    const mayWait =
      driverOf(service.definition).runsProgram && service.syncedAt && service.health.state === 'up';
    if (!mayWait) this.firstCheck = this.checkInBackground();
  }

  /** Reads the catalog now. @throws Problem with the cause */
  async sync(mayForget = false): Promise<void> {
    const problem = await this.check(() => this.refreshCatalog({ isAskedFor: true, mayForget }));
    if (problem) throw problem;
  }

  /** Checks again at once, because the cause of the failures may be gone. */
  retry(): void {
    this.schedule.forgetFailures();
    this.checkAfter(0);
  }

  stop(): void {
    this.isStopped = true;
    this.cancelNextCheck?.();
    this.cancelLateRefusal?.();
    this.client.removeAllListeners();
  }

  private onLoss(cause: Problem): void {
    log.warn({ service: this.service.name }, cause.message);
    this.checkAfter(this.schedule.recordLoss());
    if (this.schedule.isFlapping) void this.saveHealth(cause);
  }

  private checkAfter(delayMs: number): void {
    if (this.isStopped) return;
    this.cancelNextCheck?.();
    this.cancelNextCheck = this.clock.after(delayMs, () => {
      // A running check schedules the next one itself. If it has done so and is only storing its result, wait for that.
      if (this.checks.activeCount === 0) void this.checkInBackground();
      else if (this.hasScheduledNext) this.checkAfter(STORING_MS);
    });
  }

  private async checkInBackground(): Promise<void> {
    await this.check(() => this.refreshOrPing()).catch((error) =>
      logError(`Checking ${this.service.name}`, error),
    );
  }

  /** Connects, runs the probe and schedules the next check. It resolves with any problem once the health is stored. */
  private check(probe: () => Promise<void>): Promise<Problem | undefined> {
    return this.checks(async () => {
      let problem: Problem | undefined;
      let hasPassed = false;
      this.hasScheduledNext = false;
      this.schedule.startCheck();
      try {
        await this.client.connect?.();
        await probe();
        hasPassed = true;
      } catch (error) {
        if (!(error instanceof ServiceFailure)) throw error;
        problem = error.problem;
      } finally {
        this.hasScheduledNext = true;
        this.checkAfter(this.schedule.endCheck(hasPassed));
      }
      this.client.setHealth(problem);
      await this.healthWrites(() => {});
      return problem;
    });
  }

  private async refreshOrPing(): Promise<void> {
    if (this.client.mayBeBusy) return;
    await (this.schedule.isCatalogDue ? this.refreshCatalog({ isAskedFor: false }) : this.client.ping?.());
  }

  private async refreshCatalog(reading: Reading): Promise<void> {
    // Marked first, so that a change announced while we read is not lost.
    this.schedule.markCatalogRead();
    try {
      await this.saveCatalog(await this.client.readCatalog(reading), reading.isAskedFor ?? false);
    } catch (error) {
      this.schedule.markCatalogStale();
      throw error;
    }
  }

  /** A catalog that differs only in its order is not stored, so that no node gets a new socket or new names for it. */
  private async saveCatalog(catalog: Catalog, isAskedFor: boolean): Promise<void> {
    if (this.isStopped) return;
    const { id, name, syncedAt, catalog: stored } = this.service;
    const hasChanged = !isSameCatalog(catalog, stored);
    if (syncedAt && !(isAskedFor && hasChanged)) this.schedule.recordReading(hasChanged);
    const isUnstable = this.schedule.isCatalogUnstable || undefined;
    const isNew = hasChanged || isUnstable !== stored.isUnstable;
    if (!isNew && syncedAt && !isAskedFor) return;

    await this.store.saveCatalog(
      id,
      isNew ? { ...(hasChanged ? catalog : stored), isUnstable } : undefined,
      this.service,
    );
    log.info({ service: name }, `Synced ${catalog.tools.length} tools`);
    if (isUnstable) log.warn({ service: name }, 'Its catalog keeps changing, so it is read less often');
    for (const { message } of catalog.problems) log.warn({ service: name }, message);
  }

  private clearCauseFoundByCheck(): Promise<void> {
    return this.changeHealth(({ cause }) =>
      cause?.params.foundBy === 'check' ? { state: 'unknown', cause: null } : {},
    );
  }

  private saveHealth(problem: Problem | undefined): Promise<void> {
    return this.changeHealth(() => {
      this.cancelLateRefusal?.();
      return { state: problem ? 'down' : 'up', cause: problem?.toFault() ?? null, lastFailure: undefined };
    });
  }

  /** Some APIs refuse a key with HTTP 200, so a failure that one reports counts as down unless the call before it worked. */
  private saveRefusal(problem: Problem): Promise<void> {
    return this.changeHealth(({ state }) => {
      this.cancelLateRefusal?.();
      if (state !== 'up' && problem.code === 'service_error')
        return { state: 'down', cause: problem.toFault(), lastFailure: undefined };
      const waitMs = this.lastRefusalAt + REFUSAL_GAP_MS - this.clock.now();
      if (state !== 'down' && waitMs > 0) {
        this.cancelLateRefusal = this.clock.after(waitMs, () => void this.saveRefusal(problem));
        return {};
      }
      this.lastRefusalAt = this.clock.now();
      return { state: 'unknown', cause: null, lastFailure: problem.toFault() };
    });
  }

  private changeHealth(changesTo: (stored: Health) => Partial<Health>): Promise<void> {
    return this.healthWrites(async () => {
      const { id, name, health: stored } = this.service;
      const health = omitBy({ ...stored, ...changesTo(stored) }, isUndefined) as Health;
      if (this.isStopped || isDeepStrictEqual(health, stored)) return;
      const { state, cause } = health;
      if (state !== stored.state) health.since = state === 'unknown' ? null : new Date().toISOString();
      if (cause && cause !== stored.cause && cause.message !== this.loggedCause)
        log.warn({ service: name }, `Down: ${cause.message}`);
      this.loggedCause = cause?.message;
      const isReworded = outlineOf(health) === outlineOf(stored);
      const saved = isReworded ? this.store.rewordHealth(id, health) : this.store.saveHealth(id, health);
      await saved.catch((error) => logError(`Storing the health of ${name}`, error));
    });
  }
}
