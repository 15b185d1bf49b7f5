import { isDeepStrictEqual } from 'node:util';
import type { Tool } from '@modelcontextprotocol/client';
import { nodePlaceholdersIn } from '../../contracts/placeholders.js';
import { type Bound, isRange, isWithin, rulesFor } from '../../contracts/rules.js';
import { withBoundArguments } from '../../engine/calls/arguments.js';
import type { BindingRecord } from '../../engine/state/records.js';
import { flatSchemaOf } from '../../engine/toolset/make-entry.js';
import { boundsByName, fitRules } from '../../engine/toolset/tool-rules.js';

/** A parameter on which the tool's rule, the rule for all tools and the fixed argument cannot all have their way. */
export function contradictionIn(
  tool: Tool,
  { rules: all, fixedArguments }: Pick<BindingRecord, 'rules' | 'fixedArguments'>,
): string | undefined {
  const schema = flatSchemaOf(tool);
  const { rules } = fitRules(rulesFor(all, tool.name), schema, Object.keys(fixedArguments));
  const filled = withBoundArguments({}, fixedArguments, rules, schema);
  // What a placeholder will hold is known only at the call.
  return [...boundsByName(rules)].find(
    ([name, bounds]) =>
      nodePlaceholdersIn([bounds, filled[name]]).length === 0 && !agree(bounds, filled[name]),
  )?.[0];
}

/** @param filled what is sent when the model gives nothing */
function agree(bounds: Bound[], filled: unknown): boolean {
  const passes = (value: unknown): boolean => bounds.every((bound) => isWithin(value, bound));
  if (filled !== undefined)
    return passes(filled) && bounds.every(({ value = filled }) => isDeepStrictEqual(value, filled));
  if (bounds.some(({ isHidden }) => isHidden)) return !bounds.some(isRange);
  // If any value passes all bounds, then one that they name does.
  const named = bounds.flatMap(({ allowed = [], min, max }) => [...allowed, min ?? max ?? []].flat());
  return named.length === 0 || named.some(passes);
}
