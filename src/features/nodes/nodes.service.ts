import { Injectable } from '@nestjs/common';
import { sumBy } from 'es-toolkit/math';
import { dialectOf, type NodeRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { statusOf, StatusStore } from '../../engine/state/status-store.js';
import { Toolsets } from '../../engine/toolset/toolsets.js';
import { Problem } from '../../platform/errors/problem.js';
import { parseAddress } from '../../platform/http/addresses.js';
import { type Changes, isoOrNull } from '../../platform/http/dto.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import { canSeeNode, type Principal } from '../../platform/http/principal.js';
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
    private readonly settings: Settings,
  ) {}

  async list(principal: Principal, query: NodeQuery): Promise<NodeListDto> {
    const { items, counts } = await this.repository.list(principal, query);
    return {
      items: items.map(({ node, seen }) => this.present(node, seen)),
      total: query.status ? counts[query.status] : sumBy(Object.values(counts), Number),
      counts,
    };
  }

  async names(principal: Principal, filter: NodeFilter): Promise<NodeNamesDto> {
    const items = (await this.repository.identities(principal, filter)).map(({ id, name }) => ({ id, name }));
    return { items, total: items.length };
  }

  async get(principal: Principal, id: string): Promise<NodeDto> {
    return this.present(await this.repository.find(principal, id));
  }

  /** For the live feed. It reads memory, so that statuses still arrive while the database is away. */
  changes(principal: Principal, ids: string[]): Changes<NodeDto> {
    const visible = ids.filter((id) => canSeeNode(principal, id));
    return {
      items: visible.flatMap((id) => this.registry.nodes.get(id) ?? []).map((node) => this.present(node)),
      deletedIds: visible.filter((id) => !this.registry.nodes.has(id)),
    };
  }

  async create(principal: Principal, body: NewNodeDto): Promise<NodeDto> {
    const id = await this.repository.create({
      ...(await this.columnsOf(body)),
      name: body.name,
      profileId: await this.repository.profileIdFor(body.profileId),
    });
    return this.get(principal, id);
  }

  async update(principal: Principal, id: string, { expected, ...body }: NodeEditDto): Promise<NodeDto> {
    const stored = await this.repository.find(principal, id);
    assertUnchanged(this.present(stored), expected);
    if (body.profileId) await this.repository.profileIdFor(body.profileId);
    await this.repository.update(id, await this.columnsOf(body, stored));
    return this.get(principal, id);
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

  /** An address that is null or empty is taken away, which disables the node. */
  private async columnsOf(
    { address, ...fields }: NodeEditDto,
    stored?: NodeRecord,
  ): Promise<Partial<NodeColumns>> {
    const { name, offServiceIds = [] } = fields;
    if (offServiceIds.some((id) => !this.registry.services.has(id) && !stored?.offServiceIds.includes(id)))
      throw new Problem('service_not_found', {}, 'offServiceIds');
    if (name && name !== stored?.name && (await this.repository.holderOf({ name })))
      throw new Problem('name_taken', { name }, 'name');
    if (address === undefined) return fields;
    if (!address?.trim()) return { ...fields, address: null, addressHash: null, isEnabled: false };

    const columns = addressColumns(this.sealer, unmaskUrl(parseAddress(address), stored?.address, 'address'));
    const holder = await this.repository.holderOf({ addressHash: columns.addressHash });
    if (holder && holder.id !== stored?.id)
      throw new Problem('address_taken', { name: holder.name }, 'address');
    return { ...fields, ...columns };
  }

  private present(node: NodeRecord, seen = this.statuses.of(node.id)): NodeDto {
    const { id, name, description, address, listing, maxReplyBytes, deadlineMs, isEnabled } = node;
    const status = statusOf(node, seen);
    return {
      id,
      name,
      description,
      address: address && maskUrl(address),
      trustedCertificate: node.trustedCertificate,
      dialect: dialectOf(node),
      isDialectDetected: node.dialect === null,
      listing,
      maxReplyBytes,
      deadlineMs,
      profileId: node.profileId,
      offServiceIds: node.offServiceIds,
      variables: node.variables,
      isEnabled,
      isConnected: status === 'connected',
      status,
      lastConnectedAt: isoOrNull(seen.lastConnectedAt),
      lastDisconnectedAt: isoOrNull(seen.lastDisconnectedAt),
      lastListedAt: isoOrNull(seen.lastListedAt),
      lastError: seen.lastError,
      failedAttempts: seen.failedAttempts,
      cannotConnect: isEnabled && seen.failedAttempts >= this.settings.retry.attempts,
      nextAttemptAt: isEnabled ? isoOrNull(seen.nextAttemptAt) : null,
      toolCount: this.toolsets.of(node).offered.length,
      servicesDown: this.registry
        .activeServices(node)
        .filter((service) => this.registry.causeFor(node, service))
        .map((service) => service.name),
    };
  }
}
