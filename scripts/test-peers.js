// Installs the real programs that `test/peers` runs against into `.peers`, and runs those suites.
// Home Assistant needs Python 3.14: that on the path, or else conda-forge's through micromamba.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

const FOLDER = resolve('.peers');
const python = `${FOLDER}/bin/python`;
const scriptsPython = `${FOLDER}/scripts/bin/python`;

const run = (command, args) => execFileSync(command, args, { stdio: 'inherit' });
const isInstalled = (command) => spawnSync(command, ['--version']).status === 0;

if (!existsSync(python)) {
  if (isInstalled('python3.14')) run('python3.14', ['-m', 'venv', FOLDER]);
  else if (isInstalled('micromamba'))
    run('micromamba', [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      FOLDER,
      '-c',
      'conda-forge',
      'python=3.14',
      'pip',
    ]);
  else throw new Error('Home Assistant needs Python 3.14: install python3.14 or micromamba.');
}
if (!existsSync(scriptsPython)) run(python, ['-m', 'venv', `${FOLDER}/scripts`]);
const install = (into, list) =>
  run(into, ['-m', 'pip', 'install', '--quiet', '--root-user-action=ignore', '-r', `test/peers/${list}`]);
install(python, 'requirements.txt');
install(scriptsPython, 'requirements-scripts.txt');

const jest = ['run', 'test:built', '--', '--testMatch', '**/*.peer.ts', ...process.argv.slice(2)];
const env = { ...process.env, PEERS_PYTHON: python, SCRIPTS_PYTHON: scriptsPython };
process.exitCode = spawnSync('npm', jest, { stdio: 'inherit', env }).status ?? 1;
