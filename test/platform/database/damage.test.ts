import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { eventually, scratchFolder, until } from '../../support/basics.js';
import { configurationOf } from '../../support/furnished.js';
import { Gateway, switchboard } from '../../support/gateway.js';
import { addPerson, outcomeOf, withHeaders, withKey } from '../../support/people.js';
import { copyPackage } from '../../support/package-copy.js';
import { nodeWithShop } from '../../support/shop.js';

const PAGE = 8192;
const CALLS = 400;

/** A stopped gateway, with what it held and the path of each relation's file. */
let source, before, files, shop, person;

/** Runs SQL on the database of a stopped gateway, and gives the last statement's rows. */
function queryStopped(home, sql) {
  const script = `
    const postgres = await (await import('@electric-sql/pglite')).PGlite.create(process.argv[1]);
    console.log(JSON.stringify((await postgres.exec(process.argv[2])).at(-1).rows));
    await postgres.close();`;
  const args = ['--liftoff-only', '--input-type=module', '-e', script, join(home, 'database'), sql];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
}

beforeAll(async () => {
  source = await Gateway.start({ SWITCHBOARD_HOME: scratchFolder() });
  shop = await nodeWithShop(source, { place_order: { access: 'approve' } });
  person = await addPerson(source);
  await withKey(source, { name: 'Laptop' });
  await shop.hear('place_order', { item: 'tea' });
  before = await configurationOf(source);
  await source.stop();
  const relations = queryStopped(
    source.home,
    `INSERT INTO calls (at, "nodeId", "nodeName", front, tool, outcome, "durationMs", adaptations, result)
     SELECT now(), 'old', 'old', 'api', 'old', 'ok', 1, '{}',
       (SELECT string_agg(md5(call || '-' || part), '') FROM generate_series(1, CASE WHEN call % 40 = 0 THEN 300 ELSE 9 END) AS part)
     FROM generate_series(2, ${CALLS}) AS call;
     SELECT relname AS name, pg_relation_filepath(oid) AS file FROM pg_class
     UNION SELECT relname || ' toast', pg_relation_filepath(reltoastrelid) FROM pg_class`,
  );
  files = Object.fromEntries(relations.map(({ name, file }) => [name, file]));
});

let gateway;
afterEach(() => gateway?.child?.kill());

function copyOfSource() {
  const SWITCHBOARD_HOME = scratchFolder();
  cpSync(source.home, SWITCHBOARD_HOME, { recursive: true });
  return (gateway = new Gateway({ ...source.env, SWITCHBOARD_HOME }));
}

const pathOf = (name) => join(gateway.home, 'database', files[name] ?? name);
const cutShort = (name) => truncateSync(pathOf(name), Math.max(statSync(pathOf(name)).size - PAGE, 0));
const scribbleOn = (name) => writeFileSync(pathOf(name), readFileSync(pathOf(name)).fill(90, 7000, 7500));
const backups = () =>
  readdirSync(join(gateway.home, 'backups'))
    .toSorted()
    .map((name) => join(gateway.home, 'backups', name));
const setAside = () => readdirSync(gateway.home).filter((name) => name.startsWith('database-damaged-'));
const report = async () => (await gateway.api('GET', '/backup')).report;
const callCount = async () => (await gateway.api('GET', '/calls?limit=1000')).items.length;
const isLoggedIn = async () => (await withHeaders(gateway, person.headers).api('GET', '/auth')).isLoggedIn;

async function expectToWork() {
  expect(await configurationOf(gateway)).toEqual(before);
  const logged = await callCount();
  expect(await shop.hear('list_orders', {}, gateway)).toBe('Done');
  await eventually(async () => expect(await callCount()).toBe(logged + 1));
  await gateway.addNode();
}

async function refusal(env = {}) {
  const { code, errors } = await switchboard(['start'], { ...gateway.env, ...env }).finished();
  expect([code, errors]).toEqual([1, expect.stringMatching(/^[^\n]+\.\n$/)]);
  return errors;
}

test('indexes, sequences and constant files that are 8 KB short are rebuilt, and nothing is lost', async () => {
  copyOfSource();
  const names = [
    'calls_nodeId_id_idx',
    'calls_id_seq',
    'nodes_position_seq',
    'tokens_hash_key',
    'pg_enum_oid_index',
    'PG_VERSION',
    'base/5/PG_VERSION',
    'pg_hba.conf',
  ];
  for (const name of [...names, 'pg_logical/replorigin_checkpoint']) cutShort(name);
  writeFileSync(pathOf('postmaster.pid'), '');
  await gateway.launch();
  expect(gateway.child.output.match(/is rebuilt/g)).toHaveLength(names.length);
  expect([await callCount(), await isLoggedIn(), await report()]).toEqual([CALLS, true, null]);
  await expectToWork();
});

test.each([
  ['is short', () => cutShort('calls')],
  ['has short long values', () => cutShort('calls toast')],
  ['has a bad page', () => scribbleOn('calls')],
])('a call log that %s keeps its other rows, and the loss is told once', async (_, damage) => {
  copyOfSource();
  damage();
  await gateway.launch();
  expect(await callCount()).toBeGreaterThan(CALLS - 30);
  expect(await callCount()).toBeLessThan(CALLS);
  expect([await isLoggedIn(), await report()]).toMatchObject([true, { cause: 'repaired' }]);
  await expectToWork();
  await gateway.api('DELETE', '/backup/report');
  await gateway.restart();
  expect([gateway.child.output, await report()]).toEqual([expect.not.stringContaining('damaged'), null]);
});

test.each(['bindings', 'shards', 'pg_attribute', 'pg_proc', 'global/pg_control', 'pg_xact/0000'])(
  'with %s 8 KB short, the database is set aside for the automatic backup, and the loss is told',
  async (name) => {
    copyOfSource();
    cutShort(name);
    await gateway.launch();
    expect(gateway.child.output).toMatch(
      /is damaged \(.+\), and is set aside as [^]*counts of call limits are lost/,
    );
    expect([setAside().length, await isLoggedIn(), await report()]).toMatchObject([
      1,
      false,
      { cause: 'lost' },
    ]);
    await expectToWork();
  },
);

test('a table that is empty together with its indexes is not taken for whole', async () => {
  copyOfSource();
  for (const name of Object.keys(files).filter((each) => /^bindings(_.*_(key|idx)|_pkey)?$/.test(each)))
    truncateSync(pathOf(name), 0);
  await gateway.launch();
  expect([await callCount(), await report()]).toMatchObject([CALLS, { cause: 'behind' }]);
  await expectToWork();
});

test('a database that was rolled back repeats no call, and revives no key or login', async () => {
  copyOfSource();
  const folder = join(gateway.home, 'database');
  cpSync(folder, `${folder}-earlier`, { recursive: true });
  await gateway.launch();
  const [approval] = (await gateway.api('GET', '/approvals')).items;
  const earlier = shop.shop.count('tools/call');
  const orders = () => shop.shop.count('tools/call') - earlier;
  await gateway.api('POST', `/approvals/${approval.id}/approve`);
  await until(() => orders() === 1);
  await gateway.api('DELETE', `/keys/${(await gateway.api('GET', '/keys')).items[0].id}`);
  await gateway.stop();
  rmSync(folder, { recursive: true });
  renameSync(`${folder}-earlier`, folder);

  await gateway.launch();
  expect(await outcomeOf(gateway, 'POST', `/approvals/${approval.id}/approve`)).toBe('approval_not_found');
  expect([orders(), (await gateway.api('GET', '/keys')).total, await isLoggedIn()]).toEqual([1, 0, false]);
  expect([await callCount(), await report()]).toMatchObject([
    CALLS,
    { cause: 'behind', removed: { names: ['Laptop'] } },
  ]);

  const { headers } = await addPerson(gateway);
  await gateway.child.kill();
  await gateway.launch();
  expect((await withHeaders(gateway, headers).api('GET', '/auth')).isLoggedIn).toBe(true);
});

test('a database that was rolled back past only a logout is found out after a clean stop', async () => {
  const folder = join(copyOfSource().home, 'database');
  await gateway.launch();
  await until(async () => (await gateway.api('GET', '/backup')).automatic.writtenAt);
  gateway.child.process.kill('SIGSTOP');
  cpSync(folder, `${folder}-earlier`, { recursive: true });
  gateway.child.process.kill('SIGCONT');
  await withHeaders(gateway, person.headers).api('POST', '/auth/logout');
  await gateway.stop();
  rmSync(folder, { recursive: true });
  renameSync(`${folder}-earlier`, folder);
  await gateway.launch();
  expect([await isLoggedIn(), await report()]).toMatchObject([false, { cause: 'behind' }]);
});

test("a good database stays in its place when it is Switchboard's own files that are damaged", async () => {
  const TEST_PACKAGE = copyPackage();
  writeFileSync(join(TEST_PACKAGE, 'dist/embedded-worker.js'), Buffer.alloc(PAGE));
  copyOfSource();
  const errors = await refusal({ TEST_PACKAGE });
  expect([errors, setAside()]).toEqual([expect.stringContaining('reinstall Switchboard'), []]);
  await gateway.launch();
  expect([await callCount(), await isLoggedIn(), await report()]).toEqual([CALLS, true, null]);
});

describe('without a database', () => {
  beforeEach(() => rmSync(join(copyOfSource().home, 'database'), { recursive: true }));

  test('a damaged automatic backup is passed over for the one before it', async () => {
    const newest = backups().at(-1);
    writeFileSync(
      newest.replace(/\d+(?=-\d{4}-\d\d-\d\d-\w+\.json)/, '000099'),
      readFileSync(newest).subarray(0, 500),
    );
    await gateway.launch();
    expect(gateway.child.output).toMatch(/000099-.* cannot be used/);
    await expectToWork();
  });

  test('no empty gateway is made while its backups are damaged, or under another key', async () => {
    rmSync(join(gateway.home, 'secret.key'));
    expect(await refusal()).toContain('The secret key is not the one');
    for (const file of backups()) truncateSync(file, 500);
    expect(await refusal()).toContain('no automatic backup can be read');
    expect(existsSync(join(gateway.home, 'database'))).toBe(false);
  });
});

test('a damaged database with no backup is left as it is', async () => {
  rmSync(join(copyOfSource().home, 'backups'), { recursive: true });
  cutShort('global/pg_control');
  expect(await refusal()).toContain('restore a backup');
  expect([existsSync(pathOf('PG_VERSION')), setAside()]).toEqual([true, []]);
});
