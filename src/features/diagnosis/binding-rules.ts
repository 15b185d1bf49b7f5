import { groupBy } from 'es-toolkit/array';
import type { Translate } from '../../contracts/language.js';
import { ALL_TOOLS } from '../../contracts/rules.js';
import { explainFixedArgument } from '../../engine/toolset/fixed-arguments.js';
import { explainConflict } from '../../engine/toolset/tool-rules.js';
import type { Evidence } from './evidence.js';
import { type Finding, finding, shortList } from './findings.js';

/** Where a binding's choices and its service's tools have drifted apart. */
export function* ofBindings({ bound, toolset }: Evidence, t: Translate): Iterable<Finding> {
  for (const served of bound) {
    const entries = toolset.entries.filter(({ serviceId }) => serviceId === served.service.id);
    for (const found of [ofWithheldTools, ofFixedArguments].flatMap((rules) => [
      ...rules(served, entries, t),
    ]))
      yield { ...found, evidence: `${served.service.name}: ${found.evidence}`, bindingId: served.binding.id };
  }
}

type Served = Evidence['bound'][number];
type Entries = Evidence['toolset']['entries'];

function* ofWithheldTools({ binding }: Served, entries: Entries, t: Translate): Iterable<Finding> {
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

  const known = new Set([ALL_TOOLS, ...entries.map(({ original }) => original.name)]);
  const gone = Object.keys(binding.rules).filter((name) => !known.has(name));
  if (entries.length && gone.length)
    yield finding(
      'rule_without_tool',
      'warning',
      t('It no longer has these tools, which have rules: {names}', { names: shortList(gone) }),
      t('If a tool was renamed, move its rule to the new name.'),
    );
}

function* ofFixedArguments({ binding, service }: Served, entries: Entries, t: Translate): Iterable<Finding> {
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
