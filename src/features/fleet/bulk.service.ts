import { Injectable } from '@nestjs/common';
import { Problem } from '../../platform/errors/problem.js';
import type { Principal } from '../../platform/http/principal.js';
import { BindingsRepository } from '../bindings/bindings.repository.js';
import { type NodeIdentity, NodesRepository } from '../nodes/nodes.repository.js';
import { ServicesRepository } from '../services/services.repository.js';
import type { BulkDto, BulkResultDto } from './bulk.dto.js';

@Injectable()
export class BulkService {
  constructor(
    private readonly nodes: NodesRepository,
    private readonly services: ServicesRepository,
    private readonly bindings: BindingsRepository,
  ) {}

  /** A node that cannot take the action is reported, and holds up no other. */
  async apply(principal: Principal, body: BulkDto): Promise<BulkResultDto> {
    const found = await this.nodes.identities(principal, body.filter ?? body.ids ?? []);
    const byId = new Map(found.map((node) => [node.id, node]));
    const items = [...new Set(body.ids ?? byId.keys())].map((id) => {
      const error = whyNot(byId.get(id), body)?.toFault();
      return { id, ok: !error, error };
    });
    const ids = items.filter((item) => item.ok).map((item) => item.id);
    await this.act(principal, ids, body);
    return { items, total: items.length };
  }

  private async act(principal: Principal, ids: string[], body: BulkDto): Promise<void> {
    switch (body.action) {
      case 'enable':
      case 'disable':
        return this.nodes.setEnabled(ids, body.action === 'enable');
      case 'delete':
        return this.nodes.delete(ids);
      case 'bind':
        return this.bindings.bindMany(ids, (await this.services.find(principal, body.serviceId)).id);
      case 'unbind':
        return this.bindings.unbindMany(ids, (await this.services.find(principal, body.serviceId)).id);
      case 'copy-bindings':
        return this.bindings.copy(ids, (await this.nodes.find(principal, body.fromNodeId)).id);
    }
  }
}

function whyNot(node: NodeIdentity | undefined, { action }: BulkDto): Problem | undefined {
  if (!node) return new Problem('node_not_found');
  return action === 'enable' && !node.address ? new Problem('address_required') : undefined;
}
