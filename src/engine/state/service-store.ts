import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database/database.js';
import { Prisma } from '../../platform/database/generated/client.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import type { Definition } from './definition.js';
import type { Catalog, Health, ServiceRecord } from './records.js';
import { Registry } from './registry.js';

export interface ServiceFields {
  name: string;
  description: string;
  definition: Definition;
}

/** What is known of a service no longer holds once it is reached in another way. */
export const UNSYNCED = { syncedAt: null, health: Prisma.DbNull };

/** Writes services. Reads go to the registry. */
@Injectable()
export class ServiceStore {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly registry: Registry,
  ) {}

  async create(fields: ServiceFields, isEnabled = true): Promise<ServiceRecord> {
    const definition = this.sealer.seal(JSON.stringify(fields.definition));
    const { id } = await this.database.service.create({
      data: { source: 'database', name: fields.name, description: fields.description, definition, isEnabled },
    });
    await this.registry.announce({ serviceIds: [id] });
    return this.registry.service(id);
  }

  async update(id: string, { name, description, definition }: ServiceFields): Promise<ServiceRecord> {
    const isSame = isDeepStrictEqual(definition, this.registry.service(id).definition);
    return this.write(id, {
      name,
      description,
      definition: this.sealer.seal(JSON.stringify(definition)),
      ...(!isSame && UNSYNCED),
    });
  }

  /** What was known of its health is forgotten, since nothing checks a service that is off. */
  async setEnabled(id: string, isEnabled: boolean): Promise<ServiceRecord> {
    return this.write(id, { isEnabled, health: isEnabled ? undefined : Prisma.DbNull });
  }

  async saveCatalog(id: string, catalog: Catalog): Promise<void> {
    await this.write(id, { catalog: JSON.stringify(catalog), syncedAt: new Date() });
  }

  async saveHealth(id: string, health: Health): Promise<void> {
    await this.write(id, { health });
  }

  async delete(id: string): Promise<void> {
    await this.database.service.deleteMany({ where: { id } });
    await this.registry.announce({
      serviceIds: [id],
      nodeIds: this.registry.nodesBoundTo([id]).map((node) => node.id),
    });
  }

  private async write(id: string, data: Prisma.ServiceUpdateManyMutationInput): Promise<ServiceRecord> {
    this.registry.service(id);
    await this.database.service.updateMany({ where: { id }, data });
    await this.registry.announce({ serviceIds: [id] });
    return this.registry.service(id);
  }
}
