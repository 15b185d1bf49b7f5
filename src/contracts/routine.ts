// A routine, as the gateway and the dashboard both read it. docs/routines.md describes its fields.
import type { JsonObject } from './json.js';
import type { Translate } from './language.js';
import { placeholdersIn, STEP_PLACEHOLDER } from './placeholders.js';

export const MAX_STEPS = 20;
export const MAX_WAIT_SECONDS = 86_400;
/** A run waits this long in all before it answers. After a longer wait, the rest goes on later. */
export const SHORT_WAIT_SECONDS = 5;

/** No step may be this tool, and no call for later. */
export const RUN_LATER = 'run_later';

export interface CallStep {
  /** The service's id, or else its name. */
  serviceId: string;
  /** The tool's name at its service. */
  tool: string;
  arguments: JsonObject;
  onFailure: 'stop' | 'continue';
  isTold: boolean;
}

export interface WaitStep {
  waitSeconds: number;
}

export type Step = CallStep | WaitStep;

export interface Routine {
  name: string;
  description: string;
  parameters?: { properties?: Record<string, JsonObject>; required?: string[] } & JsonObject;
  steps: Step[];
}

export const isWait = (step: Step): step is WaitStep => 'waitSeconds' in step;

/** What follows `arg.`, `step.` or the like in the placeholders of these steps. */
export const namesIn = (steps: Step[], kind: string): string[] =>
  placeholdersIn(
    steps.map((step) => (isWait(step) ? null : step.arguments)),
    STEP_PLACEHOLDER,
  ).flatMap((name) => (name.startsWith(`${kind}.`) ? name.slice(kind.length + 1) : []));

/** The numbers of the steps whose results these steps use. The first step is number 1, and a wait counts too. */
export const sourcesOf = (steps: Step[]): number[] => namesIn(steps, 'step').map(Number);

export function sayDuration(seconds: number, t: Translate): string {
  if (seconds % 3600 === 0)
    return t('{count, plural, one {# hour} other {# hours}}', { count: seconds / 3600 });
  return seconds % 60 === 0
    ? t('{count, plural, one {# minute} other {# minutes}}', { count: seconds / 60 })
    : t('{count, plural, one {# second} other {# seconds}}', { count: seconds });
}

/** A step as it is listed to whoever must agree. @param what its summary or its arguments */
export function sayStep(
  {
    number,
    tool,
    afterSeconds,
    isKnown,
  }: { number: number; tool: string; afterSeconds: number; isKnown: boolean },
  what: string,
  t: Translate,
): string {
  const step = afterSeconds
    ? t('step {number}, after {duration}: {tool} ({what})', {
        number,
        duration: sayDuration(afterSeconds, t),
        tool,
        what,
      })
    : t('step {number}: {tool} ({what})', { number, tool, what });
  return isKnown ? step : t('{step}, which is checked when its turn comes', { step });
}
