// Chooses the Python that runs a script.
import { delimiter, dirname, join, resolve } from 'node:path';
import { compact } from 'es-toolkit/array';
import { attempt } from 'es-toolkit/util';
import { parse as parseToml } from 'smol-toml';
import { recordIn } from '../../../../contracts/json.js';
import { isFile } from '../../../../platform/settings/env-file.js';
import { activeEnvironmentIn } from '../../../../platform/settings/python-environment.js';
import { commandLine, environmentOf, type ProgramConfig } from './launch.js';
import { folderOf, PYTHON, scriptOf, textIn } from './script.js';

/** A path, or a name with a version such as `python3.12`, is its owner's choice. */
export const ANY_PYTHON = /^(python3?|py)(\.exe)?$/i;
const UV = /(^|[\\/])uv(\.exe)?$/i;
const INLINE_DEPENDENCIES = /^# \/\/\/ script\r?\n(#.*\r?\n)*?# dependencies\b/m;

type Variables = Record<string, string>;

/** How a program is started. */
export interface Launch {
  words: [string, ...string[]];
  env: Variables;
  /** This is set if the program is a Python that is started directly. */
  python?: string;
  /** This is set if uv runs it. Its options name the script or the project that declares the dependencies. */
  uv?: { path: string; options: [string, string] };
}

export function launchOf(config: ProgramConfig, platform = process.platform): Launch {
  const words = commandLine(config, platform);
  const [program, ...args] = words;
  const env = environmentOf(config);
  const script = scriptOf(config);
  const folders = compact([script && dirname(script), config.cwd && folderOf(config)]);
  if (UV.test(program) && script) {
    const declared = uvOptionsFor(script, folders, false);
    return { words, env, uv: declared && { path: program, options: declared } };
  }
  if (!ANY_PYTHON.test(program)) return { words, env, python: PYTHON.test(program) ? program : undefined };

  const isUsable = (environment: string): boolean => Boolean(pythonIn(environment, platform));
  const own = folders.flatMap((folder) => [join(folder, '.venv'), join(folder, 'venv')]).find(isUsable);
  const options = script ? uvOptionsFor(script, folders, Boolean(own)) : undefined;
  const path = options && findOnPath('uv', env, platform);
  if (options && path) {
    // Python's own options, such as -u, cannot be given with a script that declares its dependencies.
    const rest =
      options[0] === '--script'
        ? args.slice(args.findIndex((arg) => !arg.startsWith('-')) + 1)
        : ['python', ...args];
    // uv would warn at each start that it ignores the active environment.
    const { VIRTUAL_ENV, ...others } = env;
    return { words: [path, 'run', ...options, ...rest], env: others, uv: { path, options } };
  }

  const environment = own ?? activeEnvironmentIn(env);
  const inside = environment && pythonIn(environment, platform);
  if (inside) return { words: [inside, ...args], env: withFirstOnPath(dirname(inside), env), python: inside };
  // Configs that were written on Windows say `python`, which many other systems have only as `python3`.
  const python = findOnPath(program, env, platform) ?? findOnPath('python3', env, platform) ?? program;
  return { words: [python, ...args], env, python };
}

/** Names what runs a program's script, if its command leaves that open. */
export function interpreterOf(config: ProgramConfig): string | undefined {
  if (!ANY_PYTHON.test(commandLine(config)[0])) return undefined;
  const { python, uv } = launchOf(config);
  return uv ? `${uv.path} run` : python;
}

/** An environment that uv did not make is left to its owner, since uv would change what is installed in it. */
function uvOptionsFor(script: string, folders: string[], hasOwn: boolean): [string, string] | undefined {
  if (INLINE_DEPENDENCIES.test(textIn(script))) return ['--script', script];
  const project = folders.find((folder) => {
    const [, file] = attempt(() => parseToml(textIn(join(folder, 'pyproject.toml'))));
    return 'dependencies' in recordIn(file?.project) && (!hasOwn || isFile(join(folder, 'uv.lock')));
  });
  return project ? ['--project', project] : undefined;
}

/** On Windows, conda keeps its Python at the top of an environment. */
const pythonIn = (environment: string, platform: NodeJS.Platform): string | undefined =>
  (platform === 'win32' ? ['Scripts/python.exe', 'python.exe'] : ['bin/python'])
    .map((path) => resolve(environment, path))
    .find(isFile);

/** Windows spells it `Path`. */
const pathNameIn = (env: Variables): string =>
  Object.keys(env).findLast((name) => /^path$/i.test(name)) ?? 'PATH';

/** A script that starts `python` or a tool of its environment then gets the right one. */
function withFirstOnPath(folder: string, env: Variables): Variables {
  const name = pathNameIn(env);
  return { ...env, [name]: compact([folder, env[name]]).join(delimiter) };
}

export function findOnPath(name: string, env: Variables, platform = process.platform): string | undefined {
  const files = platform === 'win32' ? ['.exe', '.bat', '.cmd'].map((ending) => name + ending) : [name];
  return compact((env[pathNameIn(env)] ?? '').split(delimiter))
    .flatMap((folder) => files.map((file) => resolve(folder, file)))
    .find(isFile);
}
