import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, scratchFolder, until } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';
import { STDIO_SERVER } from '../../support/real-services.js';

const HOME = scratchFolder();
let gateway;

beforeAll(async () => {
  gateway = await Gateway.start({
    HOME,
    SWITCHBOARD_HEALTH_CHECK_MS: '200',
    SWITCHBOARD_CONNECT_TIMEOUT_MS: '1500',
  });
});

async function startProgram(vice) {
  const STARTS_FILE = join(scratchFolder(), 'starts');
  const added = await gateway.nodeWith({
    command: process.execPath,
    args: [STDIO_SERVER, vice],
    env: { STARTS_FILE },
  });
  return { ...added, lines: () => readFileSync(STARTS_FILE, 'utf8').trim().split('\n') };
}

test('a program that never answers a ping stays up, and is not restarted', async () => {
  const { service, lines } = await startProgram('deaf-to-ping');
  await until(() => lines().filter((line) => line === 'tools/list').length > 3);
  expect(lines().filter(Number)).toHaveLength(1);
  expect((await gateway.api('GET', `/mcp-services/${service.id}`)).health).toEqual({
    ...service.health,
    state: 'up',
  });
});

test('a program has time to save when its stdin ends, before its successor starts', async () => {
  const { service, lines } = await startProgram('slow-to-save');
  await gateway.api('PATCH', `/mcp-services/${service.id}`, { cwd: HOME });
  await eventually(() => expect(lines()).toEqual([expect.any(String), 'saved', expect.any(String)]));
});

test('an error whose id is null ends the one call that is open', async () => {
  const { hear } = await startProgram('none');
  expect(await hear('about', { confuse: true })).toContain('I am confused');
});

test('~ is the home folder in its folder, its arguments and its variables', async () => {
  mkdirSync(join(HOME, 'notes'));
  const { hear } = await gateway.nodeWith({
    command: process.execPath,
    args: [STDIO_SERVER, '~/a', '--folder=~/b', 'a~b'],
    cwd: '~/notes',
    env: { FOLDER: '~/c' },
  });
  expect(JSON.parse(await hear('about'))).toMatchObject({
    cwd: join(HOME, 'notes'),
    args: [join(HOME, 'a'), `--folder=${join(HOME, 'b')}`, 'a~b'],
    env: { FOLDER: join(HOME, 'c') },
  });
});
