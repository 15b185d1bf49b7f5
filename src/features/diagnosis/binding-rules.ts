import { groupBy } from 'es-toolkit/array';
import type { Translate } from '../../contracts/language.js';
import { ALL_TOOLS } from '../../contracts/rules.js';
import { explainFixedArgument } from '../../engine/toolset/fixed-arguments.js';
import { explainMisfit } from '../../engine/toolset/tool-rules.js';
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
        'These appeared after its rules were made, or have lost a parameter that is limited or fixed, and are held back: ',
        '这些工具是在设置规则之后才出现的，或少了受限的参数，暂不提供：',
      ) + shortList(fresh),
      t(
        'Look at them, give them the rules that they need, and save.',
        '请查看它们，按需设置规则，然后保存。',
      ),
    );

  const unfit = entries.flatMap(({ leftOut, misfit, original }) =>
    leftOut === 'rule_unfit' && misfit ? { name: original.name, why: explainMisfit(misfit, t) } : [],
  );
  for (const [why, tools] of Object.entries(groupBy(unfit, (each) => each.why))) {
    const names = shortList(tools.map(({ name }) => name));
    yield finding(
      'rule_unfit',
      'warning',
      t(`A rule does not fit, and withholds ${names}. `, `有规则不适用，因此暂不提供 ${names}。`) + why,
      t('Correct the rule, or deselect the tool.', '请更正规则，或取消选择该工具。'),
    );
  }

  const known = new Set([ALL_TOOLS, ...entries.map(({ original }) => original.name)]);
  const gone = Object.keys(binding.rules).filter((name) => !known.has(name));
  if (entries.length && gone.length)
    yield finding(
      'rule_without_tool',
      'warning',
      t('It no longer has these tools, which have rules: ', '这些工具设有规则，但服务已不再提供它们：') +
        shortList(gone),
      t('If a tool was renamed, move its rule to the new name.', '如果工具改了名，请把规则移到新名称上。'),
    );
}

function* ofFixedArguments({ binding, service }: Served, entries: Entries, t: Translate): Iterable<Finding> {
  const offered = new Set(entries.flatMap(({ leftOut, original }) => (leftOut ? [] : original.name)));
  for (const fixed of Object.entries(binding.fixedArguments)) {
    const why = explainFixedArgument(fixed, service.catalog.tools, ({ name }) => offered.has(name), t);
    if (why)
      yield finding(
        'fixed_argument_unfit',
        'warning',
        why,
        t('Correct the fixed argument under "Choose the tools".', '请在“选择工具”里更正这个固定参数。'),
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
        t(
          `At the last call to ${name}, its selection was not applied, so the model got the whole result. ${cause ?? ''}`,
          `上次调用 ${name} 时，结果筛选没有生效，模型收到的是完整结果。${cause ?? ''}`,
        ),
        t(
          'Try the tool, and choose "Shorten the answer". This goes away at the next call that the selection fits.',
          '请试用该工具，再选择“精简回答”。下次筛选生效后，这条提示会消失。',
        ),
      ),
      tool: entry.tool.name,
    };
  }
}
