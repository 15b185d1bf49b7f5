import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { eventually, scratchFolder, serve, unique, until } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';
import { NpmRegistry } from '../../support/npm-registry.js';
import { Child } from '../../support/processes.js';
import { isRunning } from '../../support/real-services.js';

const SERVER = `#!/usr/bin/env node
const about = {
  version: require('./package.json').version,
  file: __filename,
  parent: process.ppid,
  args: process.argv.slice(2),
  cwd: process.cwd(),
  env: process.env,
};
const results = {
  initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } },
  'tools/list': { tools: [{ name: 'about', inputSchema: { type: 'object' } }] },
  'tools/call': { content: [{ type: 'text', text: JSON.stringify(about) }] },
};
require('readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] ?? {} }));
});`;

let gateway;

beforeAll(async () => {
  gateway = await Gateway.start({
    SWITCHBOARD_RETRY_FIRST_MS: '60000',
    SWITCHBOARD_RETRY_LONGEST_MS: '60000',
  });
});

/** Gives a user of npm with an empty cache, and a registry that has version 1.0.0 of `clock`. */
async function setUp(manifest = {}) {
  const registry = new NpmRegistry();
  const { close } = await serve(registry.server);
  const publish = (more) =>
    registry.publish(
      { name: 'clock', version: '1.0.0', bin: { tick: 'server.js' }, ...more },
      { 'server.js': SERVER, 'other.js': '#!/usr/bin/env node' },
    );
  publish(manifest);
  const [HOME, cwd] = [scratchFolder(), scratchFolder()];
  writeFileSync(
    join(HOME, '.npmrc'),
    `registry=${registry.url}\nupdate-notifier=false\naudit=false\nprefix=${HOME}`,
  );
  const definitionOf = (line, env = {}) => ({
    command: 'npx',
    args: line.split(' '),
    cwd,
    env: { HOME, ...env },
  });
  const start = async (line, env?, on = gateway) => {
    const { service, hear } = await on.nodeWith(definitionOf(line, env));
    expect(service.health).toMatchObject({ state: 'up' });
    const about = async () => JSON.parse(await hear('about'));
    const restart = () => on.api('POST', `/mcp-services/${service.id}/restart`).then(about);
    return { ...(await about()), service, about, restart };
  };
  const run = async (command, ...args) => {
    const child = new Child(command, args, { cwd, env: { HOME } });
    child.process.stdin.end();
    expect(await child.finished()).toMatchObject({ code: 0 });
  };
  return { registry, close, publish, HOME, cwd, definitionOf, start, run };
}

test("a package's program is the gateway's own child, with the arguments, folder and variables that npx gives", async () => {
  const { start, cwd } = await setUp();
  const { parent, args, env, ...rest } = await start("-y clock@1.0.0 --yes $HOME it's -- -p", {
    ROOM: 'hall',
  });
  expect(parent).toBe(gateway.child.process.pid);
  expect(args).toEqual(['--yes', '$HOME', "it's", '--', '-p']);
  expect(rest.cwd).toBe(cwd);
  expect(env).toMatchObject({
    ROOM: 'hall',
    INIT_CWD: cwd,
    PATH: expect.stringMatching(/^[^:]*_npx[^:]*\.bin:/),
  });
  expect(Object.keys(env).filter((name) => /offline|script_shell|retry|foreground/.test(name))).toEqual([]);
});

test.each([
  ['--yes -- clock', { clock: 'server.js', other: 'other.js' }],
  ['-y -p clock tick', { clock: 'other.js', tick: 'server.js' }],
  ['--package=clock@^1 -- tick', { clock: 'other.js', tick: 'server.js' }],
])('npx %s runs the bin that npm chooses', async (line, bin) => {
  const { start } = await setUp({ bin });
  expect((await start(line)).parent).toBe(gateway.child.process.pid);
});

test('--registry wins over .npmrc, and no password is written to the home folder', async () => {
  const [{ start, registry }, mirror] = [await setUp(), await setUp({ version: '7.0.0' })];
  const url = mirror.registry.url.replace('//', '//me:open-sesame@');
  expect((await start(`-y --registry ${url} clock`, { API_KEY: 'open-sesame-2' })).version).toBe('7.0.0');
  expect(registry.requests).toEqual([]);
  const folder = join(gateway.home, 'programs');
  for (const name of readdirSync(folder))
    expect(readFileSync(join(folder, name), 'utf8')).not.toContain('sesame');
});

test('what the runner adds to the variables is read at each start, and never stored', async () => {
  const { start, cwd } = await setUp();
  const preload = join(cwd, 'keys.cjs');
  const setKey = (key) => writeFileSync(preload, `process.env.DB ??= 'postgres://me:${key}@db/home'`);
  setKey('first-sesame');
  const { env, restart } = await start('-y clock@1.0.0', { NODE_OPTIONS: `--require ${preload}` });
  setKey('second-sesame');
  expect([env.DB, (await restart()).env.DB].join()).toMatch(/first-sesame.*second-sesame/);
  const folder = join(gateway.home, 'programs');
  for (const name of readdirSync(folder))
    expect(readFileSync(join(folder, name), 'utf8')).not.toContain('sesame');
});

test.each([
  ['a project', [], 'cwd'],
  ['the global folder', ['--global'], 'HOME'],
])('a copy in %s is preferred', async (_, flags, place) => {
  const user = await setUp();
  writeFileSync(join(user.cwd, 'package.json'), '{}');
  await user.run('npm', 'install', ...flags, 'clock');
  const { file, parent } = await user.start('-y clock');
  expect(file.replace(user[place], '')).toMatch(/^(\/lib)?\/node_modules\/clock\/server.js$/);
  expect(parent).toBe(gateway.child.process.pid);
});

test('a copy that npx installed earlier starts with no network, beside the data that it keeps', async () => {
  const { start, run, registry, HOME } = await setUp();
  await run('npx', '-y', 'clock');
  const installs = join(HOME, '.npm/_npx');
  const folder = join(installs, readdirSync(installs)[0], 'node_modules/clock');
  writeFileSync(join(folder, 'memory.json'), 'tea');
  registry.hangsOn = /./;
  const { file } = await start('-y clock');
  expect(readFileSync(join(dirname(file), 'memory.json'), 'utf8')).toBe('tea');
});

test.each(['clock@1.0.0', 'clock@latest'])(
  '%s starts with no network, though npm has lost its downloads',
  async (spec) => {
    const { start, registry, HOME } = await setUp();
    const { restart } = await start(`-y ${spec}`);
    registry.hangsOn = /./;
    rmSync(join(HOME, '.npm/_cacache'), { recursive: true });
    expect((await restart()).version).toBe('1.0.0');
  },
);

test('a package is installed again when the cache has been deleted', async () => {
  const { start, HOME } = await setUp();
  const { restart } = await start('-y clock@1.0.0');
  rmSync(join(HOME, '.npm'), { recursive: true });
  expect((await restart()).version).toBe('1.0.0');
});

test('an update is fetched in the background, and installed at the next start with no network', async () => {
  // The updates of other tests' programs would go first.
  const own = await Gateway.start();
  const { start, publish, registry, HOME } = await setUp();
  const { restart, file } = await start('-y clock@latest', {}, own);
  publish({ name: 'spring' });
  publish({ version: '2.0.0', dependencies: { spring: '1' } });
  expect((await restart()).version).toBe('1.0.0');
  await until(() => registry.requests.includes('/spring/-/1.0.0.tgz'));
  await eventually(() => expect(readdirSync(join(HOME, '.npm')).join()).not.toContain('switchboard'));
  expect(readFileSync(join(dirname(file), 'package.json'), 'utf8')).toContain('1.0.0');
  registry.hangsOn = /./;
  expect((await restart()).version).toBe('2.0.0');
}, 90_000);

test("an update's install script may use npm", async () => {
  const { start, publish, registry, HOME } = await setUp();
  const { restart } = await start('-y clock@latest', {}, await Gateway.start());
  publish({ name: 'spring' });
  publish({ version: '2.0.0', scripts: { postinstall: 'npm view spring' } });
  await until(() => registry.requests.includes('/clock/-/2.0.0.tgz'));
  await eventually(() => expect(readdirSync(join(HOME, '.npm')).join()).not.toContain('switchboard'));
  expect((await restart()).version).toBe('2.0.0');
}, 90_000);

test('an update that is known but not fetched leaves the old copy and its data', async () => {
  const { start, publish, registry, run } = await setUp();
  const { restart, file } = await start('-y clock');
  writeFileSync(join(dirname(file), 'memory.json'), 'tea');
  registry.hangsOn = /tgz/;
  publish({ version: '2.0.0' });
  await run('sh', '-c', '! npx --yes=false clock');
  expect((await restart()).version).toBe('1.0.0');
  expect(readFileSync(join(dirname(file), 'memory.json'), 'utf8')).toBe('tea');
});

test('services that start together install once, and install scripts run', async () => {
  const { start, HOME } = await setUp({
    scripts: { postinstall: 'npx -c \'echo built >> "$HOME/builds"\'' },
  });
  await Promise.all([1, 2, 3].map((room) => start(`-y clock@1.0.0 ${room}`)));
  expect(readFileSync(join(HOME, 'builds'), 'utf8')).toBe('built\n');
});

test('an install that was killed half-way is done again', async () => {
  const { start, publish, registry, HOME, cwd } = await setUp({ dependencies: { spring: '1' } });
  publish({ name: 'spring' });
  registry.hangsOn = /spring.*tgz/;
  const npx = new Child('npx', ['-y', 'clock@1.0.0'], { cwd, env: { HOME } });
  const installs = join(HOME, '.npm/_npx');
  const fileOf = (name) => join(installs, readdirSync(installs)[0], 'node_modules', name);
  await until(() => readFileSync(fileOf('clock/server.js'), 'utf8') === SERVER);
  await npx.kill();
  writeFileSync(fileOf('clock/server.js'), '');
  registry.hangsOn = undefined;
  expect((await start('-y clock@1.0.0')).version).toBe('1.0.0');
});

test('deleting a service ends its install, and a later one starts afresh', async () => {
  const { definitionOf, start, HOME } = await setUp({
    scripts: { postinstall: 'echo $$ > "$HOME/pid"; exec sleep ${PAUSE:-600}' },
  });
  const { id } = await gateway.api('POST', '/mcp-services', {
    name: unique('slow'),
    ...definitionOf('-y clock@1.0.0'),
  });
  const pid = await until(() => Number(readFileSync(join(HOME, 'pid'), 'utf8')));
  await gateway.api('DELETE', `/mcp-services/${id}`);
  await until(() => !isRunning(pid));
  await start('-y clock@1.0.0', { PAUSE: '0' });
  expect(Number(readFileSync(join(HOME, 'pid'), 'utf8'))).not.toBe(pid);
});

test.each([
  ['-y clok', /^The package clok could not be installed\..* 404 Not Found/],
  ['-y clock@3.0.0', /No matching version found for clock@3\.0\.0/],
  ['-y -p clock tock', /tock.* is not in /],
])('npx %s says what is missing', async (line, message) => {
  const { definitionOf } = await setUp();
  expect((await gateway.addService(definitionOf(line))).health.cause.message).toMatch(message);
});

test('a first start with no network says so', async () => {
  const { definitionOf, close } = await setUp();
  await close();
  const { cause } = (await gateway.addService(definitionOf('-y clock'))).health;
  expect(cause).toMatchObject({
    code: 'package_not_installed',
    message: expect.stringContaining('ECONNREFUSED'),
  });
});

test('a failed install is shown with its secrets masked', async () => {
  const { definitionOf } = await setUp({ scripts: { postinstall: 'echo "key $API_KEY" >&2; exit 1' } });
  const { id, health } = await gateway.addService(definitionOf('-y clock', { API_KEY: 'open-sesame-1234' }));
  const { lines } = await gateway.api('GET', `/mcp-services/${id}/output`);
  expect(health.cause.message).toMatch(/The installer said: key \*\*\*$/);
  expect(JSON.stringify([health, lines])).not.toContain('sesame');
});

test('an option that is not known is left to npx', async () => {
  const { start } = await setUp();
  expect((await start('-y --ignore-scripts clock')).parent).not.toBe(gateway.child.process.pid);
});

test('npx keeps its program if the home folder cannot take our files', async () => {
  const [{ start }, own] = [await setUp(), await Gateway.start()];
  writeFileSync(join(own.home, 'programs'), '');
  expect((await start('-y clock', {}, own)).parent).not.toBe(own.child.process.pid);
});
