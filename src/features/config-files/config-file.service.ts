import { Injectable } from '@nestjs/common';
import type { Principal } from '../../platform/http/principal.js';
import { warningOf } from '../../platform/http/warnings.js';
import type { ConfigFileDto } from './config-file.dto.js';
import { ConfigLoader } from './config-loader.js';

@Injectable()
export class ConfigFileService {
  constructor(private readonly files: ConfigLoader) {}

  state(_principal: Principal): ConfigFileDto {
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
      warnings: config?.warnings.map(warningOf) ?? [],
      ignoredSections: config?.ignoredSections ?? [],
    };
  }
}
