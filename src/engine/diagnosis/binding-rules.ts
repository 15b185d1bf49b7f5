import { difference, groupBy } from 'es-toolkit/array';
import type { Translate } from '../../contracts/language.js';
import { ALL_TOOLS } from '../../contracts/rules.js';
import { areTrusted } from '../../contracts/sharing.js';
import { isInUse } from '../state/records.js';
import { kindOf, routinesOf } from '../state/service-kind.js';
import type { ServiceEntry } from '../toolset/entries.js';
import { explainFixedArgument } from '../toolset/fixed-arguments.js';
import { explainLeftOut } from '../toolset/left-out.js';
import { entryOfStep, lackingStepOf } from '../toolset/steps.js';
import { explainConflict } from '../toolset/tool-rules.js';
import type { BoundService, Evidence, Setup } from './evidence.js';
import { type Finding, finding, shortList, type TroubleFinding } from './findings.js';

/** Where a binding's choices and its service's tools have drifted apart. */
export function* ofBinding(bound: BoundService, setup: Setup, t: Translate): Iterable<TroubleFinding> {
  const { binding, service } = bound;
  const lost = whyLost(bound, setup, t);
  if (lost) return yield lost;
  const entries = setup.toolset.entries.filter(({ serviceId }) => serviceId === service.id);
  for (const rules of [ofGoneTools, ofWithheldTools, ofFixedArguments, ofRoutines])
    for (const found of rules(bound, entries, t, setup))
      yield { ...found, evidence: `${service.name}: ${found.evidence}`, bindingId: binding.id };
}

/** Finds that all of a service's tools have gone, unless the node's owner has switched it off. */
function whyLost({ service }: BoundService, { node }: Setup, t: Translate): TroubleFinding | undefined {
  const { name, catalog, missingSince, syncedAt, owner } = service;
  const lost = (evidence: string, remedy: string): TroubleFinding =>
    finding('tools_gone', 'warning', evidence, remedy);
  if (missingSince)
    return lost(
      t('{name} is no longer in its config file, so its tools have gone.', { name }),
      t('Put it back into the file, or remove it from the node.'),
    );
  if (!isInUse(service) && !areTrusted(node.owner, owner))
    return lost(
      t('An admin has switched {name} off, so its tools have gone.', { name }),
      t('Ask an admin to switch it on, or switch it off on the node.'),
    );
  // A service of routines is empty on purpose, once its last routine is deleted.
  if (kindOf(service.definition).routinesIn) return undefined;
  const isEmpty = !catalog.tools.length && !catalog.prompts.length && !catalog.hasResources;
  return isEmpty && syncedAt && isInUse(service)
    ? lost(t('{name} offers no tools.', { name }), t('Check its settings, or remove it from the node.'))
    : undefined;
}

function* ofGoneTools(
  { binding }: BoundService,
  entries: ServiceEntry[],
  t: Translate,
): Iterable<TroubleFinding> {
  if (!entries.length) return;
  const known = new Set([ALL_TOOLS, ...entries.map(({ original }) => original.name)]);
  const ruled = Object.keys(binding.rules).filter((name) => !known.has(name));
  if (ruled.length)
    yield finding(
      'rule_without_tool',
      'warning',
      t('It no longer has these tools, which have rules: {names}', { names: shortList(ruled) }),
      t('If a tool was renamed, move its rule to the new name.'),
    );
  const ticked = difference(binding.tools ?? [], [...known, ...ruled, ...binding.toolsOff]);
  if (ticked.length)
    yield finding(
      'tools_gone',
      'warning',
      t('It no longer has these tools, which are ticked: {names}', { names: shortList(ticked) }),
      t('If they were renamed, tick their new names.'),
    );
}

function* ofWithheldTools(_: BoundService, entries: ServiceEntry[], t: Translate): Iterable<TroubleFinding> {
  const fresh = entries.flatMap(({ leftOut, original }) => (leftOut === 'not_reviewed' ? original.name : []));
  if (fresh.length)
    yield finding(
      'tools_held_back',
      'warning',
      t(
        'These appeared after its rules were made, or have lost a parameter that is limited or fixed, and are held back: {names}',
        { names: shortList(fresh) },
      ),
      t('Look at them, give them the rules that they need, and save.'),
    );

  const unfit = entries.flatMap(({ leftOut, conflict, original }) =>
    leftOut === 'rule_unfit' && conflict
      ? { name: original.name, why: t.say(explainConflict(conflict)) }
      : [],
  );
  for (const [why, tools] of Object.entries(groupBy(unfit, (each) => each.why))) {
    const names = shortList(tools.map(({ name }) => name));
    yield finding(
      'rule_unfit',
      'warning',
      t.sentences(t('A rule does not fit, and withholds {names}.', { names }), why),
      t('Correct the rule, or deselect the tool.'),
    );
  }
}

function* ofFixedArguments(
  { binding, service }: BoundService,
  entries: ServiceEntry[],
  t: Translate,
): Iterable<TroubleFinding> {
  const offered = new Set(entries.flatMap(({ leftOut, original }) => (leftOut ? [] : original.name)));
  for (const fixed of Object.entries(binding.fixedArguments)) {
    const why = explainFixedArgument(fixed, service.catalog.tools, ({ name }) => offered.has(name));
    if (why)
      yield finding(
        'fixed_argument_unfit',
        'warning',
        t.say(why),
        t('Correct the fixed argument under "Choose the tools".'),
      );
  }
}

function* ofRoutines(
  { service }: BoundService,
  entries: ServiceEntry[],
  t: Translate,
  { toolset, bound }: Setup,
): Iterable<TroubleFinding> {
  for (const { leftOut, original } of entries) {
    const steps = routinesOf(service.definition).get(original.name) ?? [];
    const step = leftOut === 'lacks_step' && lackingStepOf(steps, service.owner, toolset);
    if (!step) continue;
    const entry = entryOfStep(step, service.owner, toolset);
    const binding = bound.find((each) => each.service.id === entry?.serviceId)?.binding;
    const why = entry?.isRoutine
      ? t('A step cannot be a routine. Copy its steps in its place.')
      : entry?.leftOut && binding
        ? explainLeftOut(entry.leftOut, binding, t)
        : t('Add the service that has this tool to the node, or edit the routine.');
    const evidence = t('{name} is withheld, because this node cannot call {tool}, its step {number}.', {
      name: original.name,
      number: steps.indexOf(step) + 1,
      tool: step.tool,
    });
    yield finding('routine_withheld', 'warning', evidence, why);
  }
}

export function* ofSelects({ bound, toolset, failedSelects }: Evidence, t: Translate): Iterable<Finding> {
  for (const { serviceId, tool: name, cause } of failedSelects) {
    const binding = bound.find(({ service }) => service.id === serviceId)?.binding;
    // Chat knows a tool by its service's name where voice has had to change that.
    const entry = toolset.offered.find(
      (each) => each.serviceId === serviceId && [each.tool.name, each.original.name].includes(name),
    );
    if (!entry || !binding?.overrides[entry.original.name]?.select) continue;
    yield {
      ...finding(
        'select_failed',
        'warning',
        t.sentences(
          t('At the last call to {name}, its selection was not applied, so the model got the whole result.', {
            name,
          }),
          cause,
        ),
        t(
          'Try the tool, and choose "Shorten the answer". This goes away at the next call that the selection fits.',
        ),
      ),
      tool: entry.tool.name,
    };
  }
}
