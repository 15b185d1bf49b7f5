// Puts a node's values into a program's arguments and environment.
import { mapValues } from 'es-toolkit/object';
import {
  fillText,
  type Lookup,
  nodePlaceholdersIn,
  withoutPlaceholders,
} from '../../../../contracts/placeholders.js';
import { Problem } from '../../../../platform/errors/problem.js';
import { type ProgramConfig, runsScript } from './launch.js';

/** In a shell's script a value would be code. There it can come through a variable. @throws Problem */
export function assertPlaceholdersFit({ command, args, cwd, envFile }: ProgramConfig): void {
  const field = Object.entries({ command, cwd, envFile, args: runsScript(command, args) && args }).find(
    ([, value]) => nodePlaceholdersIn(value).length,
  )?.[0];
  if (field) throw new Problem('placeholder_misplaced', {}, field);
}

/** A value adds no step to a path, no option to the command, and no reference to a variable or to the home folder. */
function fillWord(template: string, lookup: Lookup, isArgument: boolean): string {
  const isPath = /[\\/]/.test(withoutPlaceholders(template));
  const filled = fillText(template, lookup, (value, name) => {
    const isUnfit =
      value.includes('\0') ||
      (isPath && /[\\/]|^\.{1,2}$/.test(value)) ||
      (isArgument && value.includes('${'));
    if (isUnfit) throw new Problem('value_unfit', { name });
    return value;
  });
  if (template.startsWith('{{') && (isArgument ? /^(~|-(?![\d.]+$))/ : /^~\//).test(filled))
    throw new Problem('value_unfit', { name: nodePlaceholdersIn(template)[0] ?? '' });
  return filled;
}

/** @throws Problem */
export const fillProgram = (config: ProgramConfig, lookup: Lookup): ProgramConfig => ({
  ...config,
  args: config.args.map((arg) => fillWord(arg, lookup, true)),
  env: mapValues(config.env, (value) => fillWord(value, lookup, false)),
});
