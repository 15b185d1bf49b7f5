import { Controller, Get } from '@nestjs/common';
import { Route } from '../../platform/http/conventions.js';
import { type ConfigFileDto, configFileSchema } from './config-file.dto.js';
import { ConfigLoader } from './config-loader.js';

@Controller('api')
export class ConfigFileController {
  constructor(private readonly files: ConfigLoader) {}

  @Get('config-file')
  @Route("The state of the user's config file", configFileSchema)
  state(): ConfigFileDto {
    const { path, error, config } = this.files.state;
    const problems = (config?.problems ?? []).map((problem) => ({
      entry: problem.field ?? '',
      error: problem.toFault(),
    }));
    return {
      path,
      isEditable: this.files.isEditable,
      error: error?.toFault() ?? null,
      problems,
      ignoredSections: config?.ignoredSections ?? [],
    };
  }
}
