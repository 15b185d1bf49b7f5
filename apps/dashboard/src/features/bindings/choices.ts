import type { RenamedTools } from '../../../../../src/contracts/renamed-tools';
import { type Rule, ruleAt, type Rules } from '../../../../../src/contracts/rules';
import type { Schemas } from '../../api/client';
import { t } from '../../language';
import { asText } from '../../parts/argument-field';

/** The form in which a binding's tools are chosen. */
export interface Choices {
  tools: Schemas['Binding']['tools'];
  overrides: Schemas['Binding']['overrides'];
  /** `value` is the stored one, of whatever type. */
  fixed: { name: string; text: string; value?: unknown }[];
  rules: Rules;
  devices: Schemas['Binding']['devices'];
  reviewed: Schemas['Binding']['reviewedTools'];
  renamed: RenamedTools;
}

/** Includes the choices for tools that the service lacks just now, so that saving keeps them. */
export const choicesOf = (binding: Schemas['Binding']): Choices => ({
  tools: binding.tools,
  overrides: binding.overrides,
  rules: binding.rules,
  devices: binding.devices,
  reviewed: binding.reviewedTools,
  renamed: {},
  fixed: Object.entries(binding.fixedArguments).map(([name, value]) => ({
    name,
    text: asText(value),
    value,
  })),
});

type Body = Pick<
  Schemas['Binding'],
  'tools' | 'overrides' | 'fixedArguments' | 'rules' | 'devices' | 'reviewedTools'
> & { renamedTools: RenamedTools };

/** The gateway converts a text to each tool's own type. A value that was not touched keeps the type that it had. */
export const bodyOf = ({ tools, overrides, fixed, rules, devices, reviewed, renamed }: Choices): Body => ({
  tools,
  overrides,
  // The generated types do not know that a number may be a long one.
  rules: withoutBlanks(Object.entries(rules).map(([tool, rule]) => [tool, tidy(rule)])) as Body['rules'],
  devices,
  reviewedTools: reviewed,
  renamedTools: renamed,
  fixedArguments: Object.fromEntries(
    fixed.map(({ name, text, value }) => [
      name.trim(),
      value !== undefined && text === asText(value) ? value : text,
    ]),
  ),
});

/** Removes the bounds that were opened in the editor but left empty. */
function tidy(rule: Rule): Rule {
  const bounds = withoutBlanks(Object.entries(rule.arguments ?? {}));
  return { ...rule, arguments: Object.keys(bounds).length ? bounds : undefined };
}

const isBlank = (fields: object): boolean => Object.values(fields).every((value) => value === undefined);

const withoutBlanks = <Value extends object>(entries: [string, Value][]): Record<string, Value> =>
  Object.fromEntries(entries.filter(([, value]) => !isBlank(value)));

/** Names a parameter that was made always the same, and given no value. */
export function missingValueIn(rules: Rules, stored: Rules): string | undefined {
  for (const [tool, rule] of Object.entries(rules))
    for (const [name, { value }] of Object.entries(rule.arguments ?? {}))
      if (value === '' && ruleAt(stored, tool)?.arguments?.[name]?.value !== '')
        return t('{tool}: give {name} its fixed value.', { tool, name });
  return undefined;
}

export const hasRestrictions = ({ rules, fixed }: Choices): boolean =>
  fixed.length > 0 || Object.values(rules).some((rule) => !isBlank(tidy(rule)));

/** A binding without rules or fixed arguments holds nothing back. */
export const isHeldBack = (choices: Choices, tool: string): boolean =>
  choices.reviewed?.includes(tool) === false && hasRestrictions(choices);

export const isTicked = (choices: Choices, tool: string): boolean =>
  (choices.tools?.includes(tool) ?? true) && !isHeldBack(choices, tool);

/**
 * Ticks or unticks tools, which then count as looked at.
 * @param all the names in the catalog
 */
export function withTicks(choices: Choices, names: string[], isOn: boolean, all: string[]): Choices {
  const { tools, reviewed } = choices;
  const others = (tools ?? all.filter((tool) => isTicked(choices, tool))).filter(
    (tool) => !names.includes(tool),
  );
  return {
    ...choices,
    tools: isOn ? tools && [...others, ...names] : others,
    reviewed: reviewed && [...new Set([...reviewed, ...names])],
  };
}
