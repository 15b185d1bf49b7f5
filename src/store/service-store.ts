import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { Prisma } from '../database/generated/client.js';
import { Sealer } from '../database/sealer.js';
import { Problem } from '../reporting/problem.js';
import { type Definition, reviseDefinition } from './definition.js';
import type { Catalog, Health, ServiceRecord } from './records.js';
import { Registry } from './registry.js';

export interface ServiceInput extends Partial<Definition> {
  name: string;
  description?: string;
}

/** Writes services. Reads go to the registry. */
@Injectable()
export class ServiceStore {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly registry: Registry,
  ) {}

  async create({ name, description, ...input }: ServiceInput): Promise<ServiceRecord> {
    const definition = this.sealer.seal(JSON.stringify(reviseDefinition(input)));
    this.assertNameFree(name);
    const { id } = await this.database.service.create({
      data: { source: 'database', name, description, definition },
    });
    await this.registry.announce({ serviceIds: [id] });
    return this.registry.service(id);
  }

  async update(id: string, { name, description, ...input }: Partial<ServiceInput>): Promise<ServiceRecord> {
    const stored = this.registry.service(id);
    const definition = this.sealer.seal(JSON.stringify(reviseDefinition(input, stored.definition)));
    if (name && name !== stored.name) this.assertNameFree(name);
    return this.write(id, { name, description, definition });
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

  private assertNameFree(name: string): void {
    const isTaken = [...this.registry.services.values()].some(
      (service) => service.name === name && !service.missingSince,
    );
    if (isTaken) throw new Problem('name_taken', { name }, 'name');
  }
}
