import { Injectable } from '@nestjs/common';
import { difference, uniq } from 'es-toolkit/array';
import { Troubles } from '../../engine/diagnosis/troubles.js';
import { OwnerStore } from '../../engine/state/owner-store.js';
import { dialectOf, type NodeRecord, type Owner } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { assertUsable, isVisible } from '../../engine/state/sharing.js';
import { statusOf, StatusStore } from '../../engine/state/status-store.js';
import { Toolsets } from '../../engine/toolset/toolsets.js';
import { DistributedLock } from '../../platform/cluster/distributed-lock.js';
import { Problem } from '../../platform/errors/problem.js';
import { parseAddress } from '../../platform/http/addresses.js';
import { type Changes, changesOf, isoOrNull } from '../../platform/http/dto.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import { assertAdmin, canSeeNode, type Principal } from '../../platform/http/principal.js';
import { maskUrl, unmaskUrl } from '../../platform/secrets/masking.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { Settings } from '../../platform/settings/settings.js';
import {
  type NewNodeDto,
  type NodeDto,
  type NodeEditDto,
  type NodeListDto,
  type NodeNamesDto,
  type NodeQuery,
} from './nodes.dto.js';
import { type NodeColumns, type NodeFilter, NodesRepository } from './nodes.repository.js';
import { addressColumns } from './provisioning.js';

@Injectable()
export class NodesService {
  constructor(
    private readonly repository: NodesRepository,
    private readonly sealer: Sealer,
    private readonly registry: Registry,
    private readonly statuses: StatusStore,
    private readonly toolsets: Toolsets,
    private readonly troubles: Troubles,
    private readonly settings: Settings,
    private readonly owners: OwnerStore,
    private readonly lock: DistributedLock,
  ) {}

  async list(principal: Principal, query: NodeQuery): Promise<NodeListDto> {
    const { items, ...numbers } = await this.repository.list(principal, query);
    return { items: items.map(({ node, seen }) => this.present(node, seen)), ...numbers };
  }

  async names(principal: Principal, filter: NodeFilter): Promise<NodeNamesDto> {
    const items = (await this.repository.identities(principal, filter)).map(({ id, name }) => ({ id, name }));
    return { items, total: items.length };
  }

  async get(principal: Principal, id: string): Promise<NodeDto> {
    return this.present(await this.repository.find(principal, id));
  }

  /** For the live feed. It reads memory, so that statuses still arrive while the database is away. */
  changes(principal: Principal, ids: string[], before: NodeRecord[] = []): Changes<NodeDto> {
    const isVisibleNode = (node: NodeRecord): boolean => canSeeNode(principal, node);
    const items = this.registry.nodes
      .pick(ids)
      .filter(isVisibleNode)
      .map((node) => this.present(node));
    return changesOf(ids, before.filter(isVisibleNode), items);
  }

  async create(principal: Principal, { ownerId = principal.userId, ...body }: NewNodeDto): Promise<NodeDto> {
    if (ownerId !== principal.userId) assertAdmin(principal, 'ownerId');
    const owner = await this.owners.find(ownerId);
    const { profileId = await this.repository.defaultProfileId(ownerId) } = body;
    const id = await this.withinQuota(owner, async () =>
      this.repository.create({
        ...(await this.columnsOf(principal, owner, body)),
        name: body.name,
        ownerId,
        profileId,
      }),
    );
    return this.get(principal, id);
  }

  async update(
    principal: Principal,
    id: string,
    { expected, ownerId, ...body }: NodeEditDto,
  ): Promise<NodeDto> {
    const stored = await this.repository.find(principal, id);
    assertUnchanged(this.present(stored), expected);
    if (ownerId === undefined || ownerId === stored.owner.id)
      await this.repository.update(id, await this.columnsOf(principal, stored.owner, body, stored));
    else {
      assertAdmin(principal, 'ownerId');
      const owner = await this.owners.find(ownerId);
      await this.withinQuota(owner, async () =>
        this.repository.update(id, { ...(await this.columnsOf(principal, owner, body, stored)), ownerId }),
      );
    }
    return this.get(principal, id);
  }

  /** @throws Problem unless all these nodes can be handed to a user who is about to be added */
  async assertMayTakeOver(
    principal: Principal,
    { maxNodes, ...user }: Pick<Owner, 'name' | 'role'> & { maxNodes: number | null },
    ids: string[],
  ): Promise<void> {
    if (user.role !== 'admin' && maxNodes !== null && new Set(ids).size > maxNodes)
      throw new Problem('too_many_nodes', { owner: user.name, limit: maxNodes });
    const names = new Set<string>();
    for (const id of new Set(ids)) {
      const { name, ...node } = await this.repository.find(principal, id);
      this.assertMayOwn({ ...user, id: '' }, node);
      if (names.has(name)) throw new Problem('name_taken', { name });
      names.add(name);
    }
  }

  async delete(principal: Principal, id: string): Promise<void> {
    await this.repository.find(principal, id);
    await this.repository.delete([id]);
  }

  async setEnabled(principal: Principal, id: string, isEnabled: boolean): Promise<NodeDto> {
    const { address } = await this.repository.find(principal, id);
    if (isEnabled && !address) throw new Problem('address_required', {}, 'address');
    await this.repository.setEnabled([id], isEnabled);
    return this.get(principal, id);
  }

  async restart(principal: Principal, id: string): Promise<NodeDto> {
    await this.repository.find(principal, id);
    await this.repository.restart([id]);
    return this.get(principal, id);
  }

  /** @throws Problem while the node has a profile or a service that this user may not use */
  private assertMayOwn(
    owner: Pick<Owner, 'id' | 'name' | 'role'>,
    { profileId, bindings }: Pick<NodeRecord, 'profileId' | 'bindings'>,
  ): void {
    const things = [
      ...this.registry.profiles.pick(profileId ? [profileId] : []),
      ...this.registry.services.pick(bindings.map(({ serviceId }) => serviceId)),
    ];
    for (const thing of things) assertUsable(owner, thing, 'ownerId');
  }

  /** An admin has no cap, and so waits for no lock. */
  private withinQuota<T>({ id, role }: Owner, add: () => Promise<T>): Promise<T> {
    if (role === 'admin') return add();
    return this.lock.run(`nodes of ${id}`, async () => {
      (await this.owners.quotaOf('nodes', id)).take();
      return add();
    });
  }

  /** An address that is null or empty is taken away, which disables the node. @param owner who is to own it */
  private async columnsOf(
    principal: Principal,
    owner: Owner,
    { address, ...fields }: NodeEditDto,
    stored?: NodeRecord,
  ): Promise<Partial<NodeColumns>> {
    const { name = stored?.name, profileId = stored?.profileId ?? null, offServiceIds = [] } = fields;
    const isHandedOver = stored && stored.owner.id !== owner.id;
    if (profileId && profileId !== stored?.profileId)
      assertUsable(owner, await this.repository.findProfile(principal, profileId), 'profileId');
    if (isHandedOver) this.assertMayOwn(owner, { ...stored, profileId });
    const isKnown = (id: string): boolean =>
      this.registry.services.pick([id]).some((service) => isVisible(principal, service)) ||
      this.registry.isBoundByProfile({ owner, profileId }, id);
    if (offServiceIds.some((id) => !isKnown(id) && !stored?.offServiceIds.includes(id)))
      throw new Problem('service_not_found', {}, 'offServiceIds');
    if (
      name &&
      (name !== stored?.name || isHandedOver) &&
      (await this.repository.isNameTaken(owner.id, name))
    )
      throw new Problem('name_taken', { name }, 'name');
    if (isHandedOver) fields.channelIds = difference(fields.channelIds ?? [], stored.channelIds);
    fields.channelIds &&= uniq(fields.channelIds);
    if (fields.channelIds?.length && !(await this.repository.ownsChannels(owner.id, fields.channelIds)))
      throw new Problem('channel_not_found', {}, 'channelIds');
    if (address === undefined) return fields;
    if (!address?.trim()) return { ...fields, address: null, addressHash: null, isEnabled: false };

    const columns = addressColumns(this.sealer, unmaskUrl(parseAddress(address), stored?.address, 'address'));
    const other = await this.repository.withAddress(columns.addressHash);
    if (other && other.id !== stored?.id)
      throw other.ownerId === owner.id
        ? new Problem('address_taken', { name: other.name }, 'address')
        : new Problem('address_in_use', {}, 'address');
    return { ...fields, ...columns };
  }

  private present(node: NodeRecord, seen = this.statuses.of(node.id)): NodeDto {
    const { id, name, description, address, listing, language, maxReplyBytes, deadlineMs, isEnabled } = node;
    const status = statusOf(node, seen);
    // Toolsets and troubles are cached for the mirror's record, and would be worked out again for each row of a query.
    const served = this.registry.nodes.get(id) ?? node;
    return {
      id,
      name,
      description,
      ownerId: node.owner.id,
      ownerName: node.owner.name,
      ownerRole: node.owner.role,
      address: address && maskUrl(address),
      trustedCertificate: node.trustedCertificate,
      dialect: dialectOf(node),
      isDialectDetected: node.dialect === null,
      listing,
      language,
      maxReplyBytes,
      deadlineMs,
      profileId: node.profileId,
      offServiceIds: node.offServiceIds,
      variables: node.variables,
      channelIds: node.channelIds,
      isEnabled,
      isConnected: status === 'connected',
      status,
      isOwnerSuspended: node.owner.isSuspended,
      lastConnectedAt: isoOrNull(seen.lastConnectedAt),
      lastDisconnectedAt: isoOrNull(seen.lastDisconnectedAt),
      lastListedAt: isoOrNull(seen.lastListedAt),
      lastError: seen.lastError,
      failedAttempts: seen.failedAttempts,
      cannotConnect: isEnabled && seen.failedAttempts >= this.settings.retry.attempts,
      nextAttemptAt: isEnabled ? isoOrNull(seen.nextAttemptAt) : null,
      toolCount: this.toolsets.of(served).offered.length,
      servicesDown: this.registry
        .activeServices(node)
        .filter((service) => this.registry.causeFor(node, service))
        .map((service) => service.name),
      troubles: uniq(this.troubles.ofNode(served).map(({ finding }) => finding.code)),
    };
  }
}
