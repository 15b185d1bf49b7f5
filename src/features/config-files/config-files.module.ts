import { Module } from '@nestjs/common';
import { ConfigEditor } from './config-editor.js';
import { ConfigFileController } from './config-file.controller.js';
import { ConfigFileService } from './config-file.service.js';
import { ConfigLoader } from './config-loader.js';
import { GivenConfigVariables } from './given-config-variables.js';

@Module({
  controllers: [ConfigFileController],
  providers: [GivenConfigVariables, ConfigFileService, ConfigEditor, ConfigLoader],
  exports: [ConfigEditor, ConfigLoader],
})
export class ConfigFilesModule {}
