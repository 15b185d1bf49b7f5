import { Injectable } from '@nestjs/common';
import { PreferenceStore, type Webhook } from '../../engine/state/preference-store.js';
import { parseServiceUrl } from '../../platform/http/addresses.js';
import type { Principal } from '../../platform/http/principal.js';
import { MASK, unmask } from '../../platform/secrets/masking.js';
import type { AlertStateDto } from './alerts.dto.js';
import { callWebhook } from './webhook.js';

/** Any part of a webhook's path or query may be its key. */
const maskWebhookUrl = (url: string): string => `${new URL(url).origin}/${MASK}`;

@Injectable()
export class AlertsService {
  constructor(private readonly preferences: PreferenceStore) {}

  get(_principal: Principal): AlertStateDto {
    const { webhook } = this.preferences.current;
    return {
      webhook: webhook && { ...webhook, url: maskWebhookUrl(webhook.url), secret: webhook.secret && MASK },
    };
  }

  async set(principal: Principal, webhook: Webhook): Promise<AlertStateDto> {
    await this.preferences.update({ webhook: this.unmasked(webhook) });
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
