import { Injectable } from '@nestjs/common';
import { difference } from 'es-toolkit/array';
import { otherToolsOf } from '../../contracts/home-assistant.js';
import { Database } from '../../platform/database/database.js';
import { Prisma } from '../../platform/database/generated/client.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { limits } from '../../platform/settings/limits.js';
import { settleBindings } from '../bindings/new-bindings.js';
import type { Catalog, CredentialRecord, Health, ServiceRecord, ToolTimes } from '../state/records.js';
import { Registry } from '../state/registry.js';

/** What is known of a service no longer holds once it is reached in another way. */
export const UNSYNCED = { syncedAt: null, health: Prisma.DbNull };

type Synced = Pick<ServiceRecord, 'catalog' | 'syncedAt'>;

/** Stores what the engine learns of a service. */
@Injectable()
export class ServiceStore {
  constructor(
    private readonly database: Database,
    private readonly registry: Registry,
    private readonly sealer: Sealer,
  ) {}

  /** Without a catalog, it records only that the stored one was confirmed. */
  async saveCatalog(id: string, catalog: Catalog | undefined, before: Synced): Promise<void> {
    const settled = await this.database.$transaction(async (transaction) => {
      const { _max: newest } = await transaction.binding.aggregate({ _max: { position: true } });
      const json = catalog && JSON.stringify(withHistory(catalog, before, newest.position ?? 0));
      const data = { catalog: json, syncedAt: new Date() };
      await transaction.service.updateMany({ where: { id }, data });
      return settleBindings(transaction, this.sealer, id);
    });
    await this.registry.announce({ ...settled, serviceIds: [id] });
  }

  async saveHealth(id: string, health: Health): Promise<void> {
    await this.database.service.updateMany({ where: { id }, data: { health } });
    await this.registry.announce({ serviceIds: [id] });
  }

  /** Null says that the node has reached the service. */
  async saveFailure(nodeId: string, serviceId: string, failure: CredentialRecord['failure']): Promise<void> {
    await this.database.$executeRaw`
      INSERT INTO credentials ("nodeId", "serviceId", failure)
      SELECT nodes.id, services.id, ${failure && JSON.stringify(failure)}::jsonb FROM nodes, services WHERE nodes.id = ${nodeId} AND services.id = ${serviceId}
      ON CONFLICT ("nodeId", "serviceId") DO UPDATE SET failure = excluded.failure`;
    await this.registry.announce({ nodeIds: [nodeId] });
  }
}

/**
 * Notes what a catalog has gained and lost, so that a change at the service gives no name or freedom to another tool.
 * @param position that of the newest binding
 */
function withHistory(catalog: Catalog, { catalog: stored, syncedAt }: Synced, position: number): Catalog {
  const [had, has] = [stored, catalog].map(({ tools }) => tools.map(({ name }) => name)) as [
    string[],
    string[],
  ];
  const noted = (earlier: ToolTimes = [], names: string[]): ToolTimes =>
    [...new Map([...earlier, ...names.map((name) => [name, position] as const)])].slice(
      -limits.catalogEntries,
    );
  return {
    ...catalog,
    lateTools: noted(stored.lateTools, had.length ? difference(has, had) : []),
    goneTools: noted(stored.goneTools, difference(had, has)),
    otherTools: otherToolsOf(stored, catalog, syncedAt === null),
  };
}
