// Chooses the Python that runs a script.
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { compact } from 'es-toolkit/array';
import { attempt } from 'es-toolkit/util';
import { parse as parseToml } from 'smol-toml';
import { recordIn } from '../../../../contracts/json.js';
import { isFile } from '../../../../platform/settings/env-file.js';
import { activeEnvironmentIn } from '../../../../platform/settings/python-environment.js';
import { commandLine, environmentOf, type ProgramConfig } from './launch.js';
import { folderOf, namesIn, PYTHON, scriptOf, textIn, valueOf } from './script.js';

/** A path, or a name with a version such as `python3.12`, is its owner's choice. */
export const ANY_PYTHON = /^(python3?|py)(\.exe)?$/i;
const UV = /(^|[\\/])uv(\.exe)?$/i;
const INLINE_DEPENDENCIES = /^# \/\/\/ script\r?\n(#.*\r?\n)*?# dependencies *= *\[[\s#]*['"]/m;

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
  const folders = script ? compact([dirname(script), config.cwd && folderOf(config)]) : [folderOf(config)];
  if (UV.test(program) && script) {
    const declared = uvOptionsFor(script, folders);
    return { words, env, uv: declared && { path: program, options: declared } };
  }
  if (!ANY_PYTHON.test(program)) {
    const path = basename(program) === program ? program : resolve(folderOf(config), program);
    return { words, env, python: PYTHON.test(program) ? path : undefined };
  }

  const isUsable = (environment: string): boolean => Boolean(pythonIn(environment, platform));
  // A package may work in the folder of some other project, whose environment lacks it.
  const own = folders
    .flatMap((folder) => [join(folder, '.venv'), join(folder, 'venv')])
    .filter((each) => script ?? hasModule(each, valueOf('-m', args)));
  const environment = compact([...own, activeEnvironmentIn(env)]).find(isUsable);
  const options = script ? uvOptionsFor(script, folders, environment) : undefined;
  const path = options && findOnPath('uv', env, platform);
  if (options && path) {
    // Python's own options, such as -u, cannot be given with a script that declares its dependencies.
    const at = args.findIndex((arg, index) => /\.py$/i.test(arg) || args[index - 1] === '-m');
    const rest = options[0] === '--script' ? args.slice(at + 1) : ['python', ...args];
    // uv would warn at each start that it ignores the active environment.
    const { VIRTUAL_ENV, ...others } = env;
    return { words: [path, 'run', ...options, ...rest], env: others, uv: { path, options } };
  }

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

/** An environment that uv does not manage is left to its owner, since uv would change it or download a second one. */
function uvOptionsFor(script: string, folders: string[], environment?: string): [string, string] | undefined {
  if (environment && !isManagedByUv(environment)) return undefined;
  if (INLINE_DEPENDENCIES.test(textIn(script))) return ['--script', script];
  const project = folders.find((folder) => {
    const [, file] = attempt(() => parseToml(textIn(join(folder, 'pyproject.toml'))));
    const { dependencies } = recordIn(file?.project);
    const isDeclared = Array.isArray(dependencies) && dependencies.length > 0;
    return isDeclared && (!environment || environment === join(folder, '.venv'));
  });
  return project ? ['--project', project] : undefined;
}

export const isMadeByUv = (environment: string): boolean =>
  /^uv =/m.test(textIn(join(environment, 'pyvenv.cfg')));

/** A first start that reaches no package index leaves an empty environment, and no lock file. */
const isManagedByUv = (environment: string): boolean =>
  isMadeByUv(environment) &&
  (isFile(join(environment, '../uv.lock')) ||
    !installedIn(environment).some((name) => name.endsWith('.dist-info')));

/** An editable package has only a folder such as `name-1.0.dist-info` there. */
const hasModule = (environment: string, module = ''): boolean =>
  installedIn(environment).some((name) => name.split(/[.-]/)[0] === module.split('.')[0]);

const installedIn = (environment: string): string[] =>
  ['Lib', ...namesIn(join(environment, 'lib')).map((version) => join('lib', version))].flatMap((folder) =>
    namesIn(join(environment, folder, 'site-packages')),
  );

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
