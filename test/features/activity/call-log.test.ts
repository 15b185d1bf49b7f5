import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { EventBus } from '../../../src/engine/state/event-bus.js';
import { CallLog } from '../../../src/features/activity/call-log.js';
import { INSERT, INSERT_NEW, NEW_IDS } from '../../../src/features/activity/call-statements.js';
import { log } from '../../../src/platform/logging/log.js';
import { eventually, scratchFolder, until } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';
import { newDatabase, query, replicable } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { ScriptedService } from '../../support/scripted-service.js';

const YEAR_MS = 365 * 86_400_000;

log.level = 'silent';

/** A call log on a database that only hands the records of each batch to `store`. */
function callLogWith(bus, preferences, store) {
  let lastId = 0;
  const client = {
    async query(text, [first] = [] as any) {
      if ([INSERT, INSERT_NEW].includes(text)) store(JSON.parse(first));
      return { rows: text === NEW_IDS ? [{ ids: Array.from({ length: first }, () => `${++lastId}`) }] : [] };
    },
    on: () => client,
    off() {},
    release() {},
  };
  const database = { pool: { ...client, connect: async () => client }, withoutSync: (work) => work(client) };
  return new CallLog(database as any, { subscribe() {}, publish() {} } as any, bus, preferences);
}

test("a member's flood of records does not push another owner's out of memory", async () => {
  const [bus, stored] = [new EventBus(), []];
  const callLog = callLogWith(bus, {}, (records) => stored.push(...records.map(({ ownerId }) => ownerId)));
  for (const ownerId of ['admin', ...Array(50_010).fill('member'), 'admin'])
    bus.emit('call', { ownerId } as any, {});
  await callLog.flush();
  expect([stored.length, stored[0], stored.at(-1), callLog.dropped]).toEqual([50_000, 'admin', 'admin', 12]);
});

test('while the database is away, each record is either stored later or counted as dropped', async () => {
  const [bus, stored] = [new EventBus(), []];
  let isAway = true;
  const callLog = callLogWith(bus, {}, (records) => {
    if (isAway) throw new Error('Connection terminated');
    stored.push(...records.map(({ tool }) => Number(tool)));
  });
  const result = 'x'.repeat(1024 * 1024 - 100);
  const record = (n) => bus.emit('call', { tool: `${n}`, ownerId: 'admin', result } as any, {});

  for (let n = 0; n < 40; n++) record(n);
  expect([await callLog.flush(), callLog.dropped]).toEqual([false, 8]);
  isAway = false;
  await callLog.flush();
  record(40);
  await callLog.flush();
  expect([stored, callLog.dropped]).toEqual([[...Array(32).keys(), 40], 8]);
});

const NO_BODIES = { arguments: null, result: null, sentArguments: null, reply: null };

test('turning bodies off erases those of the records that wait, also if it is turned on again', async () => {
  const [bus, stored, preferences] = [new EventBus(), [], { current: { storeBodies: true } }];
  const callLog = callLogWith(bus, preferences, (records) => stored.push(...records));
  const said = {
    arguments: 'diary',
    result: 'diary',
    sentArguments: 'diary',
    reply: 'diary',
    cause: 'diary',
  };
  bus.emit('call', { ownerId: 'admin', outcome: 'error', isOurCause: false, ...said } as any, {});
  for (const storeBodies of [false, true]) {
    preferences.current = { storeBodies };
    bus.emit('preferences');
  }
  await callLog.flush();
  expect(stored).toMatchObject([{ ...NO_BODIES, cause: null }]);
});

test("turning bodies off erases the stored ones and a service's words, and keeps our own causes", async () => {
  const gateway = await Gateway.start();
  const scripted = await ScriptedService.start();
  const { node, hear } = await gateway.nodeWith({ url: scripted.url });
  await hear('echo', { text: 'diary' });
  scripted.intercept = (_, response) => response.writeHead(500).end('No diary here');
  await hear('echo', { text: 'diary' });
  await gateway.call(node, 'unheard_of');
  await eventually(async () =>
    expect((await gateway.api('GET', '/calls')).items).toMatchObject([
      { outcome: 'refused' },
      { cause: expect.stringContaining('diary') },
      { result: expect.stringContaining('diary') },
    ]),
  );

  await gateway.api('PATCH', '/settings', { storeBodies: false });
  expect((await gateway.api('GET', '/calls')).items).toMatchObject([
    { ...NO_BODIES, cause: expect.stringContaining('unheard_of') },
    { ...NO_BODIES, cause: null },
    { ...NO_BODIES, outcome: 'ok' },
  ]);
});

describeWith('postgresql')('with two replicas', () => {
  test('the bodies that one could not yet store are erased when the other turns them off', async () => {
    const env = await replicable();
    const first = await Gateway.start(env);
    const node = await first.addNode();
    const second = await first.startReplica();
    await query(env.DATABASE_URL, 'ALTER TABLE node_hours RENAME TO away');
    await second.call(node, 'any', { text: 'diary' });
    await second.child.printed(/Cannot store the call log/);
    await first.api('PATCH', '/settings', { storeBodies: false });
    expect((await second.api('GET', '/settings')).storeBodies).toBe(false);
    await query(env.DATABASE_URL, 'ALTER TABLE away RENAME TO node_hours');
    await eventually(async () => expect((await first.api('GET', '/calls')).items).toMatchObject([NO_BODIES]));
  });
});

test('a call during which the clock jumps by years is logged with its true duration, and so is the next', async () => {
  const CLOCK_SHIFT = join(scratchFolder(), 'shift');
  const gateway = await Gateway.start({
    CLOCK_SHIFT,
    NODE_OPTIONS: `--import=${resolve('test/support/faults.js')}`,
  });
  const scripted = await ScriptedService.start();
  const node = await gateway.addNode({}, [await gateway.addService({ url: scripted.url })]);
  const startedAt = performance.now();
  for (const [n, years] of [5, 1].entries()) {
    const release = scripted.hold();
    const call = gateway.call(node, 'echo');
    await until(() => scripted.runs.length > n);
    writeFileSync(CLOCK_SHIFT, `${years * YEAR_MS}`);
    release();
    await call;
  }
  const { items } = await until(async () =>
    [await gateway.api('GET', '/calls')].find(({ total }) => total === 2),
  );
  for (const { durationMs } of items)
    expect(durationMs > 0 && durationMs < performance.now() - startedAt).toBe(true);
});

describeWith('postgresql')('a record that the database refuses', () => {
  test('is dropped and counted, and blocks no other', async () => {
    const DATABASE_URL = await newDatabase();
    const gateway = await Gateway.start({ DATABASE_URL });
    await query(DATABASE_URL, `ALTER TABLE calls ADD CHECK (tool <> 'refused')`);
    const node = await gateway.addNode();
    await Promise.all(
      Array.from({ length: 20 }, (_, n) => gateway.call(node, n % 7 === 3 ? 'refused' : 'fine')),
    );
    await eventually(async () =>
      expect([
        (await gateway.api('GET', '/calls')).total,
        (await gateway.api('GET', '/stats')).droppedRecords,
      ]).toEqual([17, 3]),
    );
    await gateway.child.printed(/A call record cannot be stored/);
  });
});
