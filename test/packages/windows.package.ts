import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { jest } from '@jest/globals';
import { eventually, freePort, scratchFolder, serve, until } from '../support/basics.js';
import { startEndpoint } from '../support/gateway.js';
import {
  expectMainJob,
  expectUpgraded,
  homeOfLastRelease,
  Installed,
  PASSWORD,
  START_MS,
} from './installed.js';
import { startRegistry } from './registry.js';
import { Wine, windowsPath, WITHOUT_KEEP_ALIVE } from './wine.js';

jest.setTimeout(2 * START_MS);
const RUN = String.raw`HKCU\Software\Microsoft\Windows\CurrentVersion\Run`;
const NODE = /^[^\0]*node(\.exe)?\0/i;
let wine, unzipped, opened;

function folderNamed(name) {
  const folder = join(scratchFolder(), name);
  mkdirSync(folder);
  return folder;
}

beforeAll(async () => {
  wine = new Wine();
  // A second download gets such a name.
  unzipped = folderNamed('下载 switchboard (1)');
  execFileSync('unzip', ['-q', resolve('release/switchboard-windows-x64.zip'), '-d', unzipped]);
  const browser = join(scratchFolder(), 'browser.cmd');
  opened = join(browser, '../opened.txt');
  writeFileSync(browser, `@echo %1 > ${windowsPath(opened)}\r\n`);
  const handler = ['reg', 'add', String.raw`HKCR\http\shell\open\command`, '/ve', '/f', '/d'];
  execFileSync('wine', [...handler, `cmd /c ${windowsPath(browser)} "%1"`], {
    env: wine.env,
    stdio: 'ignore',
  });
});

async function newUser(home = folderNamed('我的 家')) {
  const env = {
    SWITCHBOARD_HOME: windowsPath(home),
    SWITCHBOARD_PORT: `${await freePort()}`,
    SWITCHBOARD_BACKUP_PASSPHRASE: 'a long passphrase',
  };
  const run = (args = []) => wine.console(['Switchboard.cmd', ...args], { cwd: unzipped, env });
  return { env, run, gateway: new Installed(run) };
}

const expectOpened = (url) => eventually(() => expect(readFileSync(opened, 'utf8')).toContain(`"${url}"`));

test('a double-click opens the set-up page, and it does the main job in a home with a space and Chinese', async () => {
  const { gateway, run } = await newUser();
  await gateway.launch();
  await expectOpened(/http:\S+code=\w+/.exec(gateway.child.output)[0]);
  expect((await gateway.api('GET', '/auth')).package).toBe('windows');
  await expectMainJob(await gateway.setUp());
  await expectOpened(gateway.url);

  rmSync(opened);
  const second = run(['start', '--open', '--port', '0']);
  await second.printed(/Another Switchboard is using the home folder [^]*我的 家[^]*Press any key/);
  await expectOpened(gateway.url);
  await second.type('\r');
});

test('it upgrades the home of 0.2.0, and a backup of it restores into another home', async () => {
  const { gateway, run } = await newUser(homeOfLastRelease(folderNamed('旧的 家')));
  await expectUpgraded(await gateway.launch(['start']));
  const file = windowsPath(join(folderNamed('备份 文件'), 'backup.json'));
  expect((await run(['backup', file]).finished()).code).toBe(0);

  const other = await newUser();
  expect((await other.run(['restore', file]).finished()).code).toBe(0);
  await (await other.gateway.launch(['start'])).logIn('/api/auth/login', { password: 'fixture password' });
  expect((await other.gateway.api('GET', '/mcp-servers')).items[0].name).toBe('厨房');
});

test("a script gets its Python-style .env, as Notepad saves it, and the package's Node", async () => {
  const agent = (await startEndpoint()).agent('windows');
  const folder = folderNamed('我的 脚本');
  copyFileSync('test/support/stdio-server.js', join(folder, 'tools.mjs'));
  const lines = [`export MCP_ENDPOINT=${agent.address}`, 'FRUIT=Plum#2024 # 水果', 'ROOM="${FRUIT} 客厅"'];
  writeFileSync(join(folder, '.env'), `\ufeff${lines.join('\r\n')}\r\n`);
  await (await newUser()).gateway.launch(['start', windowsPath(join(folder, 'tools.mjs'))]);
  await eventually(async () => {
    const { env, cwd } = JSON.parse(await agent.hear('about', {}));
    expect([env.FRUIT, env.ROOM, cwd]).toEqual(['Plum#2024', 'Plum#2024 客厅', windowsPath(folder)]);
  });
});

test('npx runs a package, and no way of stopping leaves its program behind', async () => {
  const { gateway } = await newUser();
  await (await gateway.launch(['start'])).setUp();
  const programs = () => wine.processes(/stubborn/);
  const env = { NPM_CONFIG_REGISTRY: await startRegistry('main.cmd'), NODE_OPTIONS: WITHOUT_KEEP_ALIVE };
  const { hear, service } = await gateway.nodeWith({
    command: 'npx',
    args: ['-y', 'noisy', 'stubborn'],
    env,
  });
  const runs = () => eventually(async () => expect(await hear('about', { bytes: 3 })).toBe('xxx'), 90_000);
  await runs();

  expect(programs()).not.toEqual([]);
  await gateway.api('POST', `/mcp-services/${service.id}/disable`);
  await until(() => programs().length === 0);

  await gateway.api('POST', `/mcp-services/${service.id}/enable`);
  await runs();
  await gateway.stop();
  await until(() => wine.processes(NODE).length === 0);

  await gateway.launch(['start']);
  await runs();
  for (const pid of wine.processes(/^[^\0]*node\.exe\0[^\0]*switchboard\.js/)) process.kill(pid, 'SIGKILL');
  await until(() => wine.processes(NODE).length === 0);
});

test('it can be set to start with Windows, the entry starts it, and a restore of the old setting removes the entry', async () => {
  const { gateway, run } = await newUser();
  await (await gateway.launch(['start'])).setUp();
  const backup = windowsPath(join(scratchFolder(), 'backup.json'));
  await run(['backup', backup]).finished();
  await gateway.api('PATCH', '/settings', { startsWithWindows: true });
  const [line] = /cmd \/c set[^\r\n]*--port \d+/.exec(await wine.output('reg', 'query', RUN));
  await gateway.stop();
  await until(() => wine.processes(NODE).length === 0);

  // Windows runs the entry as it is written, from some other folder.
  const start = `child_process.spawn('cmd', [process.env.LINE.slice(4)], { windowsVerbatimArguments: true, stdio: 'inherit', cwd: 'C:/' }); setInterval(() => {}, 1000)`;
  const desktop = wine.console([String.raw`node\node.exe`, '-e', start], {
    cwd: unzipped,
    env: { LINE: line },
  });
  await eventually(() => gateway.logIn('/api/auth/login', { password: PASSWORD }), START_MS);
  await desktop.stop();
  for (const pid of wine.processes(NODE)) process.kill(pid, 'SIGKILL');
  await until(() => wine.processes(NODE).length === 0);

  expect((await run(['restore', backup, '--force']).finished()).code).toBe(0);
  await gateway.launch(['start']);
  await eventually(async () => expect(await wine.output('reg', 'query', RUN)).not.toContain('Switchboard'));
});

test('a port that is taken gets one sentence, and the window stays open', async () => {
  const { run, env } = await newUser();
  await serve(createServer(), Number(env.SWITCHBOARD_PORT));
  const window = run();
  await window.printed(/Port \d+ is already in use[^]*Press any key/);
  expect(await window.type('\r')).toBe(1);
});

test('opened inside its zip file, it says to extract that', async () => {
  const folder = scratchFolder();
  copyFileSync(join(unzipped, 'Switchboard.cmd'), join(folder, 'Switchboard.cmd'));
  const window = wine.console(['Switchboard.cmd'], { cwd: folder });
  await window.printed(/Extract All[^]*Press any key/);
  expect(await window.type('\r')).toBe(1);
});
