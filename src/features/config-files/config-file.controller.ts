import { Body, Controller, Get, Patch } from '@nestjs/common';
import { Audited } from '../../platform/http/audited.js';
import { Route } from '../../platform/http/route.js';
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
  state(): Promise<ConfigFileDto> {
    return this.file.state();
  }

  @Patch('config-file/variables')
  @Audited('config.variables')
  @Route(
    'config.write',
    "Give values to the file's variables that are not set. They are sealed",
    configFileSchema,
  )
  giveVariables(@Body({ schema: variablesSchema }) body: VariablesDto): Promise<ConfigFileDto> {
    return this.file.giveVariables(body);
  }
}
