import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { sayFault } from '../../contracts/language.js';
import { PreferenceStore, type Webhook } from '../../engine/state/preference-store.js';
import { PropertyStore } from '../../engine/state/property-store.js';
import { isInUse } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { StatusStore } from '../../engine/state/status-store.js';
import { Ownership } from '../../platform/cluster/ownership.js';
import { Batcher } from '../../platform/database/batcher.js';
import { type Fault, messageOf } from '../../platform/errors/problem.js';
import { log } from '../../platform/logging/log.js';
import { planAlert, type Subject } from './alert-plan.js';
import { callWebhook, textOfAlert } from './webhook.js';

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
    private readonly registry: Registry,
    private readonly statuses: StatusStore,
    private readonly preferences: PreferenceStore,
    private readonly properties: PropertyStore,
    private readonly ownership: Ownership,
  ) {}

  onApplicationBootstrap(): void {
    this.tickIn(0);
  }

  onModuleDestroy(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  test(webhook: Webhook): Promise<void> {
    return callWebhook(
      webhook,
      { down: [], recovered: [] },
      this.preferences.t('Switchboard: this is a test.', 'Switchboard：这是一条测试消息。'),
    );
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
    const alert = planAlert(this.observe(Math.min(afterMs / 4, MAX_HOLD_MS)), alerted, afterMs, Date.now());
    const hasNews = alert.down.length + alert.recovered.length > 0;
    if (hasNews) await callWebhook(webhook, alert, textOfAlert(alert, this.preferences.t));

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

  private observe(holdMs: number): Subject[] {
    const now = Date.now();
    const before = this.states;
    this.states = new Map();
    const note = (
      kind: Subject['kind'],
      { id, name }: { id: string; name: string },
      isDown: boolean,
      fault: Fault | null,
    ): void => {
      const last = before.get(id);
      const cause = isDown && fault ? sayFault(this.preferences.t, fault) : undefined;
      this.states.set(id, {
        kind,
        id,
        name,
        isDown,
        since: last?.isDown === isDown ? last.since : now,
        cause,
      });
    };
    for (const service of this.registry.services.values()) {
      if (isInUse(service)) note('service', service, service.health.state === 'down', service.health.cause);
    }
    for (const node of this.registry.nodes.values()) {
      const { isConnected, lastConnectedAt, lastError } = this.statuses.of(node.id);
      if (node.isEnabled)
        note('node', node, !isConnected || now - (lastConnectedAt?.getTime() ?? now) < holdMs, lastError);
    }
    return [...this.states.values()];
  }
}
