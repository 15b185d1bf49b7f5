import { Injectable } from '@nestjs/common';
import { auditDefaults } from '../../engine/bindings/audit-rules.js';
import { keepingRestrictions } from '../../engine/bindings/keep-restrictions.js';
import { isSameConnection, type ServiceFields, type ServiceRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { openService, SERVICE_COLUMNS } from '../../engine/state/rows.js';
import { assertOwn, visibleTo } from '../../engine/state/sharing.js';
import { UNSYNCED } from '../../engine/upstream/service-store.js';
import { Database, type Transaction } from '../../platform/database/database.js';
import { Prisma } from '../../platform/database/generated/client.js';
import { contains, type Sql, sql } from '../../platform/database/sql.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List, ListQuery } from '../../platform/http/dto.js';
import { confinedTo, ownerScope, type Principal } from '../../platform/http/principal.js';
import { Sealer } from '../../platform/secrets/sealer.js';

/** A service without its catalog, and with the nodes that use it. */
export interface StoredService extends Omit<
  ServiceRecord,
  'catalog' | 'catalogHash' | 'phrases' | 'overriddenBy'
> {
  nodeCount: number;
  /** The names of the profiles that bind it. */
  profiles: string[];
  /** The first ten. */
  nodes: { id: string; name: string }[];
}

type Row = Omit<StoredService, 'definition'> & { definition: string };

/** Each node with each service that it binds, or that its profile does. */
const USES = sql`(SELECT coalesce(bindings."nodeId", nodes.id) AS "nodeId", "serviceId" FROM bindings LEFT JOIN nodes USING ("profileId")) uses`;

/** An enabled system service also serves the nodes of the admins' services that share its name. */
const SERVED_IDS = sql`services.id || array(SELECT overridden.id FROM services overridden JOIN users ON users.id = overridden."ownerId"
  WHERE overridden.name = services.name AND role = 'admin' AND services.source = 'system' AND services."isEnabled" AND services."missingSince" IS NULL)`;

const IN_SHARED_PROFILE = sql`id IN (SELECT "serviceId" FROM bindings JOIN profiles ON profiles.id = "profileId" WHERE profiles."isShared")`;

/** It names only the nodes and the profiles that the principal can see. */
function select(principal: Principal, condition: Sql): Sql {
  const ofVisibleNodes = confinedTo(principal)
    ? sql`"nodeId" IN (SELECT id FROM nodes WHERE ${ownerScope(principal)})`
    : sql`true`;
  const bound = sql`${USES} WHERE "serviceId" = ANY(${SERVED_IDS}) AND ${ofVisibleNodes}`;
  return sql`
    SELECT ${SERVICE_COLUMNS},
      array(SELECT name FROM profiles WHERE id IN (SELECT "profileId" FROM bindings WHERE "serviceId" = services.id)
            AND ${visibleTo(principal)} ORDER BY position) AS profiles,
      (SELECT count(DISTINCT "nodeId")::int FROM ${bound}) AS "nodeCount",
      array(SELECT json_build_object('id', nodes.id, 'name', nodes.name) FROM nodes
            WHERE nodes.id IN (SELECT "nodeId" FROM ${bound}) ORDER BY nodes.position LIMIT 10) AS nodes
    FROM services WHERE ${condition} ORDER BY position`;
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
  find(principal: Principal, id: string): Promise<StoredService> {
    return this.findWhere(principal, sql`id = ${id} AND ${visibleTo(principal)}`);
  }

  /** @throws Problem, also for one that is only shared with the principal */
  async findOwn(principal: Principal, id: string): Promise<StoredService> {
    const service = await this.find(principal, id);
    assertOwn(principal, service);
    return service;
  }

  /** As `find`, and also one that a shared profile gives to the nodes that follow it. @throws Problem */
  findOffered(principal: Principal, id: string): Promise<StoredService> {
    return this.findWhere(principal, sql`id = ${id} AND (${visibleTo(principal)} OR ${IN_SHARED_PROFILE})`);
  }

  /** Not scoped: the ids must be of services or bindings that the principal can see. */
  withIds(principal: Principal, ids: string[]): Promise<StoredService[]> {
    return this.read(principal, sql`id = ANY(${ids})`);
  }

  own(principal: Principal): Promise<StoredService[]> {
    return this.read(principal, sql`"ownerId" = ${principal.userId}`);
  }

  /** An owner's services of this name, in the database and in the file. A system service may share it. */
  named(principal: Principal, ownerId: string, name: string): Promise<StoredService[]> {
    return this.read(
      principal,
      sql`"ownerId" = ${ownerId} AND name = ${name} AND source <> 'system' AND ${ownerScope(principal)}`,
    );
  }

  async list(principal: Principal, query: ListQuery): Promise<List<StoredService>> {
    const condition = sql`${visibleTo(principal)} AND ${contains(sql`name || chr(10) || description`, query.q)}`;
    const { items, total } = await this.database.page<Row>(select(principal, condition), query);
    return { items: items.map((row) => openService(row, this.sealer)), total };
  }

  /** @returns its id */
  async create(ownerId: string, fields: ServiceFields, isEnabled: boolean): Promise<string> {
    const data = { source: 'database' as const, ownerId, ...this.columnsOf(fields), isEnabled };
    const { id } = await this.database.change(async (transaction, record) => {
      const service = await transaction.service.create({ data, select: { id: true } });
      await record({ serviceIds: [service.id] });
      return service;
    });
    return id;
  }

  update(stored: StoredService, fields: ServiceFields): Promise<void> {
    const isSame = isSameConnection(fields.definition, stored.definition);
    const { catalog } = this.registry.service(stored.id);
    return this.write(
      stored.id,
      { ...this.columnsOf(fields), ...(!isSame && { ...UNSYNCED, tokenHash: null }) },
      (transaction) => auditDefaults(transaction, { ...stored, catalog }, fields.definition),
    );
  }

  /** What was known of its health is forgotten, since nothing checks a service that is off. */
  setEnabled(id: string, isEnabled: boolean): Promise<void> {
    return this.write(id, { isEnabled, health: isEnabled ? undefined : Prisma.DbNull });
  }

  /** These are no part of its definition, and so are open for a service that cannot be edited. */
  setChoices(
    id: string,
    choices: Partial<Pick<ServiceRecord, 'catalogNodeId' | 'isShared' | 'tokenHash'>>,
  ): Promise<void> {
    return this.write(id, choices);
  }

  /** The engine writes what a sync finds, as it does after those that nobody asked for. */
  recordAction(id: string): Promise<void> {
    return this.database.change((_, record) => record({ serviceIds: [id] }));
  }

  async delete(id: string): Promise<void> {
    const reached = {
      serviceIds: [id],
      profileIds: this.registry.profilesBoundTo([id]).map((profile) => profile.id),
      nodeIds: [...this.registry.nodes.values()].flatMap((node) =>
        [...node.bindings, ...node.credentials].some(({ serviceId }) => serviceId === id) ? node.id : [],
      ),
    };
    const nodeIds = this.registry.nodesBoundTo([id]).map((node) => node.id);
    await this.database.change(async (transaction, record) => {
      await record(reached);
      await keepingRestrictions(transaction, nodeIds, () =>
        transaction.service.deleteMany({ where: { id } }),
      );
    });
  }

  private async findWhere(principal: Principal, condition: Sql): Promise<StoredService> {
    const [service] = await this.read(principal, condition);
    if (!service) throw new Problem('service_not_found');
    return service;
  }

  private async read(principal: Principal, condition: Sql): Promise<StoredService[]> {
    const rows = await this.database.rows<Row>(select(principal, condition));
    return rows.map((row) => openService(row, this.sealer));
  }

  private columnsOf({ name, description, definition }: ServiceFields): Record<keyof ServiceFields, string> {
    return { name, description, definition: this.sealer.sealJson(definition) };
  }

  private async write(
    id: string,
    data: Prisma.ServiceUpdateManyMutationInput,
    audit?: (transaction: Transaction) => void,
  ): Promise<void> {
    await this.database.change(async (transaction, record) => {
      await record({ serviceIds: [id] });
      audit?.(transaction);
      await transaction.service.updateMany({ where: { id }, data });
    });
  }
}
