import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { log, logError } from '../reporting/log.js';
import type { Problem } from '../reporting/problem.js';
import type { Settings } from '../settings/settings.js';
import type { Health, ServiceRecord } from '../store/records.js';
import type { ServiceStore } from '../store/service-store.js';
import { readCatalog } from './catalog.js';
import { ServiceFailure } from './failure.js';
import type { ServiceClient } from './service-client.js';

const FIRST_RECHECK_MS = 1000;

/** Keeps one service's stored catalog and health current. */
export class ServiceWatch {
  /** Settles when the first attempt to read the catalog has ended, either way. */
  readonly firstCheck: Promise<void>;
  private readonly checks = pLimit(1);
  private readonly healthWrites = pLimit(1);
  private timer?: NodeJS.Timeout;
  private isCatalogStale = true;
  private failedChecks = 0;
  private isStopped = false;

  constructor(
    public service: ServiceRecord,
    readonly client: ServiceClient,
    private readonly store: ServiceStore,
    private readonly settings: Settings,
  ) {
    client.on('health', (problem) => void this.saveHealth(problem));
    client.on('doubt', () => this.checkSoon());
    client.on('connected', () => {
      this.isCatalogStale = true;
      this.checkSoon();
    });
    this.firstCheck = this.checkQuietly();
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

  /** A check in progress sees for itself what its own requests stir up. */
  private checkSoon(): void {
    if (this.checks.activeCount + this.checks.pendingCount === 0) void this.checkQuietly();
  }

  private async checkQuietly(): Promise<void> {
    await this.checks(() => this.check(false)).catch((error) =>
      logError(`Checking ${this.service.name}`, error),
    );
  }

  private async check(mustSync: boolean): Promise<Problem | undefined> {
    clearTimeout(this.timer);
    let problem: Problem | undefined;
    try {
      await this.client.connect();
      if (!mustSync && !this.isCatalogStale) await this.ping();
      if (mustSync || this.isCatalogStale) await this.refreshCatalog();
    } catch (error) {
      if (!(error instanceof ServiceFailure)) throw error;
      problem = error.problem;
    } finally {
      const recheckMs = problem ? FIRST_RECHECK_MS * 2 ** this.failedChecks : Infinity;
      this.failedChecks = problem ? this.failedChecks + 1 : 0;
      if (!this.isStopped) {
        this.timer = setTimeout(() => this.checkSoon(), Math.min(recheckMs, this.settings.healthCheckMs));
      }
    }
    this.client.setHealth(problem);
    await this.healthWrites(() => {});
    return problem;
  }

  private async ping(): Promise<void> {
    try {
      await this.client.request('ping', {}, { timeoutMs: this.settings.connectTimeoutMs });
    } catch (error) {
      // A service that does not know `ping` has still answered.
      if ((error as ServiceFailure).problem.code !== 'service_error') throw error;
    }
  }

  private async refreshCatalog(): Promise<void> {
    this.isCatalogStale = false;
    try {
      const catalog = await readCatalog(this.client, this.settings.connectTimeoutMs);
      if (this.isStopped) return;
      await this.store.saveCatalog(this.service.id, catalog);
      log.info({ service: this.service.name }, `Synced ${catalog.tools.length} tools`);
      for (const { message } of catalog.problems) log.warn({ service: this.service.name }, message);
    } catch (error) {
      this.isCatalogStale = true;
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
