import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { Problem } from '../../platform/errors/problem.js';
import { log, logError } from '../../platform/logging/log.js';
import type { Clock } from '../../platform/time.js';
import type { Catalog, Health, ServiceRecord } from '../state/records.js';
import { type CheckIntervals, CheckSchedule } from './check-schedule.js';
import type { ServiceClient } from './driver.js';
import { driverOf } from './drivers/index.js';
import { ServiceFailure } from './failure.js';
import { isSameCatalog } from './same-catalog.js';
import type { ServiceStore } from './service-store.js';

const STORING_MS = 100;

/** Keeps one service's stored catalog and health current, and brings it back after a loss. */
export class ServiceMonitor {
  /** Settles when the first attempt to read the catalog has ended, either way. */
  readonly firstCheck?: Promise<void>;
  private readonly schedule: CheckSchedule;
  private readonly checks = pLimit(1);
  private readonly healthWrites = pLimit(1);
  private cancelNextCheck?: () => void;
  private hasPlanned = false;
  private isStopped = false;

  constructor(
    /** The owner keeps this current. */
    public service: ServiceRecord,
    private readonly client: ServiceClient,
    private readonly store: ServiceStore,
    intervals: CheckIntervals,
    private readonly clock: Clock,
  ) {
    this.schedule = new CheckSchedule(intervals, clock);
    client.on('health', (problem) => void this.saveHealth(problem));
    client.on('checked', () => void this.clearCauseFoundByCheck());
    client.on('doubt', () => this.checkAfter(0));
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
  async sync(): Promise<void> {
    const problem = await this.check(() => this.refreshCatalog({ isAskedFor: true }));
    if (problem) throw problem;
  }

  /** What made its checks fail may have been mended, perhaps while one of them runs. */
  retry(): void {
    this.schedule.forgetFailures();
    this.checkAfter(0);
  }

  stop(): void {
    this.isStopped = true;
    this.cancelNextCheck?.();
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
      // A check in progress plans the next one itself, unless it has done so already and is only storing its verdict.
      if (this.checks.activeCount === 0) void this.checkInBackground();
      else if (this.hasPlanned) this.checkAfter(STORING_MS);
    });
  }

  private async checkInBackground(): Promise<void> {
    await this.check(() => this.refreshOrPing()).catch((error) =>
      logError(`Checking ${this.service.name}`, error),
    );
  }

  /** Connects, runs the probe and plans the next check. Resolves with the verdict once that is stored. */
  private check(probe: () => Promise<void>): Promise<Problem | undefined> {
    return this.checks(async () => {
      let problem: Problem | undefined;
      let hasPassed = false;
      this.hasPlanned = false;
      this.schedule.startCheck();
      try {
        await this.client.connect();
        await probe();
        hasPassed = true;
      } catch (error) {
        if (!(error instanceof ServiceFailure)) throw error;
        problem = error.problem;
      } finally {
        this.hasPlanned = true;
        this.checkAfter(this.schedule.endCheck(hasPassed));
      }
      this.client.setHealth(problem);
      await this.healthWrites(() => {});
      return problem;
    });
  }

  private async refreshOrPing(): Promise<void> {
    if (this.client.mayBeBusy) return;
    await (this.schedule.isCatalogDue ? this.refreshCatalog({ isAskedFor: false }) : this.client.ping());
  }

  private async refreshCatalog({ isAskedFor }: { isAskedFor: boolean }): Promise<void> {
    // Marked first, so that a change announced while we read is not lost.
    this.schedule.markCatalogRead();
    try {
      await this.saveCatalog(await this.client.readCatalog(), isAskedFor);
    } catch (error) {
      this.schedule.markCatalogStale();
      throw error;
    }
  }

  /** One that only has another order is left as it is stored, so that no node gets a new socket or new names for it. */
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
    return this.healthWrites(async () => {
      if (this.service.health.cause?.params.foundBy === 'check')
        await this.storeHealth({ state: 'unknown', since: null, cause: null });
    });
  }

  private saveHealth(problem: Problem | undefined): Promise<void> {
    return this.healthWrites(async () => {
      const { name, health: stored } = this.service;
      const state = problem ? 'down' : 'up';
      const since = state === stored.state ? stored.since : new Date().toISOString();
      const health: Health = { state, since, cause: problem?.toFault() ?? null };
      if (this.isStopped || isDeepStrictEqual(health, stored)) return;
      if (problem) log.warn({ service: name }, `Down: ${problem.message}`);
      await this.storeHealth(health);
    });
  }

  private async storeHealth(health: Health): Promise<void> {
    const { id, name } = this.service;
    await this.store
      .saveHealth(id, health)
      .catch((error) => logError(`Storing the health of ${name}`, error));
  }
}
