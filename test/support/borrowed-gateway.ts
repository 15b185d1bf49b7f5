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
 * Its logs, figures and logins hold what earlier suites did, and it has no `child`. For those, use `Gateway.start`.
 */
export async function borrowGateway() {
  if (isLent)
    throw new Error('This file has borrowed the gateway already: use Gateway.start for a second one.');
  isLent = true;
  const gateway = new Gateway({
    ...DEFAULTS,
    ...MEMBERS_REACH_LOOPBACK,
    SWITCHBOARD_HOME: join(folder, 'home'),
  });
  const isNew = !existsSync(folder);
  if (isNew) await launch(gateway.env);
  gateway.url = await printed(/running at (http[^"]+)/);
  if (isNew)
    await gateway.api('POST', '/auth/setup', { code: await printed(/setup#code=(\w+)/), password: PASSWORD });

  const settings = await gateway.api('GET', '/settings');
  afterTest(async () => {
    isLent = false;
    try {
      await empty(gateway);
      await gateway.api('PATCH', '/settings', settings);
    } catch (error) {
      // Or every later suite would fail with this one.
      endLentGateway(folder);
      throw error;
    }
  });
  return gateway;
}

/** The global teardown ends the process. */
async function launch(env) {
  const DATABASE_URL = PREFERS_SERVER ? await createDatabase() : undefined;
  mkdirSync(folder);
  const log = openSync(join(folder, 'log'), 'a');
  const child = spawn(process.execPath, ['bin/switchboard.js', 'start'], {
    env: { PATH: process.env.PATH, DATABASE_URL, ...env },
    stdio: ['ignore', log, 'inherit'],
  });
  child.unref();
  writeFileSync(join(folder, 'pid'), `${child.pid}`);
}

const printed = (pattern) => until(() => pattern.exec(readFileSync(join(folder, 'log'), 'utf8'))?.[1]);

async function empty(gateway) {
  const deleteAll = async (path, isKept = (_) => false) => {
    for (const item of (await gateway.api('GET', `${path}?limit=10000`)).items)
      if (!isKept(item)) await gateway.api('DELETE', `${path}/${item.id}`);
  };
  await gateway.api('POST', '/mcp-servers/bulk', { action: 'delete', filter: {} });
  await deleteAll('/users', ({ id }) => id === FIRST_ADMIN_ID);
  await deleteAll('/mcp-services', ({ source }) => source === 'system');
  for (const path of ['/profiles', '/keys', '/conversations']) await deleteAll(path);
  for (const path of ['/alerts', '/chat-provider']) await gateway.api('DELETE', path);
}
