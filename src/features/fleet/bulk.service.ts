import { Injectable } from '@nestjs/common';
import { Registry } from '../../engine/state/registry.js';
import { Problem } from '../../platform/errors/problem.js';
import { BindingsRepository } from '../bindings/bindings.repository.js';
import { NodesRepository } from '../nodes/nodes.repository.js';
import { NodesService } from '../nodes/nodes.service.js';
import type { BulkDto, BulkResultDto } from './bulk.dto.js';

@Injectable()
export class BulkService {
  constructor(
    private readonly registry: Registry,
    private readonly nodes: NodesService,
    private readonly nodeStore: NodesRepository,
    private readonly bindingStore: BindingsRepository,
  ) {}

  /** A node that cannot take the action is reported, and holds up no other. */
  async apply(body: BulkDto): Promise<BulkResultDto> {
    const ids = body.filter
      ? this.nodes.matching(body.filter).map((node) => node.id)
      : [...new Set(body.ids)];
    const items = ids.map((id) => {
      const error = this.obstacle(id, body)?.toFault();
      return { id, ok: !error, error };
    });
    await this.act(
      items.filter((item) => item.ok).map((item) => item.id),
      body,
    );
    return { items, total: items.length };
  }

  private obstacle(id: string, { action }: BulkDto): Problem | undefined {
    const node = this.registry.nodes.get(id);
    if (!node) return new Problem('node_not_found');
    return action === 'enable' && !node.address ? new Problem('address_required') : undefined;
  }

  private act(ids: string[], body: BulkDto): Promise<void> {
    switch (body.action) {
      case 'enable':
      case 'disable':
        return this.nodeStore.setEnabled(ids, body.action === 'enable');
      case 'delete':
        return this.nodeStore.delete(ids);
      case 'bind':
        return this.bindingStore.bindMany(ids, body.serviceId);
      case 'unbind':
        return this.bindingStore.unbindMany(ids, body.serviceId);
      case 'copy-bindings':
        return this.bindingStore.copy(ids, body.fromNodeId);
    }
  }
}
