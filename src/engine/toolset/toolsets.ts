import { hash } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { pick } from 'es-toolkit/object';
import type { Translate } from '../../contracts/language.js';
import { nodePlaceholdersIn } from '../../contracts/placeholders.js';
import { cached } from '../../platform/cached.js';
import { limits } from '../../platform/settings/limits.js';
import { EventBus } from '../state/event-bus.js';
import { lackingAmong, lackingFor, placeholdersOfBinding } from '../state/node-values.js';
import { PreferenceStore } from '../state/preference-store.js';
import {
  type BindingRecord,
  CHOICE_FIELDS,
  dialectOf,
  isInUse,
  type NodeRecord,
  type ServiceRecord,
} from '../state/records.js';
import { Registry } from '../state/registry.js';
import { kindOf, routinesOf } from '../state/service-kind.js';
import { type BuiltInTool, isAdapted, type Toolset, type View } from './entries.js';
import { nameHistoryOf } from './name-order.js';
import { type BoundService, compileToolset } from './toolset.js';

export const endpointViewOf = (node: NodeRecord): View =>
  dialectOf(node) === 'standard' ? 'plain' : 'voice';

/** The token under which the built-in tools are given, since they are defined above this folder. */
export const BUILT_IN_TOOLS = Symbol('built-in tools');

/** Gives each node's toolset. Nodes with equal bindings share one, which is compiled again only when it would differ. */
@Injectable()
export class Toolsets {
  /** A toolset stays in this cache for as long as a node has it. */
  private readonly byContent = new Map<string, WeakRef<Toolset>>();
  private readonly cleanUp = new FinalizationRegistry<string>((key) => {
    if (!this.byContent.get(key)?.deref()) this.byContent.delete(key);
  });
  private readonly byNode = new WeakMap<
    NodeRecord,
    Partial<Record<View, { toolset: Toolset; changes: number }>>
  >();
  /** Counts the changes of services, profiles and settings. A cached toolset is checked again after each. */
  private changes = 0;

  constructor(
    private readonly registry: Registry,
    private readonly preferences: PreferenceStore,
    bus: EventBus,
    @Inject(BUILT_IN_TOOLS) private readonly builtIns: BuiltInTool[],
  ) {
    for (const event of ['services', 'profiles', 'preferences'] as const)
      bus.prependListener(event, () => this.changes++);
  }

  /** A node's toolset, by default in the view of its endpoint. */
  of(node: NodeRecord, view = endpointViewOf(node)): Toolset {
    const views = this.byNode.get(node);
    const known = views?.[view];
    if (known?.changes === this.changes) return known.toolset;
    const toolset = this.within(node, view, view === 'chat' ? limits.chatTools : Infinity);
    this.byNode.set(node, { ...views, [view]: { toolset, changes: this.changes } });
    return toolset;
  }

  /** Like `of`, but a node that fits its list also lists at most `maxTools`. */
  within(node: NodeRecord, view: View, maxTools: number): Toolset {
    const { tokenBudget } = this.preferences.current;
    const { language, t } = this.preferences.ofNode(node);
    const budget =
      node.listing === 'fit' && isAdapted(view) ? { tokens: tokenBudget, tools: maxTools } : undefined;
    const all = this.registry.servedBindings(node);
    const history = nameHistoryOf(node, all);
    const served = all.map((each) => ({ ...each, lacking: lackingOf(node, each.binding, each.service) }));
    const content = served.map(
      ({ binding, service, lacking }) =>
        binding.serviceId + choicesKeyOf(binding) + offerKeyOf(service) + JSON.stringify(lacking),
    );
    const isForRelay = view === 'voice' && dialectOf(node) === 'relay';
    const key = hash(
      'sha256',
      [view, isForRelay, language, budget?.tokens, budget?.tools, JSON.stringify(history), ...content].join(),
    );
    const shared = this.byContent.get(key)?.deref();
    if (shared) return shared;

    const bound = served.map(({ binding, service, lacking }) => ({
      service: inLanguage(service)(t),
      boundId: binding.serviceId,
      routines: routinesOf(service.definition),
      lacking,
      ...choicesOf(binding),
    }));
    const toolset = compileToolset(bound, view, t, this.builtIns, budget, history, isForRelay);
    this.byContent.set(key, new WeakRef(toolset));
    this.cleanUp.register(toolset, key);
    return toolset;
  }
}

/** A service's stored catalog is in its owner's language, and a node that binds it may have another. */
const inLanguage = cached((service: ServiceRecord) =>
  cached((t: Translate): ServiceRecord => {
    const { definition, catalog } = service;
    const tools = catalog.tools.length > 0 && kindOf(definition).toolsIn?.(definition, t);
    return tools ? { ...service, catalog: { ...catalog, tools } } : service;
  }),
);

function choicesOf(binding: BindingRecord): Omit<BoundService, 'service' | 'lacking'> {
  const { fixedArguments, ...choices } = pick(binding, CHOICE_FIELDS);
  return { ...choices, fixedNames: Object.keys(fixedArguments) };
}

const choicesKeyOf = cached((binding: BindingRecord): string =>
  hash('sha256', JSON.stringify(choicesOf(binding))),
);

/**
 * Says which values a node lacks, and nothing of those that it has, so that nodes with other values share a toolset.
 */
function lackingOf(
  node: NodeRecord,
  binding: BindingRecord,
  service: ServiceRecord,
): BoundService['lacking'] {
  const names = lackingAmong(placeholdersOfBinding(binding), node);
  const isForService = lackingFor(node, service).length > 0;
  if (names.length === 0 && !isForService) return undefined;
  const fixed = Object.entries(binding.fixedArguments).filter(([, value]) =>
    nodePlaceholdersIn(value).some((name) => names.includes(name)),
  );
  return { isForService, names, fixedNames: fixed.map(([name]) => name) };
}

/** Two services have the same key if they give the same toolset, whatever their health. */
const offerKeyOf = cached((service: ServiceRecord): string => {
  const { id, name, description, catalogHash, phrases = [], definition, owner } = service;
  const { toolsOff, toolsOnly, toolDescriptions } = definition;
  return hash(
    'sha256',
    JSON.stringify([
      id,
      name,
      description,
      catalogHash,
      [...phrases],
      owner.id,
      owner.role,
      isInUse(service),
      toolsOff,
      toolsOnly,
      toolDescriptions,
      kindOf(definition).routinesIn?.(definition),
    ]),
  );
});
