import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { Problem } from '../../platform/errors/problem.js';
import { log, logError } from '../../platform/logging/log.js';
import type { Settings } from '../../platform/settings/settings.js';
import type { Health, ServiceRecord } from '../state/records.js';
import type { ServiceStore } from '../state/service-store.js';
import { ServiceFailure } from './failure.js';
import { readCatalog } from './mcp/catalog.js';
import type { ServiceClient } from './mcp/mcp-client.js';

const FIRST_RECHECK_MS = 500;
/** A service that loses this many sessions in quick succession counts as down between them. */
const LOSSES_UNTIL_DOWN = 3;

/** Keeps one service's stored catalog and health current, and brings it back after a loss. */
export class ServiceMonitor {
  /** Settles when the first attempt to read the catalog has ended, either way. */
  readonly firstCheck?: Promise<void>;
  private readonly checks = pLimit(1);
  private readonly healthWrites = pLimit(1);
  private timer?: NodeJS.Timeout;
  private catalogDueAt = 0;
  private failedChecks = 0;
  private losses = { count: 0, lastAt: 0 };
  private isStopped = false;

  constructor(
    public service: ServiceRecord,
    readonly client: ServiceClient,
    private readonly store: ServiceStore,
    private readonly settings: Settings,
  ) {
    client.on('health', (problem) => void this.saveHealth(problem));
    client.on('doubt', () => this.checkIn(0));
    client.on('lost', (cause) => this.onLoss(cause));
    client.on('catalogStale', () => {
      this.catalogDueAt = 0;
      this.checkIn(0);
    });
    // A program whose tools are known waits for its first call.
    const mayWait =
      service.definition.transport === 'stdio' && service.syncedAt && service.health.state === 'up';
    if (!mayWait) this.firstCheck = this.checkQuietly();
  }

  /** Reads the catalog now. @throws Problem with the cause */
  async sync(): Promise<void> {
    const problem = await this.checks(() => this.check(true));
    if (problem) throw problem;
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
    this.client.removeAllListeners();
  }

  private onLoss(cause: Problem): void {
    const isAgain = Date.now() - this.losses.lastAt < this.settings.healthCheckMs + this.settings.stableMs;
    this.losses = { count: isAgain ? this.losses.count + 1 : 1, lastAt: Date.now() };
    log.warn({ service: this.service.name }, cause.message);
    if (this.losses.count >= LOSSES_UNTIL_DOWN) void this.saveHealth(cause);
    this.checkIn(FIRST_RECHECK_MS * 2 ** (this.losses.count - 1));
  }

  /** A check in progress plans the next one itself. */
  private checkIn(delayMs: number): void {
    if (this.isStopped) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(
      () => this.checks.activeCount || void this.checkQuietly(),
      Math.min(delayMs, this.settings.healthCheckMs),
    );
  }

  private async checkQuietly(): Promise<void> {
    await this.checks(() => this.check(false)).catch((error) =>
      logError(`Checking ${this.service.name}`, error),
    );
  }

  private async check(isAskedFor: boolean): Promise<Problem | undefined> {
    const { lastAt } = this.losses;
    let problem: Problem | undefined;
    try {
      const { isModern } = await this.client.connect();
      const isFree = !this.client.mayBeBusy;
      if (isAskedFor || (isFree && Date.now() >= this.catalogDueAt)) await this.refreshCatalog(isAskedFor);
      else if (isFree) await this.ping(isModern ? 'server/discover' : 'ping');
      this.failedChecks = 0;
    } catch (error) {
      this.failedChecks++;
      if (!(error instanceof ServiceFailure)) throw error;
      problem = error.problem;
    } finally {
      const setbacks = Math.max(this.failedChecks, lastAt === this.losses.lastAt ? 0 : this.losses.count);
      this.checkIn(
        setbacks
          ? FIRST_RECHECK_MS * 2 ** setbacks
          : Math.max(this.catalogDueAt - Date.now(), FIRST_RECHECK_MS),
      );
    }
    this.client.setHealth(problem);
    await this.healthWrites(() => {});
    return problem;
  }

  private async ping(method: string): Promise<void> {
    try {
      await this.client.request(method, {}, { timeoutMs: this.settings.connectTimeoutMs });
    } catch (error) {
      // A service that does not know the method has still answered.
      if ((error as ServiceFailure).problem.code !== 'service_error') throw error;
    }
  }

  private async refreshCatalog(isAskedFor: boolean): Promise<void> {
    // Set first, so that a change announced while we read is not lost.
    this.catalogDueAt = Date.now() + this.settings.syncMs;
    try {
      const catalog = await readCatalog(this.client, this.settings.connectTimeoutMs);
      const { id, name, syncedAt, catalog: stored } = this.service;
      if (this.isStopped || (!isAskedFor && syncedAt && JSON.stringify(catalog) === JSON.stringify(stored)))
        return;
      await this.store.saveCatalog(id, catalog);
      log.info({ service: name }, `Synced ${catalog.tools.length} tools`);
      for (const { message } of catalog.problems) log.warn({ service: name }, message);
    } catch (error) {
      this.catalogDueAt = 0;
      throw error;
    }
  }

  private saveHealth(problem: Problem | undefined): Promise<void> {
    return this.healthWrites(async () => {
      const { id, name, health: stored } = this.service;
      const state = problem ? 'down' : 'up';
      const since = state === stored.state ? stored.since : new Date().toISOString();
      const health: Health = { state, since, cause: problem?.toFault() ?? null };
      if (this.isStopped || isDeepStrictEqual(health, stored)) return;
      if (problem) log.warn({ service: name }, `Down: ${problem.message}`);
      await this.store
        .saveHealth(id, health)
        .catch((error) => logError(`Storing the health of ${name}`, error));
    });
  }
}
