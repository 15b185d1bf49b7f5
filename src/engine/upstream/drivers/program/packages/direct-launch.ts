// Starts a package's program itself. npx or uvx would stay as its parent, and would ask the registry before each start.
import { createHash } from 'node:crypto';
import { basename, dirname, join, resolve } from 'node:path';
import { pick, pickBy } from 'es-toolkit/object';
import { codeOf, Problem } from '../../../../../platform/errors/problem.js';
import { makeFolder, replaceFile } from '../../../../../platform/files.js';
import { log } from '../../../../../platform/logging/log.js';
import type { ProgramOutput } from '../output.js';
import { ProcessGroup } from '../process-group.js';
import type { Launch } from '../python.js';
import { textIn } from '../script.js';
import { npxCommand } from './npx.js';
import { installedIn, resultOf } from './probe.js';
import type { Installed, PackageCommand, Variables, Words } from './runner.js';
import { fetchUpdateSoon } from './updates.js';
import { uvxCommand } from './uvx.js';

/** These decide which copy of a package a runner finds. */
const CHOOSING_VARIABLE = /^(PATH|HOME|NODE_OPTIONS|(NPM_CONFIG|UV|XDG)_.*)$/i;
const FIRST_ERROR = /^(npm (error|ERR!)(?! A complete log)|error:|\s*×)/;
const REASON = { lines: 4, characters: 500 };

/** The last search for each package. The next one waits for it, so that nodes which start together install once. */
const searches = new Map<string, Promise<unknown>>();

export interface Starter {
  home: string;
  cwd?: string;
  output: ProgramOutput;
  /** Starts a process that ends when the service is closed. @throws Problem if it is closed already */
  spawn(words: Words): ProcessGroup;
  /** Adds the process's stderr to the output. */
  show(group: ProcessGroup): void;
}

/** Gives the launch unchanged if it has to be left to its runner. @throws Problem if the package cannot be installed */
export async function directLaunch(launch: Launch, starter: Starter): Promise<Launch> {
  const { words, env } = launch;
  const folder = join(starter.home, 'programs');
  const command = basename(words[0]) === 'npx' ? npxCommand(words, folder) : uvxCommand(words);
  if (!command) return launch;
  try {
    await command.prepare?.();
  } catch (error) {
    log.warn(`${command.name} is left to ${words[0]}, since ${folder} cannot be used (${codeOf(error)})`);
    return launch;
  }

  const choosing = pickBy(env, (_, variable) => CHOOSING_VARIABLE.test(variable));
  const key = createHash('sha256')
    .update(JSON.stringify([command.offlineProbe, resolve(starter.cwd ?? ''), choosing]))
    .digest('hex');
  const search = (): Promise<Installed | undefined> =>
    find(command, join(folder, `${key}.json`), env, starter);
  const { name } = command;
  const searched = searches.get(name)?.then(search, search) ?? search();
  searches.set(name, searched);
  const installed = await searched.finally(() => searches.get(name) === searched && searches.delete(name));
  if (!installed) return launch;

  const programEnv = { ...env, ...installed.env };
  if (!command.isPinnedTo(installed.program))
    void fetchUpdateSoon(key, command, { cwd: starter.cwd, env }, programEnv);
  return { words: [installed.program, ...command.args], env: programEnv };
}

/** The network is used only if there is no copy. @param file holds what the last search found */
async function find(
  command: PackageCommand,
  file: string,
  env: Variables,
  starter: Starter,
): Promise<Installed | undefined> {
  const known = installedIn(textIn(file));
  // The probe may install an update over the files of a program that is still stopping.
  if (known) await ProcessGroup.predecessorsGone([known.program]);
  // If the cache cannot be written, the runner reports that itself.
  else await command.repair?.(env).catch(() => {});
  const offline = await resultOf(starter.spawn(command.offlineProbe));
  if (!offline.hasFailed) return offline.installed && remember(offline.installed, file);
  // A runner fails offline if it has lost its list of versions, or knows of a version that it has not fetched.
  if (known) {
    log.warn(`The last copy of ${command.name} is started, since its runner failed without the network`);
    return known;
  }

  const group = starter.spawn(command.onlineProbe);
  starter.show(group);
  const online = await resultOf(group);
  if (!online.hasFailed) return online.installed && remember(online.installed, file);
  throw new Problem('package_not_installed', { name: command.name, reason: reasonIn(starter.output) });
}

/** Of the variables it stores only `PATH`, since a runner also sets those of `.npmrc` and of `.env` files, which may be secret. */
async function remember(installed: Installed, file: string): Promise<Installed> {
  const text = JSON.stringify({ program: installed.program, env: pick(installed.env, ['PATH']) });
  if (text !== textIn(file))
    await makeFolder(dirname(file), 0o700)
      .then(() => replaceFile(file, text, 0o600))
      .catch((error: unknown) => log.warn(`${file} could not be written (${codeOf(error)})`));
  return installed;
}

/** A runner gives the cause first, and general advice after it. */
function reasonIn({ errorLines, lastWords }: ProgramOutput): string {
  const first = errorLines.findIndex((line) => FIRST_ERROR.test(line));
  if (first < 0) return lastWords;
  const lines = errorLines
    .slice(first, first + REASON.lines)
    .map((line) => line.replace(FIRST_ERROR, '').trim());
  return lines.join(' | ').slice(0, REASON.characters);
}
