import { mkdirSync, readdirSync, truncateSync, utimesSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { scratchFolder } from '../../support/basics.js';
import { Gateway, switchboard } from '../../support/gateway.js';
import { copyPackage } from '../../support/package-copy.js';
import { KEYS, releasedHome } from '../../support/released.js';

const databasesIn = (home) => readdirSync(home).filter((name) => /^(database|creating)/.test(name));

test('an empty database that is cut short is blamed on the install, and the next start clears up after it', async () => {
  const [TEST_PACKAGE, SWITCHBOARD_HOME] = [copyPackage(), scratchFolder()];
  truncateSync(join(TEST_PACKAGE, 'prisma/empty-database.tgz'), 1_000_000);
  const { code, errors } = await switchboard(['start', '--port', '0'], {
    TEST_PACKAGE,
    SWITCHBOARD_HOME,
  }).finished();
  expect([code, errors]).toEqual([
    1,
    expect.stringMatching(/^The empty database cannot be unpacked .*reinstall.*\n$/),
  ]);

  mkdirSync(join(SWITCHBOARD_HOME, 'creating-killed'));
  await (await Gateway.start({ SWITCHBOARD_HOME })).addNode();
  expect(databasesIn(SWITCHBOARD_HOME)).toEqual(['database']);
});

test('a lack of memory is named, and the database is not taken for damaged', async () => {
  const SWITCHBOARD_HOME = releasedHome();
  const NODE_OPTIONS = `--import=${resolve('test/support/no-memory.js')}`;
  const { code, errors } = await switchboard(['start', '--port', '0'], {
    ...KEYS,
    SWITCHBOARD_HOME,
    NODE_OPTIONS,
  }).finished();
  expect([code, errors]).toEqual([1, expect.stringMatching(/^There is too little memory.*\n$/)]);
  expect(databasesIn(SWITCHBOARD_HOME)).toEqual(['database']);
});

test('the lock of a start that crashed before the clock was set back does not stop the next', async () => {
  const SWITCHBOARD_HOME = scratchFolder();
  const [lock, nextYear] = [join(SWITCHBOARD_HOME, 'starting.lock'), Date.now() / 1000 + 365 * 86_400];
  mkdirSync(lock);
  utimesSync(lock, nextYear, nextYear);
  expect((await (await Gateway.start({ SWITCHBOARD_HOME })).request('GET', '/readyz')).status).toBe(200);
});
