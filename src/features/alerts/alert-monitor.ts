import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { sayFault } from '../../contracts/language.js';
import { EventBus } from '../../engine/state/event-bus.js';
import { PreferenceStore, type Webhook } from '../../engine/state/preference-store.js';
import { PropertyStore } from '../../engine/state/property-store.js';
import { Ownership } from '../../platform/cluster/ownership.js';
import { Batcher } from '../../platform/database/batcher.js';
import { messageOf } from '../../platform/errors/problem.js';
import { log } from '../../platform/logging/log.js';
import { planAlert, type Subject } from './alert-plan.js';
import { AlertsRepository } from './alerts.repository.js';
import { Deliveries } from './deliveries.js';
import { textOfAlert } from './webhook.js';

const MAX_TICK_MS = 5000;
const MAX_RETRY_MS = 60_000;
/** A connection that ends sooner than this was no recovery. */
const MAX_HOLD_MS = 10_000;

/** Calls the webhook when something has been down for the set time, and when it is back. */
@Injectable()
export class AlertMonitor implements OnApplicationBootstrap, OnModuleDestroy {
  private states = new Map<string, Subject>();
  /** Stored, so that a restart or a new leader neither repeats an alert nor misses the recovery. */
  private alerted?: Set<string>;
  private readonly saving = new Batcher('what was alerted', 0, async () => {
    if (this.alerted) await this.properties.set('alerted', JSON.stringify([...this.alerted]));
  });
  private timer?: NodeJS.Timeout;
  private isStopped = false;

  constructor(
    private readonly repository: AlertsRepository,
    private readonly preferences: PreferenceStore,
    private readonly properties: PropertyStore,
    private readonly ownership: Ownership,
    private readonly deliveries: Deliveries,
    bus: EventBus,
  ) {
    bus.on('preferences', () => preferences.current.webhook || this.forget());
  }

  onApplicationBootstrap(): void {
    this.tickIn(0);
  }

  onModuleDestroy(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  private tickIn(delayMs: number): void {
    if (!this.isStopped) this.timer = setTimeout(() => void this.tick(), delayMs).unref();
  }

  private async tick(): Promise<void> {
    const { webhook } = this.preferences.current;
    const { isLeader } = this.ownership;
    if (!isLeader) this.forget();
    if (!webhook || !isLeader) return this.tickIn(1000);
    const afterMs = webhook.afterSeconds * 1000;
    try {
      await this.sendAlerts(webhook, afterMs);
      this.tickIn(Math.min(afterMs / 4, MAX_TICK_MS));
    } catch (error) {
      log.warn(`An alert could not be sent, and will be tried again: ${messageOf(error)}`);
      this.tickIn(Math.min(afterMs, MAX_RETRY_MS));
    }
  }

  private async sendAlerts(webhook: Webhook, afterMs: number): Promise<void> {
    const alerted = (this.alerted ??= new Set(
      JSON.parse((await this.properties.get('alerted')) ?? '[]') as string[],
    ));
    const subjects = await this.observe(alerted, Math.min(afterMs / 4, MAX_HOLD_MS));
    const alert = planAlert(subjects, alerted, afterMs, performance.now());
    const hasNews = alert.down.length + alert.recovered.length > 0;
    if (hasNews) await this.deliveries.send(webhook, alert, textOfAlert(alert, this.preferences.t));

    // What was disabled or deleted is neither down nor recovered.
    const goneIds = [...alerted].filter((id) => !this.states.has(id));
    for (const id of [...goneIds, ...alert.recovered.map((subject) => subject.id)]) alerted.delete(id);
    for (const { id } of alert.down) alerted.add(id);
    if (hasNews || goneIds.length) await this.saving.flush();
  }

  private forget(): void {
    this.alerted = undefined;
    this.states.clear();
  }

  private async observe(alerted: Set<string>, holdMs: number): Promise<Subject[]> {
    const now = Date.now();
    const observations = await this.repository.observe([...alerted], new Date(now - holdMs));
    const subjects = observations.map(({ kind, id, name, connectedAt, fault, ...observed }): Subject => {
      const isDown = observed.isDown || Math.abs(now - Number(connectedAt)) < holdMs;
      const last = this.states.get(id);
      const since = last?.isDown === isDown ? last.since : performance.now();
      const cause = isDown && fault ? sayFault(this.preferences.t, fault) : undefined;
      return { kind, id, name, isDown, since, cause };
    });
    this.states = new Map(subjects.map((subject) => [subject.id, subject]));
    return subjects;
  }
}
