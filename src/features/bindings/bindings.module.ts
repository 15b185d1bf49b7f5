import { Module } from '@nestjs/common';
import { NodesModule } from '../nodes/nodes.module.js';
import { ServicesModule } from '../services/services.module.js';
import { BindingsController } from './bindings.controller.js';
import { BindingsRepository } from './bindings.repository.js';
import { BindingsService } from './bindings.service.js';
import { ProfileBindingsController } from './profile-bindings.controller.js';

@Module({
  imports: [NodesModule, ServicesModule],
  controllers: [BindingsController, ProfileBindingsController],
  providers: [BindingsService, BindingsRepository],
  exports: [BindingsRepository],
})
export class BindingsModule {}
