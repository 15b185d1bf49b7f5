import { Module } from '@nestjs/common';
import { AlertMonitor } from './alert-monitor.js';
import { AlertsController } from './alerts.controller.js';
import { Observations } from './observations.js';
import { AlertsService } from './alerts.service.js';
import { Deliveries } from './deliveries.js';

@Module({
  controllers: [AlertsController],
  providers: [AlertsService, Observations, AlertMonitor, Deliveries],
  exports: [Deliveries],
})
export class AlertsModule {}
