import { Injectable } from '@nestjs/common';
import type { NodeRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { NODE_COLUMNS, type NodeRow, openNode } from '../../engine/state/rows.js';
import { NEVER_DIALLED, type NodeStatus, type Status, StatusStore } from '../../engine/state/status-store.js';
import { Database } from '../../platform/database/database.js';
import type { Node, Prisma } from '../../platform/database/generated/client.js';
import { contains, type Paging, type Sql, sql } from '../../platform/database/sql.js';
import { Problem } from '../../platform/errors/problem.js';
import { nodeScope, type Principal } from '../../platform/http/principal.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { type AddressedNode, saveAddresses, setProfile } from './provisioning.js';

export type NodeColumns = Omit<Prisma.NodeCreateManyInput, 'id'>;

export interface NodeFilter {
  q: string;
  status?: Status;
  profileId?: string;
}

export interface NodeWithStatus {
  node: NodeRecord;
  seen: NodeStatus;
}

/** What tells nodes apart. The address is still sealed. */
export type NodeIdentity = Pick<Node, 'id' | 'name' | 'address' | 'addressHash'> &
  Pick<NodeRecord, 'profileId' | 'variables'>;

const WITH_STATUSES = sql`nodes LEFT JOIN node_statuses ON "nodeId" = id`;
/** `statusOf`, in a query. */
const STATUS = sql`CASE WHEN NOT "isEnabled" THEN 'disabled' WHEN "isConnected" THEN 'connected' ELSE 'disconnected' END`;

const visibleTo = (principal: Principal): Sql => nodeScope(principal, sql`nodes.id`);

const matching = (principal: Principal, { q, status, profileId }: NodeFilter): Sql => sql`
  ${visibleTo(principal)} AND ${contains(sql`name || chr(10) || description`, q)}
  AND ${profileId ? sql`coalesce("profileId", 'none') = ${profileId}` : sql`true`}
  AND ${status ? sql`${STATUS} = ${status}` : sql`true`}`;

/** Reads are scoped by the principal. Writes take ids that a read has given. */
@Injectable()
export class NodesRepository {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly registry: Registry,
    private readonly statuses: StatusStore,
  ) {}

  /** @throws Problem */
  async find(principal: Principal, id: string): Promise<NodeRecord> {
    const [row] = await this.database.rows<NodeRow>(
      sql`SELECT ${NODE_COLUMNS} FROM nodes WHERE id = ${id} AND ${visibleTo(principal)}`,
    );
    if (!row) throw new Problem('node_not_found');
    return openNode(row, this.sealer);
  }

  /** Oldest first. The counts are of the nodes that match `q`, whatever their status. */
  async list(
    principal: Principal,
    { limit, offset, ...filter }: NodeFilter & Paging,
  ): Promise<{ items: NodeWithStatus[]; counts: Record<Status, number> }> {
    await this.statuses.flush();
    // The page is picked first, so that bindings are read only for its nodes.
    const rows = await this.database.rows<NodeRow & NodeStatus & { nodeId: string | null }>(sql`
      SELECT ${NODE_COLUMNS}, node_statuses.* FROM ${WITH_STATUSES}
      WHERE id IN (
        SELECT id FROM ${WITH_STATUSES} WHERE ${matching(principal, filter)}
        ORDER BY position LIMIT ${limit} OFFSET ${offset})
      ORDER BY position`);
    const groups = await this.database.rows<{ status: Status; count: number }>(sql`
      SELECT ${STATUS} AS status, count(*)::int FROM ${WITH_STATUSES}
      WHERE ${matching(principal, { ...filter, status: undefined })} GROUP BY 1`);

    const counts = { connected: 0, disconnected: 0, disabled: 0 };
    for (const { status, count } of groups) counts[status] = count;
    const items = rows.map((row) => ({
      node: openNode(row, this.sealer),
      seen: row.nodeId ? row : NEVER_DIALLED,
    }));
    return { items, counts };
  }

  /** Oldest first: those with these ids, or those that match a filter. */
  async identities(principal: Principal, which: string[] | NodeFilter = { q: '' }): Promise<NodeIdentity[]> {
    await this.statuses.flush();
    const condition = Array.isArray(which)
      ? sql`id = ANY(${which}) AND ${visibleTo(principal)}`
      : matching(principal, which);
    return this.database.rows(
      sql`SELECT id, name, address, "addressHash", "profileId", variables FROM ${WITH_STATUSES} WHERE ${condition} ORDER BY position`,
    );
  }

  /** Names and addresses are unique among all nodes, so this is not scoped. */
  holderOf(where: { name: string } | { addressHash: string }): Promise<Pick<Node, 'id' | 'name'> | null> {
    return this.database.node.findUnique({ where, select: { id: true, name: true } });
  }

  /** @returns its id */
  async create(data: NodeColumns): Promise<string> {
    const { id } = await this.database.node.create({ data });
    await this.registry.announce({ nodeIds: [id] });
    return id;
  }

  async update(id: string, { profileId, ...data }: Partial<NodeColumns>): Promise<void> {
    await this.database.$transaction(async (transaction) => {
      if (profileId !== undefined) await setProfile(transaction, [id], profileId);
      await transaction.node.update({ where: { id }, data });
    });
    await this.registry.announce({ nodeIds: [id] });
  }

  async setProfile(nodeIds: string[], profileId: string | null): Promise<void> {
    await setProfile(this.database, nodeIds, profileId);
    await this.registry.announce({ nodeIds });
  }

  /** In one statement, so that two switches at once both hold. */
  switchService(id: string, serviceId: string, isOn: boolean): Promise<void> {
    return this.write(
      [id],
      sql`UPDATE nodes SET "offServiceIds" = array_remove("offServiceIds", ${serviceId}) || ${isOn ? [] : [serviceId]}::text[]`,
    );
  }

  /** The profile with this id or, left out, the default one. @throws Problem */
  async profileIdFor(given: string | null | undefined): Promise<string | null> {
    if (given === null) return null;
    const profile = await this.database.profile.findFirst({
      where: given === undefined ? { isDefault: true } : { id: given },
    });
    if (!profile && given !== undefined) throw new Problem('profile_not_found', {}, 'profileId');
    return profile?.id ?? null;
  }

  async saveAddresses(nodes: AddressedNode[]): Promise<void> {
    await saveAddresses(this.database, this.sealer, nodes);
    await this.registry.announce({ nodeIds: nodes.map((node) => node.id) });
  }

  /** Nodes without an address stay disabled. */
  setEnabled(ids: string[], isEnabled: boolean): Promise<void> {
    return this.write(ids, sql`UPDATE nodes SET "isEnabled" = ${isEnabled} AND address IS NOT NULL`);
  }

  restart(ids: string[]): Promise<void> {
    return this.write(ids, sql`UPDATE nodes SET restarts = restarts + 1`);
  }

  delete(ids: string[]): Promise<void> {
    return this.write(ids, sql`DELETE FROM nodes`);
  }

  /** The ids travel as one array, since a statement holds only so many parameters. */
  private async write(nodeIds: string[], statement: Sql): Promise<void> {
    await this.database.rows(sql`${statement} WHERE id = ANY(${nodeIds})`);
    await this.registry.announce({ nodeIds });
  }
}
