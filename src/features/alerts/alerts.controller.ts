import { Body, Controller, Delete, Get, Post, Put } from '@nestjs/common';
import { type Webhook, webhookSchema } from '../../engine/state/preference-store.js';
import { Audited } from '../../platform/http/audited.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import {
  type AlertStateDto,
  alertStateSchema,
  type WebhookEditDto,
  webhookEditSchema,
} from './alerts.dto.js';
import { AlertsService } from './alerts.service.js';

@Controller('api/alerts')
export class AlertsController {
  constructor(private readonly alerts: AlertsService) {}

  @Get()
  @Route('webhook.read', 'Get your webhook for alerts', alertStateSchema)
  get(@Auth() principal: Principal): Promise<AlertStateDto> {
    return this.alerts.get(principal);
  }

  @Put()
  @Audited('webhook.update')
  @Route('webhook.write', 'Set your webhook', alertStateSchema)
  set(
    @Auth() principal: Principal,
    @Body({ schema: webhookEditSchema }) body: WebhookEditDto,
  ): Promise<AlertStateDto> {
    return this.alerts.set(principal, body);
  }

  @Delete()
  @Audited('webhook.delete')
  @Route('webhook.write', 'Stop sending alerts')
  delete(@Auth() principal: Principal): Promise<void> {
    return this.alerts.delete(principal);
  }

  @Post('test')
  @Route('webhook.write', 'Send a test message to a webhook, without saving it')
  test(@Auth() principal: Principal, @Body({ schema: webhookSchema }) body: Webhook): Promise<void> {
    return this.alerts.test(principal, body);
  }
}
