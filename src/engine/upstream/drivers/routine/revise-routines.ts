// Validates routines, and fills in what a person has left out or left masked.
import { phrase } from '../../../../contracts/language.js';
import { fillValue, STEP_PLACEHOLDER } from '../../../../contracts/placeholders.js';
import {
  isWait,
  namesIn,
  type Routine,
  RUN_LATER,
  sourcesOf,
  type Step,
} from '../../../../contracts/routine.js';
import { invalidInput } from '../../../../platform/errors/problem.js';
import { limits } from '../../../../platform/settings/limits.js';
import type { GivenRoutine, GivenStep } from './routine-schema.js';
import { StoredSecrets } from './stored-secrets.js';

/** What was meant as a placeholder, and would be sent as it stands. YAML makes a key of one that has no quotes. */
const MISTYPED = /\{"?\{ *(?:(?:arg|step|var)s?\.|steps? ?\d|node\.(?:id|name))/i;

/** @throws Problem */
export function reviseRoutines(given: GivenRoutine[], stored: Routine[]): Routine[] {
  const secrets = new StoredSecrets(stored);
  return given.map(({ name, description = '', parameters, steps }, index) => {
    const field = `routines.${index}`;
    if (given.findIndex((each) => each.name === name) < index)
      throw invalidInput(phrase('Give each routine a name of its own.'), `${field}.name`);
    if (Buffer.byteLength(JSON.stringify(steps)) > limits.stepBytes)
      throw invalidInput(
        phrase('The steps of a routine can take at most {most}.', { most: `${limits.stepBytes / 1024} KiB` }),
        `${field}.steps`,
      );
    const unchanged = secrets.stepsFor(name, steps);
    if (unchanged) return { name, description, parameters, steps: unchanged };
    const revised: Step[] = [];
    for (const [place, each] of steps.entries()) {
      const at = `${field}.steps.${place}`;
      const step = wholeStep(each, at);
      if (isWait(step) && place === steps.length - 1)
        throw invalidInput(phrase('A routine cannot end with a wait. Add a step, or remove the wait.'), at);
      assertPlaceholders(step, revised, `${at}.arguments`);
      revised.push(isWait(step) ? step : secrets.unmask(name, step, `${at}.arguments`));
    }
    return { name, description, parameters, steps: revised };
  });
}

function wholeStep({ waitSeconds, ...call }: GivenStep, field: string): Step {
  const { serviceId, tool, arguments: args = {}, onFailure = 'stop', isTold = true } = call;
  if (waitSeconds && Object.keys(call).length === 0) return { waitSeconds };
  if (waitSeconds || !serviceId || !tool)
    throw invalidInput(phrase('A step has either "serviceId" and "tool", or only "waitSeconds".'), field);
  if (tool === RUN_LATER)
    throw invalidInput(phrase('A step cannot be run_later. Put a wait before the step.'), `${field}.tool`);
  return { serviceId, tool, arguments: args, onFailure, isTold };
}

function assertPlaceholders(step: Step, earlier: Step[], field: string): void {
  const filled = isWait(step) ? {} : fillValue(step.arguments, () => '', STEP_PLACEHOLDER);
  if (MISTYPED.test(JSON.stringify(filled)))
    throw invalidInput(
      phrase('Write a placeholder in a value, as {examples}. In YAML, put quotes around it.', {
        examples: '{{arg.NAME}}, {{step.1}}, {{var.NAME}}',
      }),
      field,
    );
  const wrong = sourcesOf([step]).find((number) => isWait(earlier[number - 1] ?? { waitSeconds: 0 }));
  if (wrong !== undefined)
    throw invalidInput(
      phrase('{placeholder} must name an earlier step that calls a tool. The first step is number 1.', {
        placeholder: `{{step.${wrong}}}`,
      }),
      field,
    );
  if (namesIn([step], 'credential').length)
    throw invalidInput(phrase("A step cannot hold a credential. Its service gets the node's own."), field);
}
