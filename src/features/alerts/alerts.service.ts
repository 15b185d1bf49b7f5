import { Injectable } from '@nestjs/common';
import { PreferenceStore, type Webhook } from '../../engine/state/preference-store.js';
import { PropertyStore } from '../../engine/state/property-store.js';
import { parseServiceUrl } from '../../platform/http/addresses.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import type { Principal } from '../../platform/http/principal.js';
import { MASK, unmask } from '../../platform/secrets/masking.js';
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
  ) {}

  async get(_principal: Principal): Promise<AlertStateDto> {
    const { webhook } = this.preferences.current;
    if (!webhook) return { webhook };
    return {
      webhook: { ...webhook, url: maskWebhookUrl(webhook.url), secret: webhook.secret && MASK },
      undelivered: await this.deliveries.undelivered(),
    };
  }

  async set(principal: Principal, { expected, ...edit }: WebhookEditDto): Promise<AlertStateDto> {
    const { webhook: before } = await this.get(principal);
    assertUnchanged(before ?? {}, expected);
    const webhook = this.unmasked(edit);
    // What was reported before alerts were turned off is no longer waited for.
    if (!before) await this.properties.set('alerted', '[]');
    await this.preferences.update({ webhook });
    await this.deliveries.record();
    return this.get(principal);
  }

  async delete(_principal: Principal): Promise<void> {
    await this.preferences.update({ webhook: null });
  }

  test(_principal: Principal, webhook: Webhook): Promise<void> {
    const text = this.preferences.t('Switchboard: this is a test.', 'Switchboard：这是一条测试消息。');
    return callWebhook(this.unmasked(webhook), { down: [], recovered: [] }, text);
  }

  private unmasked(edit: Webhook): Webhook {
    const stored = this.preferences.current.webhook;
    const keptUrl = stored && edit.url === maskWebhookUrl(stored.url) ? stored.url : undefined;
    const url = edit.url.includes(MASK) ? unmask(MASK, keptUrl, 'url') : parseServiceUrl(edit.url);
    return { ...edit, url, secret: unmask(edit.secret ?? stored?.secret ?? '', stored?.secret, 'secret') };
  }
}
