import { hash } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { limits } from '../../platform/settings/limits.js';
import { EventBus } from '../state/event-bus.js';
import { PreferenceStore } from '../state/preference-store.js';
import {
  type BindingRecord,
  dialectOf,
  isInUse,
  type NodeRecord,
  type ServiceRecord,
} from '../state/records.js';
import { Registry } from '../state/registry.js';
import { type BuiltInTool, isAdapted, type Toolset, type View } from './entries.js';
import { type BoundService, compileToolset } from './toolset.js';

export const endpointViewOf = (node: NodeRecord): View =>
  dialectOf(node) === 'standard' ? 'plain' : 'voice';

/** The token under which the built-in tools are given, since they are defined above this folder. */
export const BUILT_IN_TOOLS = Symbol('built-in tools');

/** Gives each node's toolset. Nodes with equal bindings share one, which is compiled again only when it would differ. */
@Injectable()
export class Toolsets {
  /** Each lives for as long as a node has it. */
  private readonly byContent = new Map<string, WeakRef<Toolset>>();
  private readonly cleanUp = new FinalizationRegistry<string>((key) => {
    if (!this.byContent.get(key)?.deref()) this.byContent.delete(key);
  });
  private readonly byNode = new WeakMap<
    NodeRecord,
    Partial<Record<View, { toolset: Toolset; changes: number }>>
  >();
  /** How often a service or a setting may have changed. */
  private changes = 0;

  constructor(
    private readonly registry: Registry,
    private readonly preferences: PreferenceStore,
    bus: EventBus,
    @Inject(BUILT_IN_TOOLS) private readonly builtIns: BuiltInTool[],
  ) {
    for (const event of ['services', 'preferences'] as const)
      bus.prependListener(event, () => this.changes++);
  }

  /** By default, as its endpoint sees it. */
  of(node: NodeRecord, view = endpointViewOf(node)): Toolset {
    const views = this.byNode.get(node);
    const known = views?.[view];
    if (known?.changes === this.changes) return known.toolset;
    const toolset = this.within(node, view, view === 'chat' ? limits.chatTools : Infinity);
    this.byNode.set(node, { ...views, [view]: { toolset, changes: this.changes } });
    return toolset;
  }

  /** As `of`, and a node that fits its list also keeps it to this many tools. */
  within(node: NodeRecord, view: View, maxTools: number): Toolset {
    const { language, tokenBudget } = this.preferences.current;
    const budget =
      node.listing === 'fit' && isAdapted(view) ? { tokens: tokenBudget, tools: maxTools } : undefined;
    const served = this.registry.servedBindings(node);
    const content = served.map(
      ({ binding, service }) => JSON.stringify(choicesOf(binding)) + offerKeyOf(service),
    );
    const key = hash('sha256', [view, language, budget?.tokens, budget?.tools, ...content].join());
    const shared = this.byContent.get(key)?.deref();
    if (shared) return shared;

    const bound = served.map(({ binding, service }) => ({ service, ...choicesOf(binding) }));
    const toolset = compileToolset(bound, view, this.preferences.t, this.builtIns, budget);
    this.byContent.set(key, new WeakRef(toolset));
    this.cleanUp.register(toolset, key);
    return toolset;
  }
}

const choicesOf = ({
  isActive,
  tools,
  overrides,
  fixedArguments,
  rules,
  reviews,
}: BindingRecord): Omit<BoundService, 'service'> => ({
  isActive,
  tools,
  overrides,
  rules,
  reviews,
  fixedNames: Object.keys(fixedArguments),
});

const offerKeys = new WeakMap<ServiceRecord, string>();

/** Equal for services that give the same toolset, whatever their health. */
function offerKeyOf(service: ServiceRecord): string {
  const { id, name, description, catalogHash, definition } = service;
  const key =
    offerKeys.get(service) ??
    hash(
      'sha256',
      JSON.stringify([
        id,
        name,
        description,
        catalogHash,
        isInUse(service),
        definition.toolsOff,
        definition.toolsOnly,
        definition.toolDescriptions,
      ]),
    );
  offerKeys.set(service, key);
  return key;
}
