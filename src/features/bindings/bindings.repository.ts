import { Injectable } from '@nestjs/common';
import type { BindingRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { Database } from '../../platform/database/database.js';
import { Prisma } from '../../platform/database/generated/client.js';
import { Problem } from '../../platform/errors/problem.js';
import { bindAll } from '../nodes/provisioning.js';

export type BindingChoices = Partial<Omit<BindingRecord, 'id' | 'serviceId'>>;

/** Writes bindings. Reads go to the registry, where they are part of their node. */
@Injectable()
export class BindingsRepository {
  constructor(
    private readonly database: Database,
    private readonly registry: Registry,
  ) {}

  async create(nodeId: string, serviceId: string, choices: BindingChoices): Promise<BindingRecord> {
    const { name } = this.registry.service(serviceId);
    if (this.registry.node(nodeId).bindings.some((binding) => binding.serviceId === serviceId)) {
      throw new Problem('already_bound', { name }, 'serviceId');
    }
    const { id } = await this.database.binding.create({ data: { nodeId, serviceId, ...columns(choices) } });
    await this.registry.announce({ nodeIds: [nodeId] });
    return this.find(nodeId, id);
  }

  async update(nodeId: string, id: string, choices: BindingChoices): Promise<BindingRecord> {
    this.find(nodeId, id);
    await this.database.binding.update({ where: { id }, data: columns(choices) });
    await this.registry.announce({ nodeIds: [nodeId] });
    return this.find(nodeId, id);
  }

  async delete(nodeId: string, id: string): Promise<void> {
    this.find(nodeId, id);
    await this.database.binding.deleteMany({ where: { id } });
    await this.registry.announce({ nodeIds: [nodeId] });
  }

  async bindMany(nodeIds: string[], serviceId: string): Promise<void> {
    await bindAll(this.database, nodeIds, [this.registry.service(serviceId).id]);
    await this.registry.announce({ nodeIds });
  }

  async unbindMany(nodeIds: string[], serviceId: string): Promise<void> {
    const { id } = this.registry.service(serviceId);
    await this.database
      .$executeRaw`DELETE FROM bindings WHERE "nodeId" = ANY(${nodeIds}) AND "serviceId" = ${id}`;
    await this.registry.announce({ nodeIds });
  }

  /** Gives each node the bindings of one node, with their choices. Its bindings to other services stay. */
  async copy(nodeIds: string[], fromNodeId: string): Promise<void> {
    const { id } = this.registry.node(fromNodeId);
    await this.database.$executeRaw`
      INSERT INTO bindings (id, "nodeId", "serviceId", "isActive", tools, "fixedArguments", overrides)
      SELECT gen_random_uuid(), node.id, "serviceId", "isActive", tools, "fixedArguments", overrides
      FROM unnest(${nodeIds}::text[]) AS node (id), bindings WHERE "nodeId" = ${id} ORDER BY position
      ON CONFLICT ("nodeId", "serviceId") DO UPDATE
      SET "isActive" = excluded."isActive", tools = excluded.tools,
        "fixedArguments" = excluded."fixedArguments", overrides = excluded.overrides`;
    await this.registry.announce({ nodeIds });
  }

  private find(nodeId: string, id: string): BindingRecord {
    const binding = this.registry.node(nodeId).bindings.find((candidate) => candidate.id === id);
    if (!binding) throw new Problem('binding_not_found');
    return binding;
  }
}

const columns = ({
  tools,
  fixedArguments,
  ...rest
}: BindingChoices): Omit<Prisma.BindingCreateManyInput, 'nodeId' | 'serviceId'> => ({
  ...rest,
  fixedArguments: fixedArguments as Prisma.InputJsonObject | undefined,
  tools: tools === null ? Prisma.DbNull : tools,
});
