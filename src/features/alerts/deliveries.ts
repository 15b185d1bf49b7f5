import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { parseJson } from '../../contracts/json.js';
import type { Webhook } from '../../engine/state/preference-store.js';
import { PropertyStore } from '../../engine/state/property-store.js';
import type { Owner } from '../../engine/state/records.js';
import { reachOf, type User } from '../../engine/state/sharing.js';
import type { Fault, Problem } from '../../platform/errors/problem.js';
import { Settings } from '../../platform/settings/settings.js';
import type { AlertStateDto } from './alerts.dto.js';
import { callWebhook, type WebhookData } from './webhook.js';

/** Sends to a user's webhook, and stores why the last message did not arrive, since any replica may be asked. */
@Injectable()
export class Deliveries {
  constructor(
    private readonly properties: PropertyStore,
    private readonly settings: Settings,
  ) {}

  /** It does not wait for the database, whose absence must not hold up an alert. @throws Problem */
  async send(user: User, webhook: Webhook, data: WebhookData, text: string): Promise<void> {
    const failure = await callWebhook(webhook, data, text, reachOf(user, this.settings)).then(
      () => undefined,
      (problem: Problem) => problem,
    );
    this.record(user.id, failure?.toFault()).catch(() => {});
    if (failure) throw failure;
  }

  async undelivered(userId: string): Promise<AlertStateDto['undelivered']> {
    return parseJson(
      (await this.properties.get(`undelivered-alert ${userId}`)) ?? '',
    ) as AlertStateDto['undelivered'];
  }

  /** With no error, the last failure is forgotten. */
  async record(userId: string, error?: Fault): Promise<void> {
    const before = await this.undelivered(userId);
    if (isDeepStrictEqual(before?.error, error)) return;
    const since = before?.since ?? new Date().toISOString();
    await this.properties.set(`undelivered-alert ${userId}`, error ? JSON.stringify({ since, error }) : '');
  }
}

/** Someone who is made a viewer keeps their webhook, but can neither use nor remove it. */
export const receivesWebhooks = ({ role, isSuspended }: Owner): boolean => role !== 'viewer' && !isSuspended;
