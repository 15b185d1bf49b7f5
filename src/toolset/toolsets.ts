import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { ChangeBus } from '../store/change-bus.js';
import { isInUse, type NodeRecord } from '../store/records.js';
import { Registry } from '../store/registry.js';
import { type BoundService, compileToolset, type Toolset } from './toolset.js';

/** Gives each node's toolset. Nodes with equal bindings share one, compiled once. */
@Injectable()
export class Toolsets {
  private readonly byContent = new LRUCache<string, Toolset>({ max: 256 });
  private byNode = new WeakMap<NodeRecord, Toolset>();

  constructor(
    private readonly registry: Registry,
    bus: ChangeBus,
  ) {
    bus.prependListener('services', () => (this.byNode = new WeakMap()));
  }

  of(node: NodeRecord): Toolset {
    let toolset = this.byNode.get(node);
    if (!toolset) this.byNode.set(node, (toolset = this.compile(node)));
    return toolset;
  }

  private compile(node: NodeRecord): Toolset {
    const bound = node.bindings.flatMap(({ id: _, ...binding }): BoundService[] => {
      const winnerId = this.registry.services.get(binding.serviceId)?.overriddenBy;
      if (node.bindings.some(({ serviceId }) => serviceId === winnerId)) return [];
      const service = this.registry.services.get(winnerId ?? binding.serviceId);
      return service ? [{ binding, service }] : [];
    });
    const content = JSON.stringify(
      bound.map(({ binding, service }) => [
        binding,
        service.id,
        service.name,
        service.catalogHash,
        isInUse(service),
        service.definition.toolsOff,
        service.definition.toolDescriptions,
      ]),
    );
    let toolset = this.byContent.get(content);
    if (!toolset) this.byContent.set(content, (toolset = compileToolset(bound)));
    return toolset;
  }
}
