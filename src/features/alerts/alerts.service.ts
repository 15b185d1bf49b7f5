import { Injectable } from '@nestjs/common';
import { PreferenceStore, type Webhook } from '../../engine/state/preference-store.js';
import { PropertyStore } from '../../engine/state/property-store.js';
import { reachOf } from '../../engine/state/sharing.js';
import { parseServiceUrl } from '../../platform/http/addresses.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import type { Principal } from '../../platform/http/principal.js';
import { MASK, unmask, unmaskKey } from '../../platform/secrets/masking.js';
import { Settings } from '../../platform/settings/settings.js';
import { type AlertStateDto, type WebhookEditDto } from './alerts.dto.js';
import { Deliveries } from './deliveries.js';
import { callWebhook } from './webhook.js';

/** Any part of a webhook's path or query may be its key. */
const maskWebhookUrl = (url: string): string => `${new URL(url).origin}/${MASK}`;

@Injectable()
export class AlertsService {
  constructor(
    private readonly preferences: PreferenceStore,
    private readonly properties: PropertyStore,
    private readonly deliveries: Deliveries,
    private readonly settings: Settings,
  ) {}

  async get({ userId }: Principal): Promise<AlertStateDto> {
    const { webhook } = this.preferences.of(userId);
    if (!webhook) return { webhook };
    return {
      webhook: { ...webhook, url: maskWebhookUrl(webhook.url), secret: webhook.secret && MASK },
      undelivered: await this.deliveries.undelivered(userId),
    };
  }

  async set(principal: Principal, { expected, ...edit }: WebhookEditDto): Promise<AlertStateDto> {
    const { webhook: before } = await this.get(principal);
    assertUnchanged(before ?? {}, expected);
    const webhook = this.unmasked(principal, edit);
    // What was reported before alerts were turned off is no longer waited for.
    if (this.preferences.withWebhooks().length === 0) await this.properties.set('alerted', '[]');
    await this.preferences.updatePersonal(principal.userId, { webhook });
    await this.deliveries.record(principal.userId);
    return this.get(principal);
  }

  async delete({ userId }: Principal): Promise<void> {
    await this.preferences.updatePersonal(userId, { webhook: null });
  }

  test(principal: Principal, webhook: Webhook): Promise<void> {
    const text = this.preferences.of(principal.userId).t('Switchboard: this is a test.');
    return callWebhook(
      this.unmasked(principal, webhook),
      { down: [], recovered: [] },
      text,
      reachOf(principal, this.settings),
    );
  }

  private unmasked({ userId }: Principal, edit: Webhook): Webhook {
    const stored = this.preferences.of(userId).webhook;
    const keptUrl = stored && edit.url === maskWebhookUrl(stored.url) ? stored.url : undefined;
    const url = edit.url.includes(MASK) ? unmask(MASK, keptUrl, 'url') : parseServiceUrl(edit.url);
    const secret = unmaskKey({ key: edit.secret, url }, { key: stored?.secret, url: stored?.url }, 'secret');
    return { ...edit, url, secret };
  }
}
