import { EventEmitter } from 'node:events';
import '../../../src/app/drivers.js';
import { ServiceFailure } from '../../../src/engine/upstream/failure.js';
import { ServiceMonitor } from '../../../src/engine/upstream/service-monitor.js';
import { Problem } from '../../../src/platform/errors/problem.js';
import { log } from '../../../src/platform/logging/log.js';
import { Settings } from '../../../src/platform/settings/settings.js';
import { ManualClock } from '../../support/clock.js';

log.level = 'silent';

/** A monitor with the default intervals. `checks` has each probe with its second, and `states` each stored health. */
function watch(fields = {}) {
  const clock = new ManualClock();
  const [checks, states, saved] = [[], [], []];
  const probe = (kind) => async () => {
    checks.push(`${kind} ${clock.now() / 1000}`);
    if (client.problem) throw new ServiceFailure(client.problem, 'unsent');
    return { tools: client.tools ?? [], problems: [] };
  };
  const client: any = Object.assign(new EventEmitter(), {
    connect: async () => {},
    ping: probe('ping'),
    readCatalog: probe('catalog'),
    setHealth: (problem) => client.emit('health', problem),
  });
  const update = (changes) => void (monitor.service = { ...monitor.service, ...changes });
  const store: any = {
    saveCatalog: async (_, catalog) => {
      if (catalog) saved.push(clock.now() / 1000);
      update({ catalog: catalog ?? monitor.service.catalog, syncedAt: new Date() });
    },
    saveHealth: async (_, health) => (states.push(health.state), update({ health })),
    rewordHealth: (id, health) => store.saveHealth(id, health),
  };
  const service: any = {
    definition: { transport: 'auto' },
    catalog: {},
    health: { state: 'unknown' },
    ...fields,
  };
  const monitor = new ServiceMonitor(service, client, store, new Settings({}), clock);
  return { clock, client, monitor, checks, states, saved };
}

test('a healthy service is pinged every 30 s, its catalog is read every 10 minutes, and its health is stored once', async () => {
  const { clock, checks, states } = watch();
  await clock.advance(630_000);
  expect(checks.slice(0, 3)).toEqual(['catalog 0', 'ping 30', 'ping 60']);
  expect(checks.slice(-3)).toEqual(['ping 570', 'catalog 600', 'ping 630']);
  expect(states).toEqual(['up']);
});

test('a service that is down is tried after doubling pauses of at most 30 s, until it is back', async () => {
  const { clock, client, checks, states } = watch();
  client.problem = new Problem('connection_refused', { host: 'a' });
  await clock.advance(100_000);
  expect(checks).toEqual([0, 1, 3, 7, 15, 31, 61, 91].map((second) => `catalog ${second}`));
  client.problem = undefined;
  await clock.advance(60_000);
  expect([checks.slice(-2), states]).toEqual([
    ['catalog 121', 'ping 151'],
    ['down', 'up'],
  ]);
});

test('an announced change and an unanswered call are each checked at once', async () => {
  const { clock, client, checks } = watch();
  for (const event of ['catalogStale', 'checkNeeded']) {
    await clock.advance(5000);
    client.emit(event);
  }
  await clock.advance(0);
  expect(checks).toEqual(['catalog 0', 'catalog 5', 'ping 10']);
});

test.each([
  [5000, ['up', 'down', 'up']],
  [61_000, ['up']],
])('three sessions that are lost %d ms apart store %j', async (gapMs, stored) => {
  const { clock, client, states } = watch();
  for (let losses = 0; losses < 3; losses++) {
    await clock.advance(gapMs);
    client.emit('lost', new Problem('service_broke_off'));
  }
  await clock.advance(gapMs);
  expect(states).toEqual(stored);
});

test.each([
  [['refused'], ['unknown']],
  [['refused', 'refused'], ['unknown']],
  [['refused', 'health'], []],
])('the events %j within a minute of a failed call store %j when it is over', async (events, stored) => {
  const { clock, client, states } = watch({ health: { state: 'up', cause: null } });
  const problem = new Problem('service_http_error', { status: 402 });
  // The checks of a web service call no tool, so they say nothing of its health.
  client.setHealth = () => {};
  for (const event of ['refused', 'health', ...events])
    client.emit(event, event === 'refused' ? problem : undefined);
  await clock.advance(59_000);
  expect(states.splice(0)).toEqual(['unknown', 'up']);
  await clock.advance(120_000);
  expect(states).toEqual(stored);
});

test('a busy program is not probed, and a known one is not started', async () => {
  const busy = watch();
  busy.client.mayBeBusy = true;
  const known = watch({ definition: { transport: 'stdio' }, syncedAt: new Date(), health: { state: 'up' } });
  for (const { clock } of [busy, known]) await clock.advance(3_600_000);
  expect([busy.checks, known.checks]).toEqual([[], []]);
});

test('a sync rejects with the cause, and a monitor that is stopped checks no more', async () => {
  const { clock, client, monitor, checks } = watch();
  await clock.advance(0);
  client.problem = new Problem('service_rejected', { status: 401 });
  await expect(monitor.sync()).rejects.toBe(client.problem);
  monitor.stop();
  await clock.advance(3_600_000);
  expect(checks).toEqual(['catalog 0', 'catalog 0']);
});

test('a catalog that keeps changing is taken over ever less often, until it has come to rest', async () => {
  const { clock, client, monitor, saved } = watch();
  for (let second = 1; second <= 2000; second++) {
    await clock.advance(1000);
    client.tools = [{ name: 'time', description: `It is ${second}` }];
    client.emit('catalogStale');
  }
  expect(saved).toEqual([0, 1, 2, 3, 4, 34, 94, 214, 454, 934, 1534]);
  expect(monitor.service.catalog.isUnstable).toBe(true);

  await monitor.sync();
  expect(monitor.service.catalog.tools).toEqual(client.tools);
  await clock.advance(1_200_000);
  expect(monitor.service.catalog.isUnstable).toBeUndefined();
});

test('a retry that is asked for during a failing check follows it within a second, and adds no reading to one that passes', async () => {
  const { clock, client, monitor, checks } = watch();
  client.problem = new Problem('no_node_with_values');
  await clock.advance(40_000);
  client.connect = async () => {
    if (clock.now() > 62_000) return;
    monitor.retry();
    if (clock.now() === 62_000) client.problem = undefined;
  };
  await clock.advance(60_000);
  expect(checks.slice(6)).toEqual(['catalog 61', 'catalog 62', 'ping 92']);
});
