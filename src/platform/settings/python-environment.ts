// The Python environment that a shell has activated.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from './settings.js';

export const activeEnvironmentIn = ({ VIRTUAL_ENV, CONDA_PREFIX }: Environment): string | undefined =>
  VIRTUAL_ENV || CONDA_PREFIX || undefined;

/**
 * Makes an earlier start's environment the active one among these variables, unless a person has activated another.
 * Conda activates `base` in every new terminal, so that one is nobody's choice.
 */
export function reactivate(variables: NodeJS.ProcessEnv, earlier: string | undefined): void {
  const isChosen =
    variables.VIRTUAL_ENV || (variables.CONDA_PREFIX && variables.CONDA_DEFAULT_ENV !== 'base');
  if (isChosen || !earlier || !existsSync(earlier)) return;
  variables[existsSync(join(earlier, 'conda-meta')) ? 'CONDA_PREFIX' : 'VIRTUAL_ENV'] = earlier;
}
