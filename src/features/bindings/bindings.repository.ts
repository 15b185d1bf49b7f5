import { Injectable } from '@nestjs/common';
import type { BindingRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { Database } from '../../platform/database/database.js';
import { Prisma } from '../../platform/database/generated/client.js';
import { contains, type Sql, sql } from '../../platform/database/sql.js';
import type { List, ListQuery } from '../../platform/http/dto.js';
import { bindAll } from '../nodes/provisioning.js';

export type BindingChoices = Partial<Omit<BindingRecord, 'id' | 'serviceId'>>;

const CHOICES = ['isActive', 'tools', 'fixedArguments', 'overrides', 'rules', 'reviews'];

const choicesIn = (table?: string): Sql =>
  Prisma.raw(CHOICES.map((column) => `${table ? `${table}.` : ''}"${column}"`).join());

/** It takes the ids of nodes and services that the caller has found. A node's record holds its bindings. */
@Injectable()
export class BindingsRepository {
  constructor(
    private readonly database: Database,
    private readonly registry: Registry,
  ) {}

  /** Those whose service's name holds `q`, oldest first. */
  list(nodeId: string, query: ListQuery): Promise<List<BindingRecord>> {
    return this.database.page(
      sql`SELECT b.id, "serviceId", ${choicesIn('b')}
          FROM bindings b JOIN services ON services.id = "serviceId"
          WHERE "nodeId" = ${nodeId} AND ${contains(sql`name`, query.q)} ORDER BY b.position`,
      query,
    );
  }

  /** @returns its id */
  async create(nodeId: string, serviceId: string, choices: BindingChoices): Promise<string> {
    const { id } = await this.database.binding.create({ data: { nodeId, serviceId, ...columns(choices) } });
    await this.registry.announce({ nodeIds: [nodeId] });
    return id;
  }

  async update(nodeId: string, id: string, choices: BindingChoices): Promise<void> {
    await this.database.binding.update({ where: { id }, data: columns(choices) });
    await this.registry.announce({ nodeIds: [nodeId] });
  }

  async delete(nodeId: string, id: string): Promise<void> {
    await this.database.binding.deleteMany({ where: { id } });
    await this.registry.announce({ nodeIds: [nodeId] });
  }

  async bindMany(nodeIds: string[], serviceId: string): Promise<void> {
    await bindAll(this.database, nodeIds, [serviceId]);
    await this.registry.announce({ nodeIds });
  }

  async unbindMany(nodeIds: string[], serviceId: string): Promise<void> {
    await this.database
      .$executeRaw`DELETE FROM bindings WHERE "nodeId" = ANY(${nodeIds}) AND "serviceId" = ${serviceId}`;
    await this.registry.announce({ nodeIds });
  }

  /** Those of the nodes that have made choices for this service. */
  withChoicesFor(nodeIds: string[], serviceId: string): Promise<string[]> {
    return this.withChoices(nodeIds, sql`"serviceId" = ${serviceId}`);
  }

  /** Those of the nodes whose choices `copy` would replace. */
  withChoicesUnlike(nodeIds: string[], fromNodeId: string): Promise<string[]> {
    return this.withChoices(
      nodeIds,
      sql`EXISTS (SELECT FROM bindings AS source WHERE "nodeId" = ${fromNodeId} AND "serviceId" = own."serviceId"
      AND (${choicesIn('source')}) IS DISTINCT FROM (${choicesIn('own')}))`,
    );
  }

  /** Gives each node the bindings of one node, with their choices. Its bindings to other services stay. */
  async copy(nodeIds: string[], fromNodeId: string): Promise<void> {
    await this.database.$executeRaw`
      INSERT INTO bindings (id, "nodeId", "serviceId", ${choicesIn()})
      SELECT gen_random_uuid(), node.id, "serviceId", ${choicesIn()}
      FROM unnest(${nodeIds}::text[]) AS node (id), bindings WHERE "nodeId" = ${fromNodeId} ORDER BY position
      ON CONFLICT ("nodeId", "serviceId") DO UPDATE SET (${choicesIn()}) = (${choicesIn('excluded')})`;
    await this.registry.announce({ nodeIds });
  }

  private async withChoices(nodeIds: string[], condition: Sql): Promise<string[]> {
    const rows = await this.database.rows<{ nodeId: string }>(sql`
      SELECT "nodeId" FROM bindings AS own WHERE "nodeId" = ANY(${nodeIds}) AND ${condition}
      AND (NOT "isActive" OR tools IS NOT NULL OR "fixedArguments" <> '{}' OR overrides <> '{}' OR rules <> '{}')`);
    return rows.map(({ nodeId }) => nodeId);
  }
}

const columns = ({
  tools,
  fixedArguments,
  rules,
  reviews,
  ...rest
}: BindingChoices): Omit<Prisma.BindingCreateManyInput, 'nodeId' | 'serviceId'> => ({
  ...rest,
  fixedArguments: fixedArguments as Prisma.InputJsonObject | undefined,
  rules: rules as Prisma.InputJsonObject | undefined,
  reviews: reviews === null ? Prisma.DbNull : reviews,
  tools: tools === null ? Prisma.DbNull : tools,
});
