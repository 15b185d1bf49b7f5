import { Injectable } from '@nestjs/common';
import { sumBy } from 'es-toolkit/math';
import { keepingRestrictions, setProfile } from '../../engine/bindings/keep-restrictions.js';
import { Troubles } from '../../engine/diagnosis/troubles.js';
import type { NodeRecord, ProfileRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { NODE_COLUMNS, type NodeRow, openNode, OWNER, PROFILE_COLUMNS } from '../../engine/state/rows.js';
import { visibleTo } from '../../engine/state/sharing.js';
import { type NodeStatus, type Status, StatusStore } from '../../engine/state/status-store.js';
import { Database, type Transaction } from '../../platform/database/database.js';
import type { Node, Prisma } from '../../platform/database/generated/client.js';
import { contains, type Paging, type Sql, sql } from '../../platform/database/sql.js';
import { Problem } from '../../platform/errors/problem.js';
import { ownerScope, type Principal } from '../../platform/http/principal.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { type AddressedNode, saveAddresses } from './provisioning.js';

export type NodeColumns = Omit<Prisma.NodeCreateManyInput, 'id'>;

export interface NodeFilter {
  q: string;
  status?: Status | 'attention';
  profileId?: string;
  ownerId?: string;
}

export interface NodeWithStatus {
  node: NodeRecord;
  seen: NodeStatus;
}

/** What tells nodes apart. The address is still sealed. */
export type NodeIdentity = Pick<Node, 'id' | 'name' | 'address' | 'addressHash' | 'isEnabled'> &
  Pick<NodeRecord, 'owner' | 'profileId' | 'variables'>;

const WITH_STATUSES = sql`nodes LEFT JOIN node_statuses ON "nodeId" = id`;

/** `statusOf`, in a query. The unsaved statuses travel with it, since storing thousands of them first takes seconds. */
function statusWith(unsaved: Map<string, NodeStatus>): Sql {
  const connected = Object.fromEntries(Array.from(unsaved, ([id, { isConnected }]) => [id, isConnected]));
  const isConnected = sql`coalesce((${JSON.stringify(connected)}::jsonb -> id)::boolean, "isConnected")`;
  return sql`CASE WHEN NOT "isEnabled" THEN 'disabled' WHEN ${isConnected} THEN 'connected' ELSE 'disconnected' END`;
}

/** Support staff know a customer's name sooner than the name of their node. */
const ownedByOther = ({ userId }: Principal, name: string): Sql =>
  sql`"ownerId" IN (SELECT id FROM users WHERE id <> ${userId} AND ${contains(sql`name`, name)})`;

const matching = (principal: Principal, { q, profileId, ownerId }: NodeFilter): Sql => sql`
  ${ownerScope(principal)} AND (${contains(sql`name || chr(10) || description`, q)} OR ${ownedByOther(principal, q)})
  AND ${profileId ? sql`coalesce("profileId", 'none') = ${profileId}` : sql`true`}
  AND ${ownerId ? sql`"ownerId" = ${ownerId}` : sql`true`}`;

/** Reads are scoped by the principal. Writes take ids that a read has given. */
@Injectable()
export class NodesRepository {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly statuses: StatusStore,
    private readonly troubles: Troubles,
    private readonly registry: Registry,
  ) {}

  /** @throws Problem */
  async find(principal: Principal, id: string): Promise<NodeRecord> {
    const [row] = await this.database.rows<NodeRow>(
      sql`SELECT ${NODE_COLUMNS} FROM nodes WHERE id = ${id} AND ${ownerScope(principal)}`,
    );
    if (!row) throw new Problem('node_not_found');
    return openNode(row, this.sealer);
  }

  /** Oldest first. The counts are of the nodes that match `q`, whatever their status. */
  async list(
    principal: Principal,
    { limit, offset, ...filter }: NodeFilter & Paging,
  ): Promise<{ items: NodeWithStatus[]; total: number; counts: Record<Status, number> }> {
    const unsaved = this.statuses.unsavedStatuses();
    const hasStatus = this.hasStatus(principal, filter, unsaved);
    // The page is picked first, so that bindings are read only for its nodes.
    const page = this.database.rows<NodeRow & NodeStatus & { nodeId: string | null }>(sql`
      SELECT ${NODE_COLUMNS}, node_statuses.* FROM ${WITH_STATUSES}
      WHERE id IN (
        SELECT id FROM ${WITH_STATUSES} WHERE ${matching(principal, filter)} AND ${hasStatus}
        ORDER BY position LIMIT ${limit} OFFSET ${offset})
      ORDER BY position`);
    const counted = this.database.rows<{ status: Status; count: number; matches: number }>(sql`
      SELECT ${statusWith(unsaved)} AS status, count(*)::int, count(*) FILTER (WHERE ${hasStatus})::int AS matches
      FROM ${WITH_STATUSES} WHERE ${matching(principal, filter)} GROUP BY 1`);
    // Asked together, the two wait only once for a write of statuses.
    const [rows, groups] = await Promise.all([page, counted]);

    const counts = { connected: 0, disconnected: 0, disabled: 0 };
    for (const { status, count } of groups) counts[status] = count;
    const items = rows.map((row) => ({
      node: openNode(row, this.sealer),
      seen: unsaved.has(row.id) || !row.nodeId ? this.statuses.of(row.id) : row,
    }));
    return { items, total: sumBy(groups, ({ matches }) => matches), counts };
  }

  /** Oldest first: those with these ids, or those that match a filter. */
  async identities(principal: Principal, which: string[] | NodeFilter): Promise<NodeIdentity[]> {
    const condition = Array.isArray(which)
      ? sql`id = ANY(${which}) AND ${ownerScope(principal)}`
      : sql`${matching(principal, which)} AND ${this.hasStatus(principal, which, this.statuses.unsavedStatuses())}`;
    return this.database.rows(
      sql`SELECT id, name, address, "addressHash", "isEnabled", "profileId", variables, ${OWNER} FROM ${WITH_STATUSES} WHERE ${condition} ORDER BY position`,
    );
  }

  async isNameTaken(ownerId: string, name: string): Promise<boolean> {
    return (await this.database.node.count({ where: { ownerId, name } })) > 0;
  }

  async ownsChannels(ownerId: string, ids: string[]): Promise<boolean> {
    return (await this.database.channel.count({ where: { ownerId, id: { in: ids } } })) === ids.length;
  }

  /** Addresses are unique among all owners, so this is not scoped. */
  withAddress(addressHash: string): Promise<Pick<Node, 'id' | 'name' | 'ownerId'> | null> {
    return this.database.node.findUnique({
      where: { addressHash },
      select: { id: true, name: true, ownerId: true },
    });
  }

  async addressHashesOfOthers(ownerId: string): Promise<Set<string | null>> {
    const rows = await this.database.rows<Pick<Node, 'addressHash'>>(
      sql`SELECT "addressHash" FROM nodes WHERE "ownerId" <> ${ownerId}`,
    );
    return new Set(rows.map(({ addressHash }) => addressHash));
  }

  /** @returns its id */
  create(data: NodeColumns): Promise<string> {
    return this.database.change(async (transaction, record) => {
      const node = await transaction.node.create({ data });
      await record({ nodeIds: [node.id], profileIds: [node.profileId] });
      return node.id;
    });
  }

  /** With an `ownerId`, the node is handed over. */
  async update(id: string, data: Partial<NodeColumns>): Promise<void> {
    await this.database.change(async (transaction, record) => {
      await record({ nodeIds: [id], profileIds: [data.profileId], userIds: [data.ownerId] });
      const movedIds = data.profileId !== undefined || data.ownerId ? [id] : [];
      await keepingRestrictions(transaction, movedIds, () =>
        transaction.node.update({ where: { id }, data }),
      );
      if (!data.ownerId) return;
      await this.leaveInCommon(transaction, [id]);
      await detachFromOwner(transaction, id);
    });
  }

  async setProfile(nodeIds: string[], profileId: string | null): Promise<void> {
    await this.database.change(async (transaction, record) => {
      await record({ nodeIds, profileIds: [profileId] });
      await setProfile(transaction, nodeIds, profileId);
    });
  }

  /** In one statement, so that two switches at once both hold. */
  switchService(id: string, serviceId: string, isOn: boolean): Promise<void> {
    return this.write(
      [id],
      sql`UPDATE nodes SET "offServiceIds" = array_remove("offServiceIds", ${serviceId}) || ${isOn ? [] : [serviceId]}::text[]`,
      [serviceId],
    );
  }

  /** @throws Problem */
  async findProfile(principal: Principal, id: string): Promise<ProfileRecord> {
    const [profile] = await this.database.rows<ProfileRecord>(
      sql`SELECT ${PROFILE_COLUMNS} FROM profiles WHERE id = ${id} AND ${visibleTo(principal)}`,
    );
    if (!profile) throw new Problem('profile_not_found', {}, 'profileId');
    return profile;
  }

  async defaultProfileId(ownerId: string): Promise<string | null> {
    return (await this.database.profile.findFirst({ where: { ownerId, isDefault: true } }))?.id ?? null;
  }

  async saveAddresses(ownerId: string, nodes: AddressedNode[]): Promise<void> {
    const nodeIds = nodes.map(({ id }) => id);
    await this.database.change(async (transaction, record) => {
      await saveAddresses(transaction, this.sealer, ownerId, nodes);
      await record({ nodeIds });
    });
  }

  /** Nodes without an address stay disabled. */
  setEnabled(ids: string[], isEnabled: boolean): Promise<void> {
    return this.write(ids, sql`UPDATE nodes SET "isEnabled" = ${isEnabled} AND address IS NOT NULL`);
  }

  restart(ids: string[]): Promise<void> {
    return this.write(ids, sql`UPDATE nodes SET restarts = restarts + 1`);
  }

  async delete(nodeIds: string[]): Promise<void> {
    await this.database.change(async (transaction, record) => {
      await record({ nodeIds });
      await this.leaveInCommon(transaction, nodeIds);
      await transaction.$executeRaw`DELETE FROM nodes WHERE id = ANY(${nodeIds})`;
    });
  }

  /** What these nodes have put into common lists and notes stays with their owner. */
  private async leaveInCommon(transaction: Transaction, nodeIds: string[]): Promise<void> {
    for (const table of [sql`list_items`, sql`notes`])
      await transaction.$executeRaw`
        UPDATE ${table} SET "nodeId" = NULL
        WHERE "nodeId" = ANY(${nodeIds}) AND "serviceId" = ANY(${this.registry.commonServiceIds()})`;
  }

  private hasStatus(principal: Principal, { status }: NodeFilter, unsaved: Map<string, NodeStatus>): Sql {
    if (status === 'attention') return sql`id = ANY(${this.troubles.nodesOf(principal).map(({ id }) => id)})`;
    return status ? sql`${statusWith(unsaved)} = ${status}` : sql`true`;
  }

  /** The ids travel as one array, since a statement holds only so many parameters. */
  private async write(nodeIds: string[], statement: Sql, serviceIds: string[] = []): Promise<void> {
    await this.database.change(async (transaction, record) => {
      await record({ nodeIds, serviceIds });
      await transaction.$executeRaw`${statement} WHERE id = ANY(${nodeIds})`;
    });
  }
}

/** Takes from a node all that was its last owner's. */
async function detachFromOwner(transaction: Transaction, nodeId: string): Promise<void> {
  const where = { nodeId };
  await transaction.token.deleteMany({ where });
  await transaction.credential.deleteMany({ where });
  await transaction.approval.deleteMany({ where });
  await transaction.confirmation.deleteMany({ where });
  await transaction.listItem.deleteMany({ where });
  await transaction.note.deleteMany({ where });
  await transaction.reminder.deleteMany({ where });
  await transaction.message.deleteMany({ where });
  await transaction.$executeRaw`UPDATE conversations SET "nodeId" = NULL WHERE "nodeId" = ${nodeId}`;
  await transaction.declaredAddress.updateMany({ where, data: { nodeId: null } });
  await transaction.service.updateMany({ where: { catalogNodeId: nodeId }, data: { catalogNodeId: null } });
}
