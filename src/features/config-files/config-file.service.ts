import { Injectable } from '@nestjs/common';
import { compact, uniqBy } from 'es-toolkit/array';
import { mapValues } from 'es-toolkit/object';
import { isInUse } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { httpTargetOf } from '../../engine/upstream/driver.js';
import { secretOf, secretsOfHttpTarget } from '../../engine/upstream/http/http-target.js';
import { textsMarkedByHand } from '../../engine/upstream/marks.js';
import { assertNoCredentials, reachesNewHost } from '../../engine/upstream/moved-secrets.js';
import { type Need, needsOf, tidyValue } from '../../engine/upstream/needs/needs.js';
import { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/database/sql.js';
import { Problem } from '../../platform/errors/problem.js';
import { warningOf } from '../../platform/http/warnings.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { heldByMembers } from './apply-addresses.js';
import type { ConfigFileDto, VariablesDto } from './config-file.dto.js';
import { envWarningsOf, readState } from './config-file.js';
import { ConfigLoader } from './config-loader.js';
import type { Config } from './config.js';

@Injectable()
export class ConfigFileService {
  constructor(
    private readonly files: ConfigLoader,
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly registry: Registry,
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
        // A time-out's unit is said by `check` and in the log, and is no fault to show for good.
        ...(config?.warnings ?? []).filter(({ code }) => code !== 'timeout_unit'),
        ...envWarningsOf(path, [...this.registry.services.values()].filter(isInUse)),
        ...(await this.skippedForProfiles()),
        ...(await this.skippedForMembers(config)),
      ].map(warningOf),
      ignoredSections: config?.ignoredSections ?? [],
    };
  }

  async giveVariables({ values }: VariablesDto): Promise<ConfigFileDto> {
    await this.assertSecretsStay(values);
    await this.files.giveVariables(values);
    return this.state();
  }

  /** A variable may hold a service's host, and a new value must not take its stored secrets there. */
  private async assertSecretsStay(values: VariablesDto['values']): Promise<void> {
    const { path } = this.files.state;
    const given = mapValues(values, (value) => tidyValue(value ?? ''));
    const { config } = await readState(path, { ...this.files.given, ...given });
    for (const stored of this.registry.services.values()) {
      const { id, name, source } = stored;
      const revised = source === 'file' && config?.services.find((each) => each.name === name)?.definition;
      if (!revised || !(await reachesNewHost(stored, revised))) continue;
      assertNoCredentials(this.registry.nodes.values(), id);
      const target = httpTargetOf(revised);
      if (!target) continue;
      // The secret of `auth` is taken as it was given, since no variable holds the encoded form that is sent.
      const secrets = compact([
        ...secretsOfHttpTarget({ ...target, auth: null }),
        secretOf(target.auth),
        ...textsMarkedByHand(revised),
      ]);
      if (secrets.some((secret) => !Object.values(given).some((value) => value.includes(secret))))
        throw new Problem('entry_secret_moved', { path }, 'values');
    }
  }

  private async skippedForMembers(config?: Config): Promise<Problem[]> {
    const hashes = config?.addresses.map((address) => this.sealer.hash(address)) ?? [];
    const { length: count } = await heldByMembers(this.database, hashes);
    return count ? [new Problem('address_of_other', { count }, 'mcpEndpoint')] : [];
  }

  /** The file's services that it does not bind to some of its nodes, since their profile does. */
  private async skippedForProfiles(): Promise<Problem[]> {
    const services = await this.database.rows<{ name: string }>(sql`
      SELECT name FROM services WHERE source = 'file' AND "missingSince" IS NULL AND id IN (
        SELECT "serviceId" FROM bindings WHERE "profileId" IN (
          SELECT "profileId" FROM nodes WHERE id IN (SELECT "nodeId" FROM declared_addresses)))
      ORDER BY name`);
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
