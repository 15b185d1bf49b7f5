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
    const items = await this.plan(principal, body);
    await this.act(
      principal,
      items.filter((item) => item.ok).map((item) => item.id),
      body,
    );
    return { items, total: items.length };
  }

  async preview(principal: Principal, body: BulkDto): Promise<BulkResultDto> {
    const planned = await this.plan(principal, body);
    const losing = new Set(
      await this.losingChoices(
        principal,
        planned.map(({ id }) => id),
        body,
      ),
    );
    const items = planned.map((item) => ({ ...item, losesChoices: item.ok && losing.has(item.id) }));
    return { items, total: items.length };
  }

  private async plan(principal: Principal, body: BulkDto): Promise<BulkResultDto['items']> {
    const found = await this.nodes.identities(principal, body.filter ?? body.ids ?? []);
    const byId = new Map(found.map((node) => [node.id, node]));
    return [...new Set(body.ids ?? byId.keys())].map((id) => {
      const error = whyNot(byId.get(id), body)?.toFault();
      return { id, ok: !error, error };
    });
  }

  private async losingChoices(principal: Principal, ids: string[], body: BulkDto): Promise<string[]> {
    if (body.action === 'unbind') return this.bindings.withChoicesFor(ids, body.serviceId);
    if (body.action !== 'copy-bindings') return [];
    return this.bindings.withChoicesUnlike(ids, (await this.nodes.find(principal, body.fromNodeId)).id);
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
