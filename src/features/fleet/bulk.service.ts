import { Injectable } from '@nestjs/common';
import { Registry } from '../../engine/state/registry.js';
import { type Shareable, whyNotUsable } from '../../engine/state/sharing.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Principal } from '../../platform/http/principal.js';
import { BindingsRepository } from '../bindings/bindings.repository.js';
import { type NodeIdentity, NodesRepository } from '../nodes/nodes.repository.js';
import { ServicesRepository } from '../services/services.repository.js';
import type { BulkDto, BulkResultDto } from './bulk.dto.js';

interface Action {
  run: (nodeIds: string[]) => Promise<void>;
  /** The services whose bindings it changes. A node that has one from its profile is skipped, or its rules would be lifted. */
  serviceIds?: string[];
  /** The services or the profile that it gives to each node, whose owner must be able to use them. */
  gives?: Shareable[];
  losingChoices?: (nodeIds: string[]) => Promise<string[]>;
}

@Injectable()
export class BulkService {
  constructor(
    private readonly nodes: NodesRepository,
    private readonly services: ServicesRepository,
    private readonly bindings: BindingsRepository,
    private readonly registry: Registry,
  ) {}

  /** A node that cannot take the action is reported, and holds up no other. */
  async apply(principal: Principal, body: BulkDto): Promise<BulkResultDto> {
    const { items, action } = await this.plan(principal, body);
    await action.run(items.filter((item) => item.ok).map((item) => item.id));
    return { items, total: items.length };
  }

  async preview(principal: Principal, body: BulkDto): Promise<BulkResultDto> {
    const { items: planned, action } = await this.plan(principal, body);
    const losing = new Set(await action.losingChoices?.(planned.map(({ id }) => id)));
    const items = planned.map((item) => ({ ...item, losesChoices: item.ok && losing.has(item.id) }));
    return { items, total: items.length };
  }

  private async plan(
    principal: Principal,
    body: BulkDto,
  ): Promise<{ items: BulkResultDto['items']; action: Action }> {
    const action = await this.actionOf(principal, body);
    const found = await this.nodes.identities(principal, body.filter ?? body.ids ?? []);
    const byId = new Map(found.map((node) => [node.id, node]));
    const items = [...new Set(body.ids ?? byId.keys())].map((id) => {
      const node = byId.get(id);
      const error = (node ? this.whyNot(node, body, action) : new Problem('node_not_found'))?.toFault();
      return { id, ok: !error, error };
    });
    return { items, action };
  }

  private whyNot(
    node: NodeIdentity,
    body: BulkDto,
    { serviceIds = [], gives = [] }: Action,
  ): Problem | undefined {
    if (body.action === 'enable' && !node.address) return new Problem('address_required');
    const [unusable] = gives.flatMap((thing) => whyNotUsable(node.owner, thing) ?? []);
    if (unusable) return unusable;
    const followed = serviceIds.find((id) => this.registry.isBoundByProfile(node, id));
    return followed
      ? new Problem('bound_by_profile', { name: this.registry.service(followed).name })
      : undefined;
  }

  private async actionOf(principal: Principal, body: BulkDto): Promise<Action> {
    const { nodes, bindings } = this;
    switch (body.action) {
      case 'enable':
      case 'disable':
        return { run: (ids) => nodes.setEnabled(ids, body.action === 'enable') };
      case 'delete':
        return { run: (ids) => nodes.delete(ids) };
      case 'set-profile': {
        const { profileId } = body;
        return {
          gives: profileId === null ? [] : [await nodes.findProfile(principal, profileId)],
          run: (ids) => nodes.setProfile(ids, profileId),
        };
      }
      case 'bind':
      case 'unbind': {
        const service = await this.services.find(principal, body.serviceId);
        const { id } = service;
        return body.action === 'bind'
          ? { serviceIds: [id], gives: [service], run: (ids) => bindings.bindMany(ids, id) }
          : {
              serviceIds: [id],
              run: (ids) => bindings.unbindMany(ids, id),
              losingChoices: (ids) => bindings.withChoicesFor(ids, id),
            };
      }
      case 'copy-bindings': {
        const sources = this.registry.bindingsOf(await nodes.find(principal, body.fromNodeId));
        const serviceIds = sources.map(({ serviceId }) => serviceId);
        return {
          serviceIds,
          gives: this.registry.services.pick(serviceIds),
          run: (ids) => bindings.copy(ids, sources),
          losingChoices: (ids) => bindings.withChoicesUnlike(ids, sources),
        };
      }
    }
  }
}
