import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database/database.js';
import { Prisma } from '../../platform/database/generated/client.js';
import type { Catalog, CredentialRecord, Health } from './records.js';
import { Registry } from './registry.js';

/** What is known of a service no longer holds once it is reached in another way. */
export const UNSYNCED = { syncedAt: null, health: Prisma.DbNull };

/** Stores what the engine learns of a service. */
@Injectable()
export class ServiceStore {
  constructor(
    private readonly database: Database,
    private readonly registry: Registry,
  ) {}

  /** Without a catalog, it records only that the stored one was confirmed. */
  saveCatalog(id: string, catalog?: Catalog): Promise<void> {
    return this.write(id, { catalog: catalog && JSON.stringify(catalog), syncedAt: new Date() });
  }

  saveHealth(id: string, health: Health): Promise<void> {
    return this.write(id, { health });
  }

  /** Null says that the node has reached the service. */
  async saveFailure(nodeId: string, serviceId: string, failure: CredentialRecord['failure']): Promise<void> {
    await this.database.$executeRaw`
      INSERT INTO credentials ("nodeId", "serviceId", failure)
      SELECT nodes.id, services.id, ${failure && JSON.stringify(failure)}::jsonb FROM nodes, services WHERE nodes.id = ${nodeId} AND services.id = ${serviceId}
      ON CONFLICT ("nodeId", "serviceId") DO UPDATE SET failure = excluded.failure`;
    await this.registry.announce({ nodeIds: [nodeId] });
  }

  private async write(id: string, data: Prisma.ServiceUpdateManyMutationInput): Promise<void> {
    await this.database.service.updateMany({ where: { id }, data });
    await this.registry.announce({ serviceIds: [id] });
  }
}
