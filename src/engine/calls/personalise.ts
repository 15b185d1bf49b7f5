// Puts the calling node's values into a binding's fixed arguments and rules.
import { mapValues } from 'es-toolkit/object';
import type { JsonObject } from '../../contracts/json.js';
import type { Translate } from '../../contracts/language.js';
import { fillValue, nodePlaceholdersIn } from '../../contracts/placeholders.js';
import type { Rules } from '../../contracts/rules.js';
import { lookupFor, placeholdersOfBinding } from '../state/node-values.js';
import { explainMisfit, rulesForTool } from '../toolset/tool-rules.js';
import { type Call, type CallOutcome, failure, type ResolvedTool } from './call.js';
import { notRun } from './rules/checks.js';

/** @returns a refusal where a value does not fit its place in a rule */
export function personalise(call: Call, tool: ResolvedTool, t: Translate): ResolvedTool | CallOutcome {
  if (tool.kind !== 'service' || placeholdersOfBinding(tool.binding).length === 0) return tool;
  const lookup = lookupFor(call.node);
  const fixedArguments = fillValue(tool.binding.fixedArguments, lookup) as JsonObject;
  const filled = mapValues(fillValue(tool.binding.rules, lookup) as Rules, (rule) => ({
    ...rule,
    arguments: mapValues(rule.arguments ?? {}, (bound) => ({
      ...bound,
      min: asNumber(bound.min),
      max: asNumber(bound.max),
    })),
  }));
  const { rules, misfit } = rulesForTool(
    tool.original.name,
    tool.schema,
    filled,
    Object.keys(fixedArguments),
  );
  const [noNumber] =
    rules
      .flatMap((rule) => Object.entries(rule.arguments ?? {}))
      .find(([, { min, max }]) => [min, max].includes(NaN)) ?? [];
  if (!misfit && !noNumber) return { ...tool, rules, binding: { ...tool.binding, fixedArguments } };

  const names = nodePlaceholdersIn(tool.rules).join(', ');
  const reason = t(
    `A value of this speaker does not fit its rule (${names}).`,
    `这台音箱的某个值不符合它的规则（${names}）。`,
  );
  const detail = misfit
    ? explainMisfit(misfit, t)
    : t(`The bounds of ${noNumber} must be numbers.`, `${noNumber} 的范围必须是数字。`);
  return { ...failure('refused', notRun(call, [reason], t)), cause: `${reason} ${detail}` };
}

const asNumber = (edge?: number | string): number | undefined =>
  edge === undefined ? undefined : Number(edge);
