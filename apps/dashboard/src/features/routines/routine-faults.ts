// What keeps a routine from being saved, by the path of each field.
import type { FormErrors } from '@mantine/form';
import { STEP_PLACEHOLDER, wholePlaceholder } from '../../../../../src/contracts/placeholders';
import {
  isWait,
  MAX_WAIT_SECONDS,
  namesIn,
  sourcesOf,
  type Step,
} from '../../../../../src/contracts/routine';
import { t } from '../../language';
import { asText, faultIn, type Field, fieldsOf } from '../../parts/argument-field';
import { required } from '../../parts/form';
import { MASK } from '../../parts/secret-input';
import { REMOVED, type RoutineValues } from './routine-values';
import type { StepTool } from './step-tools';

/** A step may use only the routine's parameters, and the results of calls that come before it. */
export function faultInReferences(
  step: Step,
  index: number,
  { steps, parameters }: RoutineValues,
): string | null {
  const source = sourcesOf([step]).find((number) => {
    const earlier = steps.slice(0, index)[number - 1];
    return !earlier || isWait(earlier.step);
  });
  if (source === REMOVED)
    return t("It uses the result of a step that was removed. Replace '{{step.0}}' in its fields.");
  if (source)
    return t('It uses the result of step {number}, which is not a tool that runs before it.', {
      number: source,
    });
  const name = namesIn([step], 'arg').find((used) => !parameters.some((each) => each.name === used));
  return name ? t('It uses the parameter {name}, which the routine does not have.', { name }) : null;
}

function faultInWait(seconds: number, isLast: boolean): string | null {
  if (isLast) return t('A routine cannot end with a wait. Add a step after it, or remove it.');
  return seconds >= 1 && seconds <= MAX_WAIT_SECONDS ? null : t('A wait lasts from 1 second to 24 hours.');
}

/** A placeholder or a mask stands for a value of any type, and a stored empty text or null is left as it is. */
function faultInArgument(value: unknown, field: Field): string | null {
  if (value === undefined) return faultIn('', field);
  const text = asText(value);
  // A model often gives a list's only item by itself, and the gateway makes the list for a step too.
  if (field.type === 'array' && !/^\s*[[{]/.test(text)) return null;
  return !text || text === MASK || wholePlaceholder(text, STEP_PLACEHOLDER) ? null : faultIn(text, field);
}

/** @param takenNames those of the other routines of its service */
export function faultsIn(values: RoutineValues, tools: StepTool[], takenNames: string[]): FormErrors {
  const name = values.name.trim();
  const faults: FormErrors = {
    name: takenNames.includes(name)
      ? t('The name "{name}" is taken. Choose another.', { name })
      : required(name),
  };
  const names = values.parameters.map((parameter) => parameter.name);
  for (const [index, each] of names.entries())
    faults[`parameters.${index}.name`] =
      required(each) ??
      (names.indexOf(each) < index ? t('The name "{name}" is taken. Choose another.', { name: each }) : null);
  for (const [index, { step }] of values.steps.entries()) {
    faults[`steps.${index}`] = isWait(step)
      ? faultInWait(step.waitSeconds, index === values.steps.length - 1)
      : faultInReferences(step, index, values);
    if (isWait(step)) continue;
    for (const field of fieldsOf(tools[index]?.tool?.inputSchema ?? {}))
      faults[`steps.${index}.arguments.${field.name}`] = faultInArgument(step.arguments[field.name], field);
  }
  return { ...faults, steps: values.steps.length ? null : t('Add at least one step.') };
}
