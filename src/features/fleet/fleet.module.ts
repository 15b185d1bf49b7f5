import { Module } from '@nestjs/common';
import { BindingsModule } from '../bindings/bindings.module.js';
import { NodesModule } from '../nodes/nodes.module.js';
import { ServicesModule } from '../services/services.module.js';
import { BulkController } from './bulk.controller.js';
import { BulkService } from './bulk.service.js';
import { ConfigImportController } from './config-import.controller.js';
import { ConfigImportService } from './config-import.service.js';
import { NodeImportService } from './node-import.service.js';

@Module({
  imports: [BindingsModule, NodesModule, ServicesModule],
  controllers: [BulkController, ConfigImportController],
  providers: [BulkService, ConfigImportService, NodeImportService],
})
export class FleetModule {}
