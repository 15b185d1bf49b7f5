import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { EventBus } from '../state/event-bus.js';
import { PreferenceStore } from '../state/preference-store.js';
import { dialectOf, isInUse, type NodeRecord } from '../state/records.js';
import { Registry } from '../state/registry.js';
import type { BuiltInTool, Toolset, View } from './entries.js';
import { type BoundService, compileToolset } from './toolset.js';

export const endpointViewOf = (node: NodeRecord): View =>
  dialectOf(node) === 'standard' ? 'plain' : 'voice';

/** The token under which the built-in tools are given, since they are defined above this folder. */
export const BUILT_IN_TOOLS = Symbol('built-in tools');

/** Gives each node's toolset. Nodes with equal bindings share one, compiled once. */
@Injectable()
export class Toolsets {
  private readonly byContent = new LRUCache<string, Toolset>({ max: 256 });
  private byNode = new WeakMap<NodeRecord, Partial<Record<View, Toolset>>>();

  constructor(
    private readonly registry: Registry,
    private readonly preferences: PreferenceStore,
    bus: EventBus,
    @Inject(BUILT_IN_TOOLS) private readonly builtIns: BuiltInTool[],
  ) {
    const forget = (): unknown => (this.byNode = new WeakMap());
    bus.onFirst('services', forget).onFirst('preferences', forget);
  }

  /** By default, as its endpoint sees it. */
  of(node: NodeRecord, view = endpointViewOf(node)): Toolset {
    const views = this.byNode.get(node) ?? {};
    if (!views[view]) this.byNode.set(node, views);
    return (views[view] ??= this.compile(node, view));
  }

  private compile(node: NodeRecord, view: View): Toolset {
    const bound = this.registry
      .servedBindings(node)
      .map(({ binding: { isActive, tools, overrides, fixedArguments }, service }): BoundService => ({
        service,
        isActive,
        tools,
        overrides,
        fixedNames: Object.keys(fixedArguments),
      }));
    const content = JSON.stringify([
      view,
      this.preferences.current.language,
      bound.map(({ service, ...choices }) => [
        choices,
        service.id,
        service.name,
        service.catalogHash,
        isInUse(service),
        service.definition.toolsOff,
        service.definition.toolDescriptions,
      ]),
    ]);
    let toolset = this.byContent.get(content);
    if (!toolset)
      this.byContent.set(content, (toolset = compileToolset(bound, view, this.preferences.t, this.builtIns)));
    return toolset;
  }
}
