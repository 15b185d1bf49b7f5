// Packages stay in npx's own cache, since some programs keep their data beside their code.
import { constants } from 'node:fs';
import { access, mkdir, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { makeFolder, replaceFile } from '../../../../../platform/files.js';
import { textIn } from '../script.js';
import { cacheOf, clearUnfinished } from './npx-cache.js';
import { type PackageCommand, readLine, type Words } from './runner.js';

const OPTIONS = {
  yes: { type: 'boolean', short: 'y' },
  quiet: { type: 'boolean', short: 'q' },
  silent: { type: 'boolean', short: 's' },
  'prefer-offline': { type: 'boolean' },
  package: { type: 'string', short: 'p' },
  registry: { type: 'string' },
  loglevel: { type: 'string' },
} as const;
const FROM_REGISTRY = /^(?!.*\.(tgz|tar|tar\.gz)$)(@[\w.-]+\/)?\w[\w.-]*(@(?!\.)[^:/]*)?$/;
const PINNED = /.@\d+\.\d+\.\d+(-[\w.-]+)?$/;
/** With its own pauses, npm takes 70 s to report that there is no network. */
const QUICK_RETRIES = ['--fetch-retry-mintimeout=1000', '--fetch-retry-maxtimeout=3000'];

/** A probe has this argument, since an install script that calls npm or npx also comes to the probe's shell. */
const MARK = '--switchboard-probe';
/** npx gives this shell the command that it has chosen, so npm's rules for that need no copy here. */
const PROBE_SHELL = `#!/bin/sh
command=\${2% ${MARK}}
[ "$command" != "$2" ] || exec /bin/sh "$@"
unset npm_config_script_shell npm_config_offline npm_config_foreground_scripts
unset npm_config_fetch_retry_mintimeout npm_config_fetch_retry_maxtimeout
program=$(eval "command -v $command") || { echo "$command is not in \${PATH%%:*}" >&2; exit 127; }
exec "$npm_node_execpath" -p 'JSON.stringify({ program: process.argv[1], env: process.env })' "$program"
`;

/** @param folder holds our own files */
export function npxCommand(words: Words, folder: string): PackageCommand | undefined {
  const line = readLine(words, OPTIONS);
  if (!line) return undefined;
  const { head, command, args, valuesOf } = line;
  const packages = valuesOf('package').length ? valuesOf('package') : [command];
  if (!packages.every((each) => FROM_REGISTRY.test(each))) return undefined;
  const shell = join(folder, 'npx-shell');
  const probe = (...options: string[]): Words => [
    ...head,
    `--script-shell=${shell}`,
    ...options,
    '--',
    command,
    MARK,
  ];

  return {
    name: packages.join(', '),
    args,
    offlineProbe: probe('--offline'),
    // npx would say nothing of an install script that fails in the background.
    onlineProbe: probe('--foreground-scripts', ...QUICK_RETRIES),
    isPinnedTo: (program) => program.includes('/_npx/') && packages.every((each) => PINNED.test(each)),

    async fetchUpdate(attempt, env) {
      const cache = cacheOf(env);
      // With this option, npx fails if it would have to install anything.
      if (await attempt(probe('--yes=false', ...QUICK_RETRIES))) return;
      // npx replaces a package in place, so it installs into a spare cache that shares only the downloads. Install
      // scripts run there too, since what they ask of npm must be downloaded before the offline probe runs them.
      const spare = join(cache, '_switchboard');
      const clear = (): Promise<void> => rm(spare, { recursive: true, force: true });
      try {
        await clear();
        await mkdir(spare);
        await symlink(join(cache, '_cacache'), join(spare, '_cacache'));
        await attempt(probe(`--cache=${spare}`, ...QUICK_RETRIES));
      } finally {
        await clear();
      }
    },

    async prepare() {
      await makeFolder(dirname(shell), 0o700);
      if (textIn(shell) !== PROBE_SHELL) await replaceFile(shell, PROBE_SHELL, 0o700);
      // A disk may be mounted so that nothing on it can run.
      await access(shell, constants.X_OK);
    },

    repair: (env) => clearUnfinished(packages, env),
  };
}
