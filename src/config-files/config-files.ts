import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import type { AddressSource } from '../database/generated/enums.js';
import { Sealer } from '../database/sealer.js';
import { log } from '../reporting/log.js';
import type { Problem } from '../reporting/problem.js';
import { Settings } from '../settings/settings.js';
import { bindAll } from '../store/binding-store.js';
import { PropertyStore } from '../store/property-store.js';
import { Registry } from '../store/registry.js';
import { applyAddresses } from './apply-addresses.js';
import { applyServices } from './apply-services.js';
import { type Config, parseAddresses, readConfig } from './config.js';

/** Applies the config file and MCP_ENDPOINT. One that is absent changes nothing. */
@Injectable()
export class ConfigFiles {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly registry: Registry,
    private readonly properties: PropertyStore,
    private readonly settings: Settings,
  ) {}

  async start(): Promise<void> {
    const { configFile, endpoints } = this.settings;
    if (configFile) await this.properties.set('config-file', configFile);
    const path = configFile ?? (await this.properties.get('config-file'));
    const config = path
      ? await readConfig(path).catch((problem: Problem) => log.warn(problem.message))
      : undefined;
    if (config) await this.apply('file', config);
    if (endpoints) await this.apply('environment', parseAddresses([endpoints], 'MCP_ENDPOINT'));
  }

  private async apply(
    source: AddressSource,
    { addresses, services, problems }: Omit<Config, 'services'> & Partial<Config>,
  ): Promise<void> {
    for (const { field, message } of problems) log.warn(`${field} was left out: ${message}`);
    const change = await this.database.$transaction(async (transaction) => {
      const change = services && (await applyServices(transaction, this.sealer, services));
      const { changedIds, joinedIds } = await applyAddresses(transaction, this.sealer, source, addresses);
      const fileServices = await transaction.service.findMany({
        select: { id: true },
        where: { source: 'file', missingSince: null },
        orderBy: { position: 'asc' },
      });
      await bindAll(
        transaction,
        joinedIds,
        fileServices.map(({ id }) => id),
      );
      return {
        serviceIds: change?.serviceIds,
        nodeIds: [...new Set([...(change?.nodeIds ?? []), ...changedIds])],
      };
    });
    await this.registry.announce(change);
  }
}
