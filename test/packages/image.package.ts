// This needs root, and a network that has only loopback, which `npm run test:image` gives it.
import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { parse } from 'yaml';
import { atEnd, eventually, scratchFolder } from '../support/basics.js';
import { namesOf, startEndpoint, textOf } from '../support/gateway.js';
import { startSupervisor } from '../support/home-assistant.js';
import { Child } from '../support/processes.js';
import { expectMainJob, expectUpgraded, homeOfLastRelease, Installed, START_MS } from './installed.js';

jest.setTimeout(2 * START_MS);
const buildah = (...args) => execFileSync('buildah', args, { encoding: 'utf8' }).trim();
let image, config;

beforeAll(() => {
  if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('Run this with: npm run test:image');
  const arch = process.arch === 'x64' ? 'amd64' : process.arch;
  image = buildah('pull', '--quiet', `docker-archive:release/switchboard-image-${arch}.tar`);
  config = JSON.parse(buildah('inspect', '--type', 'image', image)).Docker.config;
});

/** Runs a command in a new container, as an engine would. */
function inContainer(volume, command, options = []) {
  const container = buildah('from', '--quiet', '--add-host', 'supervisor:127.0.0.1', image);
  atEnd(() => buildah('rm', container));
  // Unlike an engine, buildah would mount a volume of its own over the given one.
  buildah('config', '--volume', '/data-', container);
  const run = ['run', '--isolation', 'chroot', '--volume', `${volume}:/data`, ...options];
  const child = new Child('buildah', [...run, container, '--', ...command]);
  const stop = () => {
    if (child.process.exitCode === null) process.kill(initOf(child.process.pid), 'SIGTERM');
    return child.exited;
  };
  return Object.assign(child, { stop });
}

const childOf = (pid) => Number(execFileSync('pgrep', ['-oP', `${pid}`]));
const initOf = (pid) => (readFileSync(`/proc/${pid}/comm`, 'utf8') === 'tini\n' ? pid : initOf(childOf(pid)));
const onVolume = (volume, options = () => []) =>
  new Installed((args = config.Cmd) => inContainer(volume, [...config.Entrypoint, ...args], options()));
const ownerOf = (...path) => statSync(join(...path)).uid;

test('with one volume and no variable, it is healthy and does the main job, not as root', async () => {
  const volume = scratchFolder();
  writeFileSync(join(volume, 'unrelated'), '');
  const gateway = await onVolume(volume).launch();
  expect([gateway.url, (await gateway.api('GET', '/auth')).package]).toEqual([
    'http://localhost:8787',
    'image',
  ]);
  expect(await inContainer(volume, config.Healthcheck.Test.slice(1)).exited).toBe(0);
  await expectMainJob(await gateway.setUp());

  const passphrase = ['--env', 'SWITCHBOARD_BACKUP_PASSPHRASE=a long passphrase'];
  expect(await inContainer(volume, ['switchboard', 'backup', '/data/backup.json'], passphrase).exited).toBe(
    0,
  );
  expect(['database', 'backup.json', 'unrelated'].map((name) => ownerOf(volume, name))).toEqual([
    1000, 1000, 0,
  ]);
  expect(await gateway.stop()).toBe(0);
});

test.each([
  ['the user of that image', 1000, 1000],
  ["a NAS's user", 1026, 1026],
  ['root', 0, 1000],
])('it upgrades a home of 0.2.0 that belongs to %s', async (_, owner, runsAs) => {
  const volume = homeOfLastRelease();
  execFileSync('chown', ['-R', `${owner}:100`, volume]);
  await expectUpgraded(await onVolume(volume).launch());
  expect(ownerOf(volume, 'lock')).toBe(runsAs);
});

test.each([0, 1026])(
  'in a shared folder of user %i, it takes over nothing of another program',
  async (owner) => {
    const volume = scratchFolder();
    mkdirSync(join(volume, 'backups'));
    writeFileSync(join(volume, 'private'), '');
    chownSync(volume, owner, 100);
    expect(await inContainer(volume, ['switchboard', '--version']).exited).toBe(0);
    expect(['.', 'backups', 'private'].map((name) => ownerOf(volume, name))).toEqual([owner || 1000, 0, 0]);
  },
);

test.each([
  ['its key', 'secret.key'],
  ['its write-ahead log', 'database/pg_wal'],
])('a user who may not open %s gets one sentence', async (_, path) => {
  const volume = scratchFolder();
  await (await onVolume(volume).launch()).stop();
  execFileSync('find', [join(volume, path), '-type', 'f', '-exec', 'chown', '0', '{}', '+']);
  const start = ['setpriv', '--reuid=1000', '--regid=1000', '--clear-groups', 'switchboard', 'start'];
  const { output, errors } = await inContainer(volume, start).finished();
  expect(output + errors).toMatch(/^The home folder \/data cannot be written \(EACCES\).*\.\nsubprocess/);
});

test('with no capabilities, it says which user to set', async () => {
  const { errors } = await inContainer(scratchFolder(), [
    'setpriv',
    '--bounding-set=-setuid,-setgid',
    'switchboard',
  ]).finished();
  expect(errors).toContain('set its user to 1000');
});

test('a volume that cannot be written gets one sentence', async () => {
  const volume = scratchFolder();
  const start = [
    'setpriv',
    '--reuid=1026',
    '--regid=100',
    '--clear-groups',
    ...config.Entrypoint,
    ...config.Cmd,
  ];
  const { code, errors } = await inContainer(volume, start).finished();
  expect(code).toBe(1);
  expect(errors).toMatch(/^The home folder \/data cannot be written \(EACCES\).*\.$/m);
});

test.each(['fastmcp', 'mcp.server.fastmcp'])("it runs an owner's script that imports %s", async (module) => {
  const volume = scratchFolder();
  const agent = (await startEndpoint()).agent('script');
  const script = `from ${module} import FastMCP
mcp = FastMCP("calculator")

@mcp.tool()
def double(amount: int) -> int:
    return amount * 2

mcp.run()
`;
  writeFileSync(join(volume, 'calculator.py'), script);
  writeFileSync(join(volume, '.env'), `MCP_ENDPOINT=${agent.address}\n`);
  chownSync(volume, 1026, 100);
  await onVolume(volume).launch(['start', '/data/calculator.py']);
  await eventually(async () => expect(await agent.hear('double', { amount: 21 })).toBe('42'), 90_000);
});

test('as the add-on, it reaches the home with each new token, and an option resets its password once', async () => {
  const addOn = parse(readFileSync('release/home-assistant/switchboard/config.yaml', 'utf8'));
  const supervisor = await startSupervisor(80);
  const volume = homeOfLastRelease();
  const setOptions = (options) => {
    writeFileSync(join(volume, 'options.json'), JSON.stringify({ ...addOn.options, ...options }, null, 2));
    chownSync(join(volume, 'options.json'), 0, 0);
    chmodSync(join(volume, 'options.json'), 0o600);
  };
  const variables = () =>
    Object.entries({ ...addOn.environment, SUPERVISOR_TOKEN: supervisor.newToken() }).flatMap((pair) => [
      '--env',
      pair.join('='),
    ]);
  setOptions({});
  const gateway = await onVolume(volume, variables).launch();
  await expectUpgraded(gateway);
  const [home] = (await gateway.api('GET', '/mcp-services?q=add-on')).items;
  const node = await gateway.addNode({}, [home]);
  const reachesHome = () =>
    eventually(async () =>
      expect(textOf(await gateway.call(node, 'intent__HassTurnOff', { area: 'Hall' }))).toBe('Hall light'),
    );
  await reachesHome();
  expect(namesOf((await gateway.api('GET', `/mcp-servers/${node.id}/tools`)).tools)).not.toContain(
    'intent__HassSetPosition',
  );

  setOptions({ reset_password: true });
  await (await gateway.restart()).setUp();
  await reachesHome();
  await gateway.restart();
  expect((await gateway.api('GET', '/auth')).isLoggedIn).toBe(true);
  expect(gateway.child.output).toContain('The password was reset before');
});
