import { Injectable } from '@nestjs/common';
import { uniqBy } from 'es-toolkit/array';
import { type Need, needsOf } from '../../engine/upstream/needs/needs.js';
import type { Principal } from '../../platform/http/principal.js';
import { warningOf } from '../../platform/http/warnings.js';
import type { ConfigFileDto, VariablesDto } from './config-file.dto.js';
import { ConfigLoader } from './config-loader.js';
import type { Config } from './config.js';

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
      needs: config ? variablesNeededBy(config) : [],
      givenVariables: Object.keys(this.files.given),
      warnings: config?.warnings.map(warningOf) ?? [],
      ignoredSections: config?.ignoredSections ?? [],
    };
  }

  async giveVariables(principal: Principal, { values }: VariablesDto): Promise<ConfigFileDto> {
    await this.files.giveVariables(values);
    return this.state(principal);
  }
}

function variablesNeededBy({ waiting, problems }: Config): Need[] {
  const ofEntries = waiting
    .flatMap(({ definition }) => needsOf(definition))
    .filter(({ isVariable }) => isVariable);
  const ofAddresses = problems
    .filter(({ code }) => code === 'variable_missing')
    .map(({ params }) => String(params.name))
    .map((id) => ({ id, label: id, isSecret: true, isVariable: true, isOptional: false }));
  return uniqBy([...ofEntries, ...ofAddresses], ({ id }) => id);
}
