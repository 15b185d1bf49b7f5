// Makes the call of one step. It is the node's own call, and differs only in naming its routine.
import { type JsonObject, textOf } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import { fillValue, STEP_PLACEHOLDER } from '../../../contracts/placeholders.js';
import { type CallStep, namesIn } from '../../../contracts/routine.js';
import { limits } from '../../../platform/settings/limits.js';
import { lookupFor } from '../../state/node-values.js';
import type { Toolset } from '../../toolset/entries.js';
import { entryOfStep, mayBeStep } from '../../toolset/steps.js';
import { propertyOf } from '../../toolset/values.js';
import { type Call, type ServiceCall, shortNameOf } from '../call.js';
import { notRun } from '../rules/checks.js';

/** @param resultOf gives the text for `{{step.N}}` */
export function stepCallOf(
  routine: ServiceCall,
  step: CallStep,
  number: number,
  { toolset, resultOf, t }: { toolset: Toolset; resultOf: (number: number) => string; t: Translate },
): Call {
  const { call: parent } = routine;
  const { node, caller, meta, runId } = parent;
  const entry = entryOfStep(step, toolset);
  const args = fill(step, routine, resultOf);
  const call: Call = {
    node,
    // A host's answers and progress belong to its own request, which is the whole routine.
    caller: { ...caller, input: undefined, onProgress: undefined },
    name: entry?.tool.name ?? step.tool,
    arguments: args ?? {},
    meta,
    runId,
    step: { number, routine: shortNameOf(parent), serviceId: entry?.serviceId ?? '', tool: step.tool },
  };
  // Without its value, a step for one room might reach every room.
  const lacking = namesIn([step], 'var').find((name) => lookupFor(node)(`var.${name}`) === undefined);
  const reason =
    (!mayBeStep(entry) && t('This speaker does not have that tool.')) ||
    (lacking && t('This speaker has no value for {name}.', { name: lacking })) ||
    (!args &&
      t('What is filled into a step can have at most {most} characters.', { most: limits.textCharacters }));
  if (reason) return { ...call, refusal: notRun(call, [reason], t) };
  const consent = parent.run?.consents[number];
  const { approvedBy, deciderName } = (consent?.approvedBy ? consent : parent.consent) ?? {};
  return { ...call, consent: consent && { ...consent, approvedBy, deciderName } };
}

/** @returns nothing if the values are too large, since each placeholder makes a copy of one */
function fill(
  step: CallStep,
  { call, tool, args }: ServiceCall,
  resultOf: (number: number) => string,
): JsonObject | undefined {
  let room: number = limits.textCharacters;
  function valueOf(placeholder: string): unknown {
    const [kind, name = ''] = placeholder.split(/\.(.*)/s);
    if (kind === 'step') return resultOf(Number(name));
    if (kind !== 'arg') return lookupFor(call.node)(placeholder);
    return (Object.hasOwn(args, name) ? args[name] : undefined) ?? propertyOf(tool.schema, name).default;
  }
  function lookup(placeholder: string): unknown {
    const value = room < 0 ? undefined : valueOf(placeholder);
    room -= textOf(value ?? '').length;
    return room < 0 ? undefined : value;
  }
  const filled = fillValue(step.arguments, lookup, STEP_PLACEHOLDER) as JsonObject;
  return room < 0 ? undefined : filled;
}
