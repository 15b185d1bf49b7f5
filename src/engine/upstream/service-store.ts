import { Injectable } from '@nestjs/common';
import { otherToolsOf } from '../../contracts/home-assistant.js';
import { Database } from '../../platform/database/database.js';
import { Prisma } from '../../platform/database/generated/client.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { settleBindings } from '../bindings/new-bindings.js';
import type { Catalog, CredentialRecord, Health } from '../state/records.js';
import { Registry } from '../state/registry.js';

/** What is known of a service no longer holds once it is reached in another way. */
export const UNSYNCED = { syncedAt: null, health: Prisma.DbNull };

/** Stores what the engine learns of a service. */
@Injectable()
export class ServiceStore {
  constructor(
    private readonly database: Database,
    private readonly registry: Registry,
    private readonly sealer: Sealer,
  ) {}

  /** Without a catalog, it records only that the stored one was confirmed. */
  async saveCatalog(id: string, catalog: Catalog | undefined, stored: Catalog): Promise<void> {
    const settled = await this.database.$transaction(async (transaction) => {
      const { _max: newest } = await transaction.binding.aggregate({ _max: { position: true } });
      const json = catalog && JSON.stringify(withHistory(catalog, stored, newest.position ?? 0));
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

/** Notes what a catalog has gained since the stored one, so that a change at the service takes nothing from a node's other tools. */
function withHistory(catalog: Catalog, stored: Catalog, position: number): Catalog {
  const known = new Set(stored.tools.map(({ name }) => name));
  const late = new Map(stored.lateTools);
  const lateTools = catalog.tools.flatMap(({ name }): [string, number][] => {
    const since = known.has(name) || known.size === 0 ? late.get(name) : position;
    return since === undefined ? [] : [[name, since]];
  });
  return { ...catalog, lateTools, otherTools: otherToolsOf(stored, catalog) };
}
