import { Module } from '@nestjs/common';
import { ConfigFilesModule } from '../config-files/config-files.module.js';
import { BridgeAddresses } from './bridge-addresses.js';
import { ServiceWriter } from './service-writer.js';
import { ServicesController } from './services.controller.js';
import { ServicesRepository } from './services.repository.js';
import { ServicesService } from './services.service.js';
import { SignInController } from './sign-in.controller.js';
import { SignInService } from './sign-in.service.js';

@Module({
  imports: [ConfigFilesModule],
  controllers: [ServicesController, SignInController],
  providers: [BridgeAddresses, ServicesService, ServicesRepository, ServiceWriter, SignInService],
  exports: [BridgeAddresses, ServicesService, ServicesRepository, ServiceWriter],
})
export class ServicesModule {}
