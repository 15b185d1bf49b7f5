import { Module } from '@nestjs/common';
import { ServicesModule } from '../services/services.module.js';
import { AppsController } from './apps.controller.js';
import { AppsService } from './apps.service.js';

@Module({
  imports: [ServicesModule],
  controllers: [AppsController],
  providers: [AppsService],
})
export class AppsModule {}
