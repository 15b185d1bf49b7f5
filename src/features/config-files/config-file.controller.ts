import { Controller, Get } from '@nestjs/common';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import { type ConfigFileDto, configFileSchema } from './config-file.dto.js';
import { ConfigFileService } from './config-file.service.js';

@Controller('api')
export class ConfigFileController {
  constructor(private readonly file: ConfigFileService) {}

  @Get('config-file')
  @Route('service.read', "The state of the user's config file", configFileSchema)
  state(@Auth() principal: Principal): ConfigFileDto {
    return this.file.state(principal);
  }
}
