import { Module } from '@nestjs/common';
import { NodesModule } from '../nodes/nodes.module.js';
import { ServicesModule } from '../services/services.module.js';
import { BindingsController } from './bindings.controller.js';
import { BindingsRepository } from './bindings.repository.js';
import { BindingsService } from './bindings.service.js';

@Module({
  imports: [NodesModule, ServicesModule],
  controllers: [BindingsController],
  providers: [BindingsService, BindingsRepository],
  exports: [BindingsRepository],
})
export class BindingsModule {}
