// Puts a node's values into a program's arguments and environment.
import { mapValues } from 'es-toolkit/object';
import {
  fillText,
  type Lookup,
  nodePlaceholdersIn,
  withoutPlaceholders,
} from '../../../../contracts/placeholders.js';
import { Problem } from '../../../../platform/errors/problem.js';
import { commandLine, type ProgramConfig } from './launch.js';

const INTERPRETER =
  /(^|[\\/])((ba|da|z|k|a|fi)?sh|powershell|pwsh|node|deno|bun|python[\d.]*|perl|ruby|php)(\.exe)?$/i;
const REMOTE_SHELL = /(^|[\\/])(ssh|cmd)(\.exe)?$/i;
const SCRIPT_FLAG = /^(-[a-z]*[ce]|-p|-r|--eval|--print|eval|-command)$/i;

/** The words that an interpreter, or the shell of another machine, takes as code. */
function scriptsIn(words: string[]): string[] {
  const firstOf = (pattern: RegExp): number => words.findIndex((word) => pattern.test(word)) + 1 || Infinity;
  const [afterRemote, afterInterpreter] = [firstOf(REMOTE_SHELL), firstOf(INTERPRETER)];
  return words.filter(
    (_, index) =>
      index >= afterRemote || (index >= afterInterpreter && SCRIPT_FLAG.test(words[index - 1] ?? '')),
  );
}

/** In a script a value would be code. There it can be read from a variable. @throws Problem */
export function assertPlaceholdersFit(config: ProgramConfig): void {
  const { command, cwd, envFile } = config;
  const field = Object.entries({ command, cwd, envFile, args: scriptsIn(commandLine(config)) }).find(
    ([, value]) => nodePlaceholdersIn(value).length,
  )?.[0];
  if (field) throw new Problem('placeholder_misplaced', {}, field);
}

/** A value adds no step to a path, no option to the command, and no reference to a variable or to the home folder. */
function fillWord(template: string, lookup: Lookup, isArgument: boolean): string {
  const isPath = /[\\/]|\.[a-z]{1,5}$/i.test(withoutPlaceholders(template));
  const filled = fillText(template, lookup, (value, name) => {
    const isUnfit =
      /\0|(^|[\\/])\.\.([\\/]|$)/.test(value) ||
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
export function fillProgram(config: ProgramConfig, lookup: Lookup): ProgramConfig {
  // An argument may take a value through one of the program's variables.
  for (const word of commandLine(config)) fillWord(word, lookup, true);
  return {
    ...config,
    args: config.args.map((arg) => fillWord(arg, lookup, true)),
    env: mapValues(config.env, (value) => fillWord(value, lookup, false)),
  };
}
