import { Module } from '@nestjs/common';
import { ContentController } from './content.controller.js';
import { ContentService } from './content.service.js';
import { SelectController } from './select.controller.js';
import { ToolsController } from './tools.controller.js';
import { ToolsService } from './tools.service.js';

@Module({
  controllers: [ToolsController, SelectController, ContentController],
  providers: [ToolsService, ContentService],
})
export class ToolsModule {}
