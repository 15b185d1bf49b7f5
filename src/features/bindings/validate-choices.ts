// What an edit of a binding means for the tools that its service has now.
import { isDeepStrictEqual } from 'node:util';
import type { Tool } from '@modelcontextprotocol/client';
import { intersection } from 'es-toolkit/array';
import { phrase } from '../../contracts/language.js';
import { intentOf } from '../../contracts/home-assistant.js';
import { nearestNames } from '../../contracts/nearest.js';
import { placeholdersIn } from '../../contracts/placeholders.js';
import type { RenamedTools } from '../../contracts/renamed-tools.js';
import { ALL_TOOLS, isWithin, ruleAt, type Rules, rulesFor } from '../../contracts/rules.js';
import type { GivenChoices } from '../../engine/bindings/defaults.js';
import { faultInExpression } from '../../engine/json/jmespath.js';
import type { BindingRecord } from '../../engine/state/records.js';
import { explainFixedArgument } from '../../engine/toolset/fixed-arguments.js';
import { flatSchemaOf } from '../../engine/toolset/make-entry.js';
import {
  explainConflict,
  type RuleConflict,
  conflictWithAll,
  fitRules,
  tooLargeIn,
} from '../../engine/toolset/tool-rules.js';
import { invalidInput, Problem } from '../../platform/errors/problem.js';
import { contradictionIn } from './contradictions.js';

type Choices = Pick<BindingRecord, 'tools' | 'fixedArguments' | 'rules'>;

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
    const conflict = tool ? conflictOf(tool, after) : conflictWithAll(after.rules, catalog.map(flatSchemaOf));
    if (conflict?.rule === name)
      throw new Problem('rule_unfit', { name, reason: explainConflict(conflict) }, fieldOf(conflict));
  }
}

/** @throws Problem for a `select` that is no JMESPath, or a credential where it would be shown */
export function assertWellFormed({ overrides = {}, fixedArguments, rules, devices }: GivenChoices): void {
  for (const [field, value] of Object.entries({ fixedArguments, rules, devices }))
    if (placeholdersIn(value).some((name) => name.startsWith('credential.')))
      throw new Problem('credential_shown', {}, field);
  for (const [name, { select }] of Object.entries(overrides)) {
    const reason = select && faultInExpression(select);
    if (reason) throw new Problem('select_invalid', { name, reason }, `overrides.${name}.select`);
  }
}

/** @throws Problem unless each old name has gone from the service, and each new one is there and free */
export function assertRenamed(renamed: RenamedTools, rules: Rules, catalog: Tool[]): void {
  const names = new Set(catalog.map(({ name }) => name));
  for (const [old, name] of Object.entries(renamed)) {
    if (!names.has(name)) throw new Problem('tool_not_in_service', { name }, 'renamedTools');
    if (ruleAt(rules, old) && ruleAt(rules, name))
      throw invalidInput(
        phrase('{name} has a rule of its own, which would be lost.', { name }),
        'renamedTools',
      );
    if (old === ALL_TOOLS || names.has(old))
      throw invalidInput(
        phrase('The service still has {old}, so it was not renamed.', { old }),
        'renamedTools',
      );
  }
}

/** What is saved, and will not do what was meant. */
export function* warningsFor(edit: GivenChoices, after: Choices, catalog: Tool[]): Iterable<Problem> {
  const isSelected = ({ name }: Tool): boolean => after.tools?.includes(name) ?? true;
  for (const fixed of Object.entries(edit.fixedArguments ?? {})) {
    const reason = explainFixedArgument(fixed, catalog, isSelected);
    if (reason) yield new Problem('fixed_argument_unfit', { reason }, `fixedArguments.${fixed[0]}`);
  }
  for (const tool of edit.devices ? catalog.filter(isSelected) : []) {
    const kinds = intersection(intentOf(tool)?.kinds ?? [], edit.devices?.allowed ?? []);
    const bounds = rulesFor(after.rules, tool.name).flatMap((rule) => rule.arguments?.domain ?? []);
    if (bounds.some((bound) => !isWithin(kinds, bound)))
      yield new Problem('bounds_contradict', { name: tool.name, parameter: 'domain' }, `rules.${tool.name}`);
  }
  if (tooLargeIn(after.rules, catalog.map(flatSchemaOf))) return;
  for (const tool of (edit.rules ?? edit.fixedArguments) ? catalog.filter(isSelected) : []) {
    const conflict = conflictOf(tool, after);
    const parameter = conflict ? undefined : contradictionIn(tool, after);
    if (parameter)
      yield new Problem('bounds_contradict', { name: tool.name, parameter }, `rules.${tool.name}`);
    if (conflict)
      yield new Problem(
        'tool_withheld',
        { name: tool.name, reason: explainConflict(conflict) },
        fieldOf(conflict),
      );
  }
}

const conflictOf = (tool: Tool, { rules, fixedArguments }: Choices): RuleConflict | undefined =>
  fitRules(rulesFor(rules, tool.name), flatSchemaOf(tool), Object.keys(fixedArguments)).conflict;

const fieldOf = ({ rule, parameter }: RuleConflict): string => `rules.${rule}.arguments.${parameter}`;
