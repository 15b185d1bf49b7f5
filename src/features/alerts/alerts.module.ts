import { Module } from '@nestjs/common';
import { AlertMonitor } from './alert-monitor.js';
import { AlertsController } from './alerts.controller.js';
import { AlertsRepository } from './alerts.repository.js';
import { AlertsService } from './alerts.service.js';
import { Deliveries } from './deliveries.js';

@Module({
  controllers: [AlertsController],
  providers: [AlertsService, AlertsRepository, AlertMonitor, Deliveries],
  exports: [Deliveries],
})
export class AlertsModule {}
