import { Injectable } from '@nestjs/common';
import { isSameConnection, type ServiceFields, type ServiceRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { openService } from '../../engine/state/rows.js';
import { UNSYNCED } from '../../engine/state/service-store.js';
import { Database } from '../../platform/database/database.js';
import { Prisma } from '../../platform/database/generated/client.js';
import { contains, type Sql, sql } from '../../platform/database/sql.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List, ListQuery } from '../../platform/http/dto.js';
import { nodeScope, type Principal } from '../../platform/http/principal.js';
import { Sealer } from '../../platform/secrets/sealer.js';

/** A service without its catalog, and with the nodes that use it. */
export interface StoredService extends Omit<ServiceRecord, 'catalog' | 'catalogHash' | 'overriddenBy'> {
  nodeCount: number;
  /** The names of the profiles that bind it. */
  profiles: string[];
  /** The first ten. */
  nodes: { id: string; name: string }[];
}

type Row = Omit<StoredService, 'definition'> & { definition: string };

/** Each node with each service that it binds, or that its profile does. */
const USES = sql`(SELECT coalesce(bindings."nodeId", nodes.id) AS "nodeId", "serviceId" FROM bindings LEFT JOIN nodes USING ("profileId")) uses`;

/** A node's key sees the services that are bound to its node. */
const visibleTo = (principal: Principal): Sql =>
  principal.role === 'admin'
    ? sql`true`
    : sql`id IN (SELECT "serviceId" FROM ${USES} WHERE "nodeId" = ${principal.nodeId})`;

/** An enabled system service also serves the nodes of the services that share its name. */
const SERVED_IDS = sql`services.id || array(SELECT namesake.id FROM services namesake WHERE namesake.name = services.name
  AND services.source = 'system' AND services."isEnabled" AND services."missingSince" IS NULL)`;

function select(principal: Principal, condition: Sql): Sql {
  const bound = sql`${USES} WHERE "serviceId" = ANY(${SERVED_IDS}) AND ${nodeScope(principal, sql`"nodeId"`)}`;
  return sql`
    SELECT id, position, source, name, description, definition, "isEnabled", "missingSince", "syncedAt", health, "catalogNodeId",
      array(SELECT name FROM profiles WHERE id IN (SELECT "profileId" FROM bindings WHERE "serviceId" = services.id) ORDER BY position) AS profiles,
      (SELECT count(DISTINCT "nodeId")::int FROM ${bound}) AS "nodeCount",
      array(SELECT json_build_object('id', nodes.id, 'name', nodes.name) FROM nodes
            WHERE nodes.id IN (SELECT "nodeId" FROM ${bound}) ORDER BY nodes.position LIMIT 10) AS nodes
    FROM services WHERE ${visibleTo(principal)} AND ${condition} ORDER BY position`;
}

/** Reads are scoped by the principal. Writes take what a read has given. */
@Injectable()
export class ServicesRepository {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly registry: Registry,
  ) {}

  /** @throws Problem */
  async find(principal: Principal, id: string): Promise<StoredService> {
    const [service] = await this.findMany(principal, [id]);
    if (!service) throw new Problem('service_not_found');
    return service;
  }

  findMany(principal: Principal, ids: string[]): Promise<StoredService[]> {
    return this.read(principal, sql`id = ANY(${ids})`);
  }

  all(principal: Principal): Promise<StoredService[]> {
    return this.read(principal, sql`true`);
  }

  /** The user's own services of this name, in the database and in the file. A system service may share it. */
  named(principal: Principal, name: string): Promise<StoredService[]> {
    return this.read(principal, sql`name = ${name} AND source <> 'system'`);
  }

  async list(principal: Principal, query: ListQuery): Promise<List<StoredService>> {
    const condition = contains(sql`name || chr(10) || description`, query.q);
    const { items, total } = await this.database.page<Row>(select(principal, condition), query);
    return { items: items.map((row) => openService(row, this.sealer)), total };
  }

  /** @returns its id */
  async create(fields: ServiceFields, isEnabled: boolean): Promise<string> {
    const { id } = await this.database.service.create({
      data: { source: 'database', ...this.columnsOf(fields), isEnabled },
    });
    await this.registry.announce({ serviceIds: [id] });
    return id;
  }

  update(stored: StoredService, fields: ServiceFields): Promise<void> {
    const isSame = isSameConnection(fields.definition, stored.definition);
    return this.write(stored.id, { ...this.columnsOf(fields), ...(!isSame && UNSYNCED) });
  }

  /** What was known of its health is forgotten, since nothing checks a service that is off. */
  setEnabled(id: string, isEnabled: boolean): Promise<void> {
    return this.write(id, { isEnabled, health: isEnabled ? undefined : Prisma.DbNull });
  }

  setCatalogNode(id: string, catalogNodeId: string | null): Promise<void> {
    return this.write(id, { catalogNodeId });
  }

  async delete(id: string): Promise<void> {
    await this.database.service.deleteMany({ where: { id } });
    await this.registry.announce({
      serviceIds: [id],
      profileIds: this.registry.profilesBoundTo([id]).map((profile) => profile.id),
      nodeIds: [...this.registry.nodes.values()].flatMap((node) =>
        [...node.bindings, ...node.credentials].some(({ serviceId }) => serviceId === id) ? node.id : [],
      ),
    });
  }

  private async read(principal: Principal, condition: Sql): Promise<StoredService[]> {
    const rows = await this.database.rows<Row>(select(principal, condition));
    return rows.map((row) => openService(row, this.sealer));
  }

  private columnsOf({ name, description, definition }: ServiceFields): Record<keyof ServiceFields, string> {
    return { name, description, definition: this.sealer.seal(JSON.stringify(definition)) };
  }

  private async write(id: string, data: Prisma.ServiceUpdateManyMutationInput): Promise<void> {
    await this.database.service.updateMany({ where: { id }, data });
    await this.registry.announce({ serviceIds: [id] });
  }
}
