// What the package scripts share. Each wraps the last build, which `npm ci` makes, into `release/`.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export const { name, version } = JSON.parse(readFileSync('package.json', 'utf8'));

/** No registry serves this name, so a file that has it can never fetch a stranger's image. */
export const LOCAL_IMAGE = 'localhost/switchboard';

export function releasePath(file) {
  mkdirSync('release', { recursive: true });
  return resolve('release', file);
}

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'switchboard-package-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

// On Windows, npm is a script that only a shell can run.
export const npm = (args, cwd) =>
  execFileSync('npm', [...args, '--loglevel=error'], {
    cwd,
    stdio: ['ignore', 'ignore', 'inherit'],
    shell: process.platform === 'win32',
  });

/** @returns the tarball's path */
export function pack(folder) {
  npm(['pack', '--ignore-scripts', '--pack-destination', folder]);
  return join(folder, `${name}-${version}.tgz`);
}

export function refuse(message) {
  console.error(message);
  process.exit(1);
}
