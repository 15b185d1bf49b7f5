import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { parseJson } from '../../contracts/json.js';
import { EventBus } from '../../engine/state/event-bus.js';
import type { Webhook } from '../../engine/state/preference-store.js';
import { PropertyStore } from '../../engine/state/property-store.js';
import type { Fault, Problem } from '../../platform/errors/problem.js';
import type { AlertStateDto } from './alerts.dto.js';
import { callWebhook, type News } from './webhook.js';

/** Sends to the webhook, and stores why the last message did not arrive, since any replica may be asked. */
@Injectable()
export class Deliveries {
  constructor(
    private readonly properties: PropertyStore,
    private readonly bus: EventBus,
  ) {}

  /** It does not wait for the database, whose absence must not hold up an alert. @throws Problem */
  async send(webhook: Webhook, news: News, text: string): Promise<void> {
    const failure = await callWebhook(webhook, news, text).then(
      () => undefined,
      (problem: Problem) => problem,
    );
    this.record(failure?.toFault()).catch(() => {});
    if (failure) throw failure;
  }

  async undelivered(): Promise<AlertStateDto['undelivered']> {
    return parseJson((await this.properties.get('undelivered-alert')) ?? '') as AlertStateDto['undelivered'];
  }

  /** With no error, the last failure is forgotten. */
  async record(error?: Fault): Promise<void> {
    const before = await this.undelivered();
    if (isDeepStrictEqual(before?.error, error)) return;
    const since = before?.since ?? new Date().toISOString();
    await this.properties.set('undelivered-alert', error ? JSON.stringify({ since, error }) : '');
    this.bus.emit('outdated', 'settings', true);
  }
}
