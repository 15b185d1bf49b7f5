import { hash } from 'node:crypto';
import type { Tool } from '@modelcontextprotocol/client';
import { sumBy } from 'es-toolkit/math';
import { isBarredBy, kindsByTool } from '../../contracts/home-assistant.js';
import type { Translate } from '../../contracts/language.js';
import { nodePlaceholdersIn } from '../../contracts/placeholders.js';
import type { Step } from '../../contracts/routine.js';
import { type KeyedRule, rulesFor } from '../../contracts/rules.js';
import { limits } from '../../platform/settings/limits.js';
import { type Choices, isOffered, type ServiceRecord } from '../state/records.js';
import { appUriOf, isVisibleTo } from './apps.js';
import {
  type BuiltInEntry,
  type BuiltInTool,
  isAdapted,
  type ServiceEntry,
  type ServiceLabel,
  type Toolset,
  type View,
} from './entries.js';
import { type Budget, fold, isWithinBudget } from './fold.js';
import { isWithheld, type LeftOutReason } from './left-out.js';
import { Library } from './library.js';
import { builtInEntry, flatSchemaOf, serviceEntry } from './make-entry.js';
import { NO_HISTORY, namesOf } from './name-order.js';
import { Namer, relayNames } from './names.js';
import { parametersPast } from './repeated-rule.js';
import { reviewedToolsOf } from './review.js';
import { lackingStepOf } from './steps.js';
import { fitRules, guardOf, conflictWithAll, tooLargeIn } from './tool-rules.js';
import { hasParameter } from './values.js';

export interface BoundService extends Omit<Choices, 'fixedArguments'> {
  service: ServiceRecord;
  boundId?: ServiceLabel['boundId'];
  /** The steps of each of its routines, by name. */
  routines?: Map<string, Step[]>;
  /**
   * The names of the fixed arguments. Their values are left out, so that nodes which differ only in those share a
   * toolset.
   */
  fixedNames: string[];
  /**
   * The values that the node lacks: whether the service itself needs one, the binding's empty placeholders, and the
   * fixed arguments that hold those.
   */
  lacking?: { isForService: boolean; names: string[]; fixedNames: string[] };
}

/**
 * Works out what a node exposes. Names are given over all bindings and tools, in order, before switches and
 * selection apply, so that neither a switch nor a new binding moves a name.
 * @param budget if given, a list that would pass it is folded
 */
export function compileToolset(
  bound: BoundService[],
  view: View,
  t: Translate,
  builtIns: BuiltInTool[],
  budget?: Budget,
  history = NO_HISTORY,
  isForRelay = false,
): Toolset {
  const reserved = builtIns.flatMap(({ name, reservedIn }) => (reservedIn === view ? name : []));
  if (isForRelay)
    reserved.push(
      ...relayNames(bound.flatMap(({ overrides }) => Object.values(overrides).map(({ name }) => name))),
    );
  const namer = new Namer(
    view === 'voice' ? 'voice' : view === 'chat' ? 'model' : 'any',
    reserved,
    new Map(history.spellings),
  );
  const library = new Library(
    isAdapted(view)
      ? []
      : bound.map((binding) => ({
          service: binding.service,
          isOffered: isOffered(binding, binding.service) && !binding.lacking?.isForService,
        })),
  );
  const names = namesOf(bound, history, namer);
  const services = bound.map(({ service: { id, name, description, phrases, owner }, boundId }) => ({
    id,
    name,
    description,
    phrases,
    boundId,
    owner,
  }));
  const compile = (index: number, others: ServiceEntry[]): ServiceEntry[] =>
    entriesOf(bound[index] as BoundService, names[index] ?? [], view, namer, library, {
      entries: others,
      services,
    });
  // Routines are compiled last, since each is offered only if all its steps are.
  const plain = bound.map(({ routines }, index) => (routines?.size ? undefined : compile(index, [])));
  const others = plain.flatMap((own) => own ?? []);
  const entries = plain.flatMap((own, index) => own ?? compile(index, others));
  const offered = entries.filter((entry) => !entry.leftOut);

  const callable = builtIns.filter(
    (builtIn) => builtIn.isAlwaysCallable || builtIn.isNeeded(entries, { view, isFolded: Boolean(budget) }),
  );
  const builtInNames = Object.fromEntries(
    callable.map(({ name }) => [
      name,
      reserved.includes(name) ? name : (namer.nameAll('switchboard', [{ name }])[0] ?? name),
    ]),
  );
  const entryOf = (builtIn: BuiltInTool, directory = ''): BuiltInEntry =>
    builtInEntry(builtIn, { builtInNames, directory }, t);
  const own = callable.map((builtIn) => entryOf(builtIn));
  const needed = (isFolded: boolean): BuiltInEntry[] =>
    own.filter(({ builtIn }) => builtIn.isNeeded(offered, { view, isFolded }));

  let listed = [...offered, ...needed(false)];
  if (budget && !isWithinBudget(listed, budget)) {
    const { listed: kept, directory } = fold(needed(true), offered, services, budget);
    listed = [
      ...offered.filter((entry) => kept.has(entry)),
      ...own.filter((entry) => kept.has(entry)).map(({ builtIn }) => entryOf(builtIn, directory)),
    ];
  }
  return {
    tools: listed.map((entry) => entry.tool),
    routes: new Map(
      [...offered, ...own].flatMap((entry) =>
        [entry.tool.name, entry.alias ?? []].flat().map((name) => [name, entry]),
      ),
    ),
    builtInNames,
    entries,
    offered,
    services,
    library,
    tokens: sumBy(listed, (entry) => entry.tokens),
    fingerprint: hash(
      'sha256',
      JSON.stringify([
        listed.map((entry) => entry.digest),
        library.prompts,
        library.resources,
        library.resourceTemplates,
      ]),
    ),
  };
}

function entriesOf(
  binding: BoundService,
  names: string[],
  view: View,
  namer: Namer,
  library: Library,
  others: Pick<Toolset, 'entries' | 'services'>,
): ServiceEntry[] {
  const { catalog, definition, id: serviceId } = binding.service;
  const overrides = new Map(Object.entries(binding.overrides));
  const descriptions = new Map(Object.entries(definition.toolDescriptions ?? {}));
  // An App calls tools by their original names. If one was renamed, the App would break or reach another service.
  const showsApps = view === 'apps' && catalog.tools.every(({ name }, index) => name === names[index]);
  const whyLeftOut = reasonsIn(binding);
  const homeTools = kindsByTool(catalog);
  const schemas = catalog.tools.map(flatSchemaOf);
  const commonConflict = conflictWithAll(binding.rules, schemas);
  // A rule that is too large withholds every tool, and so need not be fitted to any.
  const applied = tooLargeIn(binding.rules, schemas) ? {} : binding.rules;
  const unlistedNames = parametersPast(limits.repeatedRuleBytes.listed, binding.rules, schemas);

  return catalog.tools.map((original, index) => {
    const appUri = showsApps ? appUriOf(original) : undefined;
    const own = fitRules(rulesFor(applied, original.name), flatSchemaOf(original), binding.fixedNames);
    const kinds = homeTools.get(original.name);
    const rules = [...own.rules, ...guardOf(binding.devices, kinds)];
    const conflict = own.conflict ?? commonConflict;
    const steps = binding.routines?.get(original.name);
    const chosen =
      whyLeftOut(original, kinds) ??
      (steps && lackingStepOf(steps, binding.service.owner, others) && 'lacks_step') ??
      (lacksValue(binding, original, own.rules, kinds) ? 'lacks_value' : undefined);
    const reason = conflict && (!chosen || chosen === 'not_reviewed') ? 'rule_unfit' : chosen;
    const isHidden = !isVisibleTo('model', original) && (reason || !showsApps);
    const given = names[index] ?? original.name;
    const name = view === 'chat' ? namer.withLetterFirst(given) : given;
    return serviceEntry(original, {
      serviceId,
      name,
      alias: name === given ? undefined : given,
      description: overrides.get(original.name)?.description ?? descriptions.get(original.name),
      fixedNames: binding.fixedNames,
      unlistedNames,
      rules,
      conflict,
      kinds,
      isRoutine: steps && true,
      isAdapted: isAdapted(view),
      showsApps,
      appUri: appUri && library.publicUri(serviceId, appUri),
      isPinned: overrides.get(original.name)?.isPinned ?? false,
      isOpenToApps: !reason && isVisibleTo('app', original),
      leftOut: isHidden && !isWithheld(reason) ? 'app_only' : reason,
    });
  });
}

function lacksValue(
  { lacking, devices }: BoundService,
  tool: Tool,
  rules: KeyedRule[],
  kinds: ServiceEntry['kinds'],
): boolean {
  if (!lacking) return false;
  const takes = (name: string): boolean => hasParameter(flatSchemaOf(tool), name);
  const room = kinds?.length && takes('area') && devices?.room;
  return (
    lacking.isForService ||
    lacking.fixedNames.some(takes) ||
    nodePlaceholdersIn([rules, room]).some((name) => lacking.names.includes(name))
  );
}

function reasonsIn(
  binding: BoundService,
): (tool: Tool, kinds: ServiceEntry['kinds']) => LeftOutReason | undefined {
  const { service, tools } = binding;
  const reviewedTools = reviewedToolsOf(binding, service.catalog.tools);
  const reviewed = reviewedTools && new Set(reviewedTools);
  const off = new Set(service.definition.toolsOff);
  const only = service.definition.toolsOnly && new Set(service.definition.toolsOnly);
  const selected = new Set(tools);
  const hasSelectedApp = service.catalog.tools.some((tool) => selected.has(tool.name) && appUriOf(tool));
  return (tool, kinds) => {
    // A tool that is only for Apps is offered whenever a selected tool has an App.
    const isSelected = isVisibleTo('model', tool) ? selected.has(tool.name) : hasSelectedApp;
    if (off.has(tool.name) || (only && !only.has(tool.name))) return 'off_in_config';
    if ((tools && !isSelected) || binding.toolsOff.includes(tool.name)) return 'not_selected';
    if (!isOffered(binding, service)) return 'switched_off';
    if (binding.awaited.length) return 'awaits_defaults';
    if (isBarredBy(binding.devices, kinds)) return 'other_devices';
    return reviewed && !reviewed.has(tool.name) ? 'not_reviewed' : undefined;
  };
}
