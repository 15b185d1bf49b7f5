import { Module } from '@nestjs/common';
import { ConfigFilesModule } from '../config-files/config-files.module.js';
import { ServiceWriter } from './service-writer.js';
import { ServicesController } from './services.controller.js';
import { ServicesRepository } from './services.repository.js';
import { ServicesService } from './services.service.js';
import { SignInController } from './sign-in.controller.js';
import { SignInService } from './sign-in.service.js';

@Module({
  imports: [ConfigFilesModule],
  controllers: [ServicesController, SignInController],
  providers: [ServicesService, ServicesRepository, ServiceWriter, SignInService],
  exports: [ServicesService, ServicesRepository, ServiceWriter],
})
export class ServicesModule {}
