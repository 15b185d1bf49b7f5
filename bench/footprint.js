// What a small board has to give: memory, a start's CPU, and disk.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { beside, compare, restedMemory } from './report.js';
import { floor, gateway, median, onNewDatabase, withRig } from './rig.js';

async function inFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), 'switchboard-bench-'));
  return Promise.resolve(work(folder)).finally(() => rmSync(folder, { recursive: true }));
}

/** A start has no child process, so the peak of the one process is the whole. */
const startsOf = (program) =>
  inFolder(async (SWITCHBOARD_HOME) => {
    const once = () =>
      withRig(program, { nodes: 1, env: { SWITCHBOARD_HOME } }, (rig) => ({
        cpu: rig.cpuMs(),
        peak: rig.peakMb(),
      }));
    const [first, ...later] = [await once(), await once(), await once(), await once()];
    return { firstPeak: first.peak, laterCpu: median(later.map(({ cpu }) => cpu)) };
  });

export async function start(release) {
  const [ours, released] = [await startsOf(gateway), release && (await startsOf(release))];
  console.log('A start, until one node has listed its tools');
  beside('peak memory of the first, MB', ours.firstPeak, released?.firstPeak);
  beside('CPU of a later one, ms', ours.laterCpu, released?.laterCpu);
}

/** They rest side by side, each after a first start but for one. */
export async function idle(release, postgres) {
  const rested = (program, env) => program && withRig(program, { nodes: 32, env }, restedMemory);
  const restarted = (SWITCHBOARD_HOME) =>
    withRig(gateway, { nodes: 1, env: { SWITCHBOARD_HOME } }, () => {}).then(() =>
      rested(gateway, { SWITCHBOARD_HOME }),
    );
  const [base, ours, later, released, onServer] = await Promise.all([
    rested(floor),
    rested(gateway),
    inFolder(restarted),
    rested(release),
    postgres && onNewDatabase(postgres, (env) => rested(gateway, env)),
  ]);
  console.log('Memory with 32 nodes after an idle minute, MB');
  compare('embedded', ours, base);
  if (released) beside('embedded', ours, released);
  compare('after a later start', later, base);
  if (onServer) compare('on a Postgres server', onServer, base);
}

const installedMb = (checkout) =>
  inFolder((folder) => {
    const run = (program, ...args) =>
      execFileSync(program, args, { cwd: folder, encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] });
    const tarball = run('npm', 'pack', '--silent', '--ignore-scripts', resolve(checkout))
      .trim()
      .split('\n')
      .at(-1);
    run('npm', 'install', '--global', '--prefer-offline', '--prefix', folder, `./${tarball}`);
    return Number.parseInt(run('du', '-sk', 'lib'), 10) / 1024;
  });

export async function size(releaseFolder) {
  console.log('The installed package');
  beside('size on disk, MB', await installedMb('.'), releaseFolder && (await installedMb(releaseFolder)));
}
