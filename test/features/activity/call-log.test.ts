import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { EventBus } from '../../../src/engine/state/event-bus.js';
import { CallLog } from '../../../src/features/activity/call-log.js';
import { log } from '../../../src/platform/logging/log.js';
import { eventually, scratchFolder, until } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';
import { newDatabase, query } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { ScriptedService } from '../../support/scripted-service.js';

const YEAR_MS = 365 * 86_400_000;

log.level = 'silent';

test('while the database is away, each record is either stored later or counted as dropped', async () => {
  const [bus, stored] = [new EventBus(), []];
  let isAway = true;
  const pool = {
    async query(_, [json]) {
      if (isAway) throw new Error('Connection terminated');
      stored.push(...JSON.parse(json).map(({ tool }) => Number(tool)));
    },
  };
  const callLog = new CallLog({ pool } as any, { subscribe() {}, publish() {} } as any, bus);
  const result = 'x'.repeat(1024 * 1024);
  const record = (n) => bus.emit('call', { tool: `${n}`, ownerId: 'admin', result } as any);

  for (let n = 0; n < 40; n++) record(n);
  expect([await callLog.flush(), callLog.dropped]).toEqual([false, 8]);
  isAway = false;
  await callLog.flush();
  record(40);
  await callLog.flush();
  expect([stored, callLog.dropped]).toEqual([[...Array(32).keys(), 40], 8]);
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
