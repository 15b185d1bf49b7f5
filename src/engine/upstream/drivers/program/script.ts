// Finds the owner's own code in a program's command line.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { attempt } from 'es-toolkit/util';
import { isFile } from '../../../../platform/settings/env-file.js';
import { expandHome } from '../../../../platform/settings/home-path.js';
import { commandLine, type ProgramConfig } from './launch.js';

export const PYTHON = /(^|[\\/])(python[\d.]*|py)(\.exe)?$/i;
/** These take a script of the owner's. `npx` and `uvx` take a package, and a file after it is that package's input. */
const RUNNER = /(^|[\\/])(node|bun|deno|tsx|uv|poetry|pipenv|fastmcp|mcp|(ba|z)?sh|ruby|php|perl)(\.exe)?$/i;
const SCRIPT = /\.(py|[cm]?[jt]s|sh|rb|php|pl)$/i;
const INSTALLED = /[\\/](node_modules|(site|dist)-packages)[\\/]/;
/** Each watched file costs a look at the disk twice a second. */
const MAX_SOURCES = 100;

export const folderOf = ({ cwd = '' }: ProgramConfig): string => resolve(expandHome(cwd));

/** A file that is absent or unreadable has no text. */
export const textIn = (path: string): string => attempt(() => readFileSync(path, 'utf8'))[1] ?? '';

export const namesIn = (folder: string): string[] => attempt(() => readdirSync(folder))[1] ?? [];

export const valueOf = (flag: string, args: string[]): string | undefined =>
  args[args.indexOf(flag) + 1 || args.length];

/** Gives the path of the script that a program runs, unless it runs an installed package. */
export function scriptOf(config: ProgramConfig): string | undefined {
  const [program, ...args] = commandLine(config);
  const words = PYTHON.test(program) || RUNNER.test(program) ? args : [program];
  const word = words.find((each) => each === '-m' || (SCRIPT.test(each) && !each.startsWith('-')));
  // After the script, this option is the script's own.
  const directory = valueOf('--directory', words.slice(0, words.indexOf(word ?? '')));
  const folder = resolve(folderOf(config), directory ?? '');
  const module = join(folder, ...(valueOf('-m', args) ?? '').split('.'));
  const path =
    word === '-m'
      ? [`${module}.py`, join(module, '__main__.py')].find(isFile)
      : word && resolve(folder, word);
  return path && !INSTALLED.test(path) ? path : undefined;
}

/** Gives a program's script, and the owner's files that it imports, directly or not. */
export function sourcesOf(config: ProgramConfig): string[] {
  const script = scriptOf(config);
  if (!script) return [];
  const sources = new Set([script]);
  for (const source of sources) {
    const imports = source.endsWith('.py')
      ? pythonImports(source, [dirname(script), folderOf(config)])
      : relativeImports(source);
    for (const path of imports)
      if (sources.size < MAX_SOURCES && !INSTALLED.test(path) && isFile(path)) sources.add(path);
  }
  return [...sources];
}

/** Gives each file that an import could mean. In `from a import b`, b may be a module too. */
function pythonImports(source: string, roots: string[]): string[] {
  const statements = textIn(source).matchAll(/^[ \t]*(?:from (\.*)([\w.]*) )?import (\([^()]*\)|.*)/gm);
  return [...statements].flatMap(([, dots = '', from = '', names = '']) => {
    const folders = dots ? [resolve(source, '../'.repeat(dots.length))] : roots;
    return (names.match(/[\w.*]+/g) ?? [])
      .map((name) => `${from}.${name}`.split('.'))
      .flatMap((steps) => steps.map((_, index) => join(...steps.slice(0, index + 1))))
      .flatMap((module) => [`${module}.py`, join(module, '__init__.py')])
      .flatMap((file) => folders.map((folder) => join(folder, file)));
  });
}

/** Only code counts, since a script may write to a JSON file that it imports. */
const relativeImports = (source: string): string[] =>
  [...textIn(source).matchAll(/\b(?:from|import|require)[ (]*['"](\.\.?\/[^'"\n]+)['"]/g)]
    .map(([, path = '']) => resolve(dirname(source), path))
    .flatMap((path) => (SCRIPT.test(path) ? path : [`${path}.js`, `${path}.ts`]));
