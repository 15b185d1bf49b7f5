import { Injectable } from '@nestjs/common';
import { dialectOf, type NodeRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { type Status, StatusStore } from '../../engine/state/status-store.js';
import { Toolsets } from '../../engine/toolset/toolsets.js';
import { Problem } from '../../platform/errors/problem.js';
import { isoOrNull, mentions, pageOf } from '../../platform/http/conventions.js';
import { maskUrl } from '../../platform/secrets/masking.js';
import { Settings } from '../../platform/settings/settings.js';
import type { NewNodeDto, NodeDto, NodeEditDto, NodeListDto, NodeQuery } from './nodes.dto.js';
import { NodesRepository } from './nodes.repository.js';

@Injectable()
export class NodesService {
  constructor(
    private readonly registry: Registry,
    private readonly store: NodesRepository,
    private readonly statuses: StatusStore,
    private readonly toolsets: Toolsets,
    private readonly settings: Settings,
  ) {}

  list(query: NodeQuery): NodeListDto {
    const counts = this.statuses.count(this.matching({ q: query.q }));
    return { ...pageOf(this.matching(query), query, (node) => this.present(node)), counts };
  }

  matching({ q, status }: { q: string; status?: Status }): NodeRecord[] {
    return [...this.registry.nodes.values()].filter(
      (node) => mentions(node, q) && (!status || this.statuses.statusOf(node) === status),
    );
  }

  get(id: string): NodeDto {
    return this.present(this.registry.node(id));
  }

  async create(body: NewNodeDto): Promise<NodeDto> {
    return this.present(await this.store.create(body));
  }

  async update(id: string, body: NodeEditDto): Promise<NodeDto> {
    return this.present(await this.store.update(id, body));
  }

  delete(id: string): Promise<void> {
    return this.store.delete([this.registry.node(id).id]);
  }

  async setEnabled(id: string, isEnabled: boolean): Promise<NodeDto> {
    if (!this.registry.node(id).address && isEnabled) throw new Problem('address_required', {}, 'address');
    await this.store.setEnabled([id], isEnabled);
    return this.get(id);
  }

  async restart(id: string): Promise<NodeDto> {
    await this.store.restart([this.registry.node(id).id]);
    return this.get(id);
  }

  present(node: NodeRecord): NodeDto {
    const { id, name, description, address, maxReplyBytes, deadlineMs, isEnabled } = node;
    const seen = this.statuses.of(id);
    const status = this.statuses.statusOf(node);
    return {
      id,
      name,
      description,
      address: address && maskUrl(address),
      dialect: dialectOf(node),
      isDialectDetected: node.dialect === null,
      maxReplyBytes,
      deadlineMs,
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
      toolCount: this.toolsets.of(node).routes.size,
      servicesDown: this.registry
        .activeServices(node)
        .filter((service) => service.health.state === 'down')
        .map((service) => service.name),
    };
  }
}
