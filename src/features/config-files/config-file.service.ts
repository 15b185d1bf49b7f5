import { Injectable } from '@nestjs/common';
import { uniqBy } from 'es-toolkit/array';
import { type Need, needsOf } from '../../engine/upstream/needs/needs.js';
import { Database } from '../../platform/database/database.js';
import { Problem } from '../../platform/errors/problem.js';
import { warningOf } from '../../platform/http/warnings.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { heldByMembers } from './apply-addresses.js';
import type { ConfigFileDto, VariablesDto } from './config-file.dto.js';
import { ConfigLoader } from './config-loader.js';
import type { Config } from './config.js';

@Injectable()
export class ConfigFileService {
  constructor(
    private readonly files: ConfigLoader,
    private readonly database: Database,
    private readonly sealer: Sealer,
  ) {}

  async state(): Promise<ConfigFileDto> {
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
      warnings: [
        ...(config?.warnings ?? []),
        ...(await this.skippedForProfiles()),
        ...(await this.skippedForMembers(config)),
      ].map(warningOf),
      ignoredSections: config?.ignoredSections ?? [],
    };
  }

  async giveVariables({ values }: VariablesDto): Promise<ConfigFileDto> {
    await this.files.giveVariables(values);
    return this.state();
  }

  private async skippedForMembers(config?: Config): Promise<Problem[]> {
    const hashes = config?.addresses.map((address) => this.sealer.hash(address)) ?? [];
    const { length: count } = await heldByMembers(this.database, hashes);
    return count ? [new Problem('address_of_other', { count }, 'mcpEndpoint')] : [];
  }

  /** The file's services that it does not bind to some of its nodes, since their profile does. */
  private async skippedForProfiles(): Promise<Problem[]> {
    const services = await this.database.service.findMany({
      select: { name: true },
      where: {
        source: 'file',
        missingSince: null,
        bindings: { some: { profile: { nodes: { some: { declarations: { some: {} } } } } } },
      },
    });
    return services.map(({ name }) => new Problem('left_to_profile', {}, name));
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
