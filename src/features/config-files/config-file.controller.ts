import { Body, Controller, Get, Patch } from '@nestjs/common';
import { Audited } from '../../platform/http/audited.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import {
  type ConfigFileDto,
  configFileSchema,
  type VariablesDto,
  variablesSchema,
} from './config-file.dto.js';
import { ConfigFileService } from './config-file.service.js';

@Controller('api')
export class ConfigFileController {
  constructor(private readonly file: ConfigFileService) {}

  @Get('config-file')
  @Route('config.read', "The state of the user's config file", configFileSchema)
  state(@Auth() principal: Principal): Promise<ConfigFileDto> {
    return this.file.state(principal);
  }

  @Patch('config-file/variables')
  @Audited('config.variables')
  @Route(
    'config.write',
    "Give values to the file's variables that are not set. They are sealed",
    configFileSchema,
  )
  giveVariables(
    @Auth() principal: Principal,
    @Body({ schema: variablesSchema }) body: VariablesDto,
  ): Promise<ConfigFileDto> {
    return this.file.giveVariables(principal, body);
  }
}
