// What an edit of a binding means for the tools that its service has now.
import { isDeepStrictEqual } from 'node:util';
import type { Tool } from '@modelcontextprotocol/client';
import { difference } from 'es-toolkit/array';
import { nearestNames } from '../../contracts/nearest.js';
import { placeholdersIn } from '../../contracts/placeholders.js';
import { ALL_TOOLS, ruleAt } from '../../contracts/rules.js';
import { faultInExpression } from '../../engine/json/jmespath.js';
import type { BindingRecord } from '../../engine/state/records.js';
import { explainFixedArgument } from '../../engine/toolset/fixed-arguments.js';
import { flatSchemaOf } from '../../engine/toolset/make-entry.js';
import { boundedByAll, reviewedToolsOf } from '../../engine/toolset/review.js';
import { explainMisfit, type Misfit, misfitOfAll, rulesForTool } from '../../engine/toolset/tool-rules.js';
import { Problem, reasonParams } from '../../platform/errors/problem.js';
import type { BindingChoices } from './bindings.repository.js';
import { contradictionIn } from './contradictions.js';

type Choices = Pick<BindingRecord, 'tools' | 'fixedArguments' | 'rules'>;
type Reviews = Pick<BindingRecord, 'reviews'>;

export const NO_CHOICES: Choices & Reviews = { tools: null, fixedArguments: {}, rules: {}, reviews: null };

/**
 * A rule that is saved as it was may have stopped fitting. It withholds its tool, and does not block other edits.
 * @throws Problem for a new or changed rule that cannot be applied
 */
export function assertRulesFit(before: Choices, after: Choices, catalog: Tool[]): void {
  for (const [name, rule] of Object.entries(after.rules)) {
    if (isDeepStrictEqual(rule, ruleAt(before.rules, name))) continue;
    const tool = catalog.find((each) => each.name === name);
    if (!tool && name !== ALL_TOOLS) {
      const [nearest] = nearestNames(
        name,
        catalog.map((each) => each.name),
      );
      throw new Problem(
        nearest ? 'rule_tool_unknown' : 'rule_without_catalog',
        { name, nearest: nearest ?? '' },
        `rules.${name}`,
      );
    }
    const misfit = tool ? misfitOf(tool, after) : misfitOfAll(after.rules, catalog.map(flatSchemaOf));
    if (misfit?.rule === name)
      throw new Problem(
        'rule_unfit',
        { name, ...reasonParams((t) => explainMisfit(misfit, t)) },
        fieldOf(misfit),
      );
  }
}

/** @throws Problem for a `select` that is no JMESPath, or a credential where it would be shown */
export function assertWellFormed({ overrides = {}, fixedArguments, rules }: BindingChoices): void {
  for (const [field, value] of Object.entries({ fixedArguments, rules }))
    if (placeholdersIn(value).some((name) => name.startsWith('credential.')))
      throw new Problem('credential_shown', {}, field);
  for (const [name, { select }] of Object.entries(overrides)) {
    const reason = select && faultInExpression(select);
    if (reason) throw new Problem('select_invalid', { name, reason }, `overrides.${name}.select`);
  }
}

/**
 * Unless the edit names them, a tool counts as looked at when it is there as the first rule is made, or when the edit
 * selects it or changes its rule.
 */
export function reviewsAfter(
  before: Choices & Reviews,
  edit: BindingChoices & { reviewedTools?: string[] | null },
  catalog: Tool[],
): Reviews['reviews'] {
  const rules = edit.rules ?? before.rules;
  if (Object.keys(rules).length === 0) return null;
  const tools = new Map(catalog.map((tool) => [tool.name, tool]));
  const reviewed = edit.reviewedTools ?? [
    ...(reviewedToolsOf(before, catalog) ?? tools.keys()),
    ...difference(edit.tools ?? [], before.tools ?? []),
    ...Object.keys(rules).filter((name) => !isDeepStrictEqual(rules[name], ruleAt(before.rules, name))),
  ];
  const earlier = new Map(before.reviews?.map((review) => [review.tool, review]));
  return [...new Set(reviewed)].flatMap((name) => {
    const tool = tools.get(name);
    if (tool) return { tool: name, bounded: boundedByAll(tool, rules) };
    // One that has gone is forgotten, or it could come back after its rule was removed.
    const isKept = name !== ALL_TOOLS && (tools.size === 0 || ruleAt(rules, name) !== undefined);
    return isKept ? (earlier.get(name) ?? { tool: name, bounded: [] }) : [];
  });
}

/** What is saved, and will not do what was meant. */
export function* warningsFor(edit: BindingChoices, after: Choices, catalog: Tool[]): Iterable<Problem> {
  const isSelected = ({ name }: Tool): boolean => after.tools?.includes(name) ?? true;
  for (const fixed of Object.entries(edit.fixedArguments ?? {})) {
    const reasons = reasonParams((t) => explainFixedArgument(fixed, catalog, isSelected, t) ?? '');
    if (reasons.reason) yield new Problem('fixed_argument_unfit', reasons, `fixedArguments.${fixed[0]}`);
  }
  for (const tool of (edit.rules ?? edit.fixedArguments) ? catalog.filter(isSelected) : []) {
    const misfit = misfitOf(tool, after);
    const parameter = misfit ? undefined : contradictionIn(tool, after);
    if (parameter)
      yield new Problem('bounds_contradict', { name: tool.name, parameter }, `rules.${tool.name}`);
    if (misfit)
      yield new Problem(
        'tool_withheld',
        { name: tool.name, ...reasonParams((t) => explainMisfit(misfit, t)) },
        fieldOf(misfit),
      );
  }
}

const misfitOf = (tool: Tool, { rules, fixedArguments }: Choices): Misfit | undefined =>
  rulesForTool(tool.name, flatSchemaOf(tool), rules, Object.keys(fixedArguments)).misfit;

const fieldOf = ({ rule, parameter }: Misfit): string => `rules.${rule}.arguments.${parameter}`;
