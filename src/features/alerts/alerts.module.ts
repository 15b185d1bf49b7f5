import { Module } from '@nestjs/common';
import { AlertMonitor } from './alert-monitor.js';
import { AlertsController } from './alerts.controller.js';
import { AlertsRepository } from './alerts.repository.js';
import { AlertsService } from './alerts.service.js';
import { DeliveryStore } from './delivery-store.js';

@Module({
  controllers: [AlertsController],
  providers: [AlertsService, AlertsRepository, AlertMonitor, DeliveryStore],
})
export class AlertsModule {}
