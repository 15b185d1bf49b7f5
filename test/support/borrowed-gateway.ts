// A start costs more than most suites do, so each of Jest's workers keeps one gateway and lends it to suite after suite.
import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FIRST_ADMIN_ID } from '../../src/contracts/first-admin.js';
import { afterTest, until } from './basics.js';
import { DEFAULTS, Gateway } from './gateway.js';
import { endLentGateway } from './global-teardown.js';
import { MEMBERS_REACH_LOOPBACK, PASSWORD } from './people.js';
import { createDatabase, PREFERS_SERVER } from './postgres.js';

const folder = join(process.env.TEST_SCRATCH, `lent-${process.env.JEST_WORKER_ID}`);
let isLent = false;

/**
 * A gateway with no nodes, profiles, keys or services of a user's, and with only the first admin, whose password is
 * `PASSWORD`. Members may reach loopback. It goes back when the test ends, or from `beforeAll` when the file does.
 * Its call log, figures, audit log and logins hold what earlier suites did, and it has no `child`. A test that reads
 * those for the whole gateway, as the Activity screen does, needs `Gateway.start`.
 */
export async function borrowGateway() {
  if (isLent)
    throw new Error('This file has borrowed the gateway already: use Gateway.start for a second one.');
  const gateway = new Gateway({
    ...DEFAULTS,
    ...MEMBERS_REACH_LOOPBACK,
    SWITCHBOARD_HOME: join(folder, 'home'),
  });
  isLent = true;
  let settings;
  afterTest(async () => {
    isLent = false;
    if (settings) await reset(gateway, settings).catch(giveUp);
  });
  const isNew = !existsSync(folder);
  if (isNew) await launch(gateway.env);
  settings = await connect(gateway, isNew).catch(giveUp);
  return gateway;
}

const readLog = () => readFileSync(join(folder, 'log'), 'utf8');
const printed = (pattern) => until(() => pattern.exec(readLog())?.[1], 90_000);

/** Leaves the next suite to start another gateway. */
function giveUp(error) {
  const log = readLog().slice(-2000);
  endLentGateway(folder);
  throw new Error(`The lent gateway failed: ${error.message}\n${log}`);
}

/** Resolves with its settings. */
async function connect(gateway, isNew) {
  gateway.url = await printed(/running at (http[^"]+)/);
  if (isNew)
    await gateway.api('POST', '/auth/setup', { code: await printed(/setup#code=(\w+)/), password: PASSWORD });
  return gateway.api('GET', '/settings');
}

/** The global teardown ends the process. */
async function launch(env) {
  const DATABASE_URL = PREFERS_SERVER ? await createDatabase() : undefined;
  mkdirSync(folder);
  const log = openSync(join(folder, 'log'), 'a');
  const child = spawn(process.execPath, ['bin/switchboard.js', 'start'], {
    env: { PATH: process.env.PATH, DATABASE_URL, ...env },
    stdio: ['ignore', log, log],
  });
  child.unref();
  writeFileSync(join(folder, 'pid'), `${child.pid}`);
}

async function reset(gateway, settings) {
  const deleteAll = async (path, isKept = (_) => false) => {
    for (const item of (await gateway.api('GET', `${path}?limit=10000`)).items)
      if (!isKept(item)) await gateway.api('DELETE', `${path}/${item.id}`);
  };
  await gateway.api('POST', '/mcp-servers/bulk', { action: 'delete', filter: {} });
  await deleteAll('/users', ({ id }) => id === FIRST_ADMIN_ID);
  await deleteAll('/mcp-services', ({ source }) => source === 'system');
  for (const path of ['/profiles', '/keys', '/conversations']) await deleteAll(path);
  for (const path of ['/alerts', '/chat-provider']) await gateway.api('DELETE', path);
  await gateway.api('PATCH', '/settings', settings);
}
