import { hash } from 'node:crypto';
import { mapValues } from 'es-toolkit/object';
import { canonicalJson, type JsonObject, textOf } from '../../../../contracts/json.js';
import { phrase } from '../../../../contracts/language.js';
import { type CallStep, isWait, type Routine, sourcesOf, type Step } from '../../../../contracts/routine.js';
import { invalidInput } from '../../../../platform/errors/problem.js';
import { MASK } from '../../../../platform/secrets/masking.js';
import { maskStepArguments } from '../../../state/step-secrets.js';

const isMasked = (value: unknown): boolean => textOf(value).includes(MASK);

/**
 * Gives the stored values for the masks in an edit. Each comes from a step of the same tool, so it can go nowhere else.
 * Steps may have been moved or edited, so the closest match counts, and only if it leaves no doubt about the value.
 */
export class StoredSecrets {
  /** The distinct values under each key, by their JSON. */
  private readonly byKey = new Map<string, Map<string, unknown>>();

  private readonly byMaskedSteps = new Map<string, Step[]>();

  constructor(stored: Routine[]) {
    for (const routine of stored)
      this.byMaskedSteps.set(canonicalJson([routine.name, maskRoutine(routine).steps]), routine.steps);
    for (const { name: routine, steps } of stored)
      for (const step of steps) {
        if (isWait(step)) continue;
        const masked = maskStepArguments(step.arguments);
        const keysOf = keysIn(routine, step, masked);
        for (const [name, value] of Object.entries(step.arguments))
          for (const key of isMasked(masked[name]) ? keysOf(name) : [])
            this.byKey.set(
              key,
              (this.byKey.get(key) ?? new Map<string, unknown>()).set(canonicalJson(value), value),
            );
      }
  }

  /** Gives a routine's stored steps if they come back as they were read, even where two of them look the same. */
  stepsFor(routine: string, given: unknown[]): Step[] | undefined {
    return this.byMaskedSteps.get(canonicalJson([routine, given]));
  }

  /** @throws Problem */
  unmask(routine: string, step: CallStep, field: string): CallStep {
    const keysOf = keysIn(routine, step, step.arguments);
    const args = mapValues(step.arguments, (value, name) => {
      if (!isMasked(value)) return value;
      const [values] = keysOf(name).flatMap((key) => this.byKey.get(key) ?? []);
      const [stored] = values?.values() ?? [];
      // An editor cannot renumber a reference to a step that a mask hides.
      if (values?.size === 1 && sourcesOf([{ ...step, arguments: { stored } }]).length === 0) return stored;
      throw invalidInput(phrase('Enter the hidden value of {name} again.', { name }), field);
    });
    return { ...step, arguments: args };
  }
}

/** Gives the keys of an argument, the closest first: with all the step's arguments or only its own, in this routine or in any. */
function keysIn(
  routine: string,
  { serviceId, tool }: CallStep,
  masked: JsonObject,
): (name: string) => string[] {
  const [ofTool, whole] = [[serviceId, tool], masked].map((part) => hash('sha256', canonicalJson(part)));
  return (name) =>
    [whole, [masked[name]]].flatMap((alike) =>
      [routine, null].map((place) => canonicalJson([ofTool, name, alike, place])),
    );
}

export const maskRoutine = (routine: Routine): Routine => ({
  ...routine,
  steps: routine.steps.map((step) =>
    isWait(step) ? step : { ...step, arguments: maskStepArguments(step.arguments) },
  ),
});
