import { type Rule, ruleAt, type Rules } from '../../../../../../src/contracts/rules';
import type { Schemas } from '../../../api/client';
import { t } from '../../../language';
import { asText } from '../../../parts/arguments-form';

/** The form in which a binding's tools are chosen. */
export interface Choices {
  selected: Schemas['Binding']['tools'];
  overrides: Schemas['Binding']['overrides'];
  /** `value` is the stored one, of whatever type. */
  fixed: { name: string; text: string; value?: unknown }[];
  rules: Rules;
  reviewed: Schemas['Binding']['reviewedTools'];
}

/** Choices for a tool that is absent just now are among them, and so outlast a save. */
export const choicesOf = ({
  tools,
  overrides,
  fixedArguments,
  rules,
  reviewedTools,
}: Schemas['Binding']): Choices => ({
  selected: tools,
  overrides,
  rules,
  reviewed: reviewedTools,
  fixed: Object.entries(fixedArguments).map(([name, value]) => ({ name, text: asText(value), value })),
});

/** The gateway converts a text to each tool's own type. A value that was not touched keeps the type that it had. */
export const bodyOf = ({
  selected,
  overrides,
  fixed,
  rules,
  reviewed,
}: Choices): Pick<
  Schemas['Binding'],
  'tools' | 'overrides' | 'fixedArguments' | 'rules' | 'reviewedTools'
> => ({
  tools: selected,
  overrides,
  rules: withoutBlanks(Object.entries(rules).map(([tool, rule]) => [tool, tidy(rule)])),
  reviewedTools: reviewed,
  fixedArguments: Object.fromEntries(
    fixed.map(({ name, text, value }) => [
      name.trim(),
      value !== undefined && text === asText(value) ? value : text,
    ]),
  ),
});

/** Leaves out what the editor holds only because it is on screen. */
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
        return t(`${tool}: give ${name} its fixed value.`, `${tool}：请填写 ${name} 的固定值。`);
  return undefined;
}

/** A binding without rules holds nothing back. */
export const isHeldBack = ({ reviewed, rules }: Choices, tool: string): boolean =>
  reviewed?.includes(tool) === false && Object.values(rules).some((rule) => !isBlank(tidy(rule)));

export const isTicked = (choices: Choices, tool: string): boolean =>
  (choices.selected?.includes(tool) ?? true) && !isHeldBack(choices, tool);

/**
 * Ticks or unticks tools, which then count as looked at.
 * @param all the names in the catalog
 */
export function withTicks(choices: Choices, tools: string[], isOn: boolean, all: string[]): Choices {
  const { selected, reviewed } = choices;
  const others = (selected ?? all.filter((tool) => isTicked(choices, tool))).filter(
    (tool) => !tools.includes(tool),
  );
  return {
    ...choices,
    selected: isOn ? selected && [...others, ...tools] : others,
    reviewed: reviewed && [...new Set([...reviewed, ...tools])],
  };
}
