// Turns a routine into the values of its form, and back. What the form has no field for is carried along as it is.
import { copyJson, type JsonObject } from '../../../../../src/contracts/json';
import { placeholderFor, STEP_PLACEHOLDER } from '../../../../../src/contracts/placeholders';
import { isWait, namesIn, type Routine, type Step } from '../../../../../src/contracts/routine';

export interface Parameter {
  name: string;
  schema: JsonObject;
  isRequired: boolean;
}

/** The key lets a step keep its fields and its focus when it moves. */
export interface StepRow {
  key: string;
  step: Step;
}

export interface RoutineValues {
  name: string;
  description: string;
  parameters: Parameter[];
  steps: StepRow[];
}

export const NEW_ROUTINE: Routine = { name: '', description: '', steps: [] };

export const newParameter = (name: string): Parameter => ({
  name,
  schema: { type: 'string' },
  isRequired: true,
});

/** No step has this number. A reference to a removed step gets it, so that it cannot be saved. */
export const REMOVED = 0;

export function valuesOf({ name, description, parameters = {}, steps }: Routine): RoutineValues {
  const { properties = {}, required = [] } = parameters;
  // The gateway takes a parameter that is used and not declared as a required text.
  const implied = namesIn(steps, 'arg').filter((key) => !Object.hasOwn(properties, key));
  return {
    name,
    description,
    parameters: [
      ...Object.entries(properties).map(([key, schema]) => ({
        name: key,
        schema,
        isRequired: required.includes(key),
      })),
      ...implied.map(newParameter),
    ],
    steps: steps.map((step, index) => ({ key: `${index}`, step })),
  };
}

export function routineOf({ name, description, parameters, steps }: RoutineValues, stored: Routine): Routine {
  const routine = { ...stored, name: name.trim(), description, steps: steps.map(({ step }) => step) };
  if (!parameters.length && !stored.parameters) return routine;
  const properties = Object.fromEntries(parameters.map((each) => [each.name, each.schema]));
  const required = parameters.filter(({ isRequired }) => isRequired).map((each) => each.name);
  return { ...routine, parameters: { type: 'object', ...stored.parameters, properties, required } };
}

/** The steps after a move or a removal, with each `{{step.N}}` still meaning the step that it meant before. */
export function renumbered(after: StepRow[], before: StepRow[]): StepRow[] {
  function renumber(placeholder: string, name: string): string {
    if (!name.startsWith('step.')) return placeholder;
    const source = before[Number(name.slice('step.'.length)) - 1];
    return placeholderFor(`step.${source && after.includes(source) ? after.indexOf(source) + 1 : REMOVED}`);
  }
  const inText = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? value.replace(STEP_PLACEHOLDER, renumber) : value;
  return after.map(({ key, step }) => ({
    key,
    step: isWait(step) ? step : { ...step, arguments: copyJson(step.arguments, inText) },
  }));
}
