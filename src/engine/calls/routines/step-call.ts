// Makes the call of one step. It is the node's own call, and differs only in naming its routine.
import { omitBy, pickBy } from 'es-toolkit/object';
import { type JsonObject, textOf } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import { fillValue, placeholdersIn, STEP_PLACEHOLDER } from '../../../contracts/placeholders.js';
import { type CallStep, namesIn } from '../../../contracts/routine.js';
import { limits } from '../../../platform/settings/limits.js';
import { lookupFor } from '../../state/node-values.js';
import { maskStepArguments } from '../../state/step-secrets.js';
import type { Toolset } from '../../toolset/entries.js';
import { entryOfStep, mayBeStep } from '../../toolset/steps.js';
import { type Call, type ServiceCall, shortNameOf } from '../call.js';
import { notRun } from '../rules/checks.js';
import { shownArguments } from '../rules/held-call.js';

/** @param resultOf gives the text for `{{step.N}}` */
export function stepCallOf(
  routine: ServiceCall,
  step: CallStep,
  number: number,
  { toolset, resultOf, t }: { toolset: Toolset; resultOf: (number: number) => string; t: Translate },
): Call {
  const { call: parent } = routine;
  const { node, caller, meta, runId } = parent;
  const author = routine.tool.service.owner;
  const entry = entryOfStep(step, author, toolset);
  const args = fill(step.arguments, { node, args: routine.args, resultOf });
  const call: Call = {
    node,
    // A host's answers and progress belong to its own request, which is the whole routine.
    caller: { ...caller, input: undefined, onProgress: undefined },
    name: entry?.tool.name ?? step.tool,
    arguments: args ?? {},
    meta,
    runId,
    step: {
      number,
      routine: shortNameOf(parent),
      author,
      serviceId: entry?.serviceId ?? '',
      tool: step.tool,
      masked: args ? maskedArguments(step, args, { node, args: shownArguments(routine), resultOf }) : {},
    },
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

interface Values extends Pick<Call, 'node'>, Pick<ServiceCall, 'args'> {
  resultOf: (number: number) => string;
}

/** Only what the author wrote is masked. What a caller or a result fills in must be seen by whoever agrees to it. */
function maskedArguments(step: CallStep, args: JsonObject, shown: Values): JsonObject {
  const isAuthors = (value: unknown): boolean =>
    !placeholdersIn(value, STEP_PLACEHOLDER).some((name) => /^(arg|step)\./.test(name));
  const masked = {
    ...fill(maskStepArguments(omitBy(step.arguments, isAuthors)), shown),
    ...maskStepArguments(pickBy(args, (_, name) => isAuthors(step.arguments[name]))),
  };
  return omitBy(masked, (value, name) => textOf(value) === textOf(args[name]));
}

/** @returns nothing if the values are too large, since each placeholder makes a copy of one */
function fill(template: JsonObject, { node, args, resultOf }: Values): JsonObject | undefined {
  let room: number = limits.textCharacters;
  function valueOf(placeholder: string): unknown {
    const [kind, name = ''] = placeholder.split(/\.(.*)/s);
    if (kind === 'step') return resultOf(Number(name));
    if (kind !== 'arg') return lookupFor(node)(placeholder);
    return Object.hasOwn(args, name) ? args[name] : undefined;
  }
  function lookup(placeholder: string): unknown {
    const value = room < 0 ? undefined : valueOf(placeholder);
    room -= textOf(value ?? '').length;
    return room < 0 ? undefined : value;
  }
  const filled = fillValue(template, lookup, STEP_PLACEHOLDER) as JsonObject;
  return room < 0 ? undefined : filled;
}
