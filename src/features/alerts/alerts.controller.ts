import { Body, Controller, Delete, Get, Post, Put } from '@nestjs/common';
import { z } from 'zod';
import { PreferenceStore, type Webhook, webhookSchema } from '../../engine/state/preference-store.js';
import { parseServiceUrl } from '../../platform/http/addresses.js';
import { Route } from '../../platform/http/conventions.js';
import { MASK, unmask } from '../../platform/secrets/masking.js';
import { AlertMonitor } from './alert-monitor.js';

const stateSchema = z.object({ webhook: webhookSchema.nullable() });
type StateDto = z.infer<typeof stateSchema>;

/** Any part of a webhook's path or query may be its key. */
const maskWebhookUrl = (url: string): string => `${new URL(url).origin}/${MASK}`;

@Controller('api/alerts')
export class AlertsController {
  constructor(
    private readonly preferences: PreferenceStore,
    private readonly alerts: AlertMonitor,
  ) {}

  @Get()
  @Route('Get the webhook for alerts', stateSchema)
  get(): StateDto {
    const { webhook } = this.preferences.current;
    return {
      webhook: webhook && { ...webhook, url: maskWebhookUrl(webhook.url), secret: webhook.secret && MASK },
    };
  }

  @Put()
  @Route('Set the webhook', stateSchema)
  async set(@Body({ schema: webhookSchema }) body: Webhook): Promise<StateDto> {
    await this.preferences.update({ webhook: this.unmasked(body) });
    return this.get();
  }

  @Delete()
  @Route('Stop sending alerts')
  async delete(): Promise<void> {
    await this.preferences.update({ webhook: null });
  }

  @Post('test')
  @Route('Send a test message to a webhook, without saving it')
  test(@Body({ schema: webhookSchema }) body: Webhook): Promise<void> {
    return this.alerts.test(this.unmasked(body));
  }

  private unmasked(edit: Webhook): Webhook {
    const stored = this.preferences.current.webhook;
    const keptUrl = stored && edit.url === maskWebhookUrl(stored.url) ? stored.url : undefined;
    const url = edit.url.includes(MASK) ? unmask(MASK, keptUrl, 'url') : parseServiceUrl(edit.url);
    return { ...edit, url, secret: unmask(edit.secret ?? stored?.secret ?? '', stored?.secret, 'secret') };
  }
}
