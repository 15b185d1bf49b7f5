import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { openStorage } from '../../../build/platform/database/database.js';
import { Settings } from '../../../build/platform/settings/settings.js';
import { afterTest, freePort, scratchFolder, serve, until } from '../../support/basics.js';
import { addChannel, announce, contextOf, gatewayWithClock } from '../../support/channels.js';
import { Gateway, startEndpoint, textOf } from '../../support/gateway.js';
import { withHeaders, withKey } from '../../support/people.js';
import { EMBEDDED } from '../../support/postgres.js';
import { ScriptedService } from '../../support/scripted-service.js';

const SLEEPY = { ...EMBEDDED, SWITCHBOARD_IDLE_MS: '1000', SWITCHBOARD_LOG_LEVEL: 'debug' };

const statesOf = (gateway) => gateway.logs.flatMap(({ msg }) => /^The database (\w+)$/.exec(msg)?.[1] ?? []);
/** Postgres removes this file when it has closed in order. */
const isClosed = (home) => !existsSync(join(home, 'database/postmaster.pid'));
const asleep = (gateway) => until(() => statesOf(gateway).at(-1) === 'sleeps' && isClosed(gateway.home));

/** @returns a function that undoes it */
function keepFromOpening({ home }) {
  const file = join(home, 'database/PG_VERSION');
  renameSync(file, `${file}.away`);
  return () => renameSync(`${file}.away`, file);
}

describe('a database that sleeps', () => {
  async function open(idleMs) {
    const home = scratchFolder();
    const storage = await openStorage(
      new Settings({ SWITCHBOARD_HOME: home, SWITCHBOARD_IDLE_MS: `${idleMs}` }),
    );
    afterTest(() => storage.close());
    await storage.database.pool.query('CREATE TABLE things (n int)');
    return { home, database: storage.database, sleep: storage.database.sleep };
  }

  test('answers every write that meets it falling asleep, and waits for an open transaction', async () => {
    const { database, sleep } = await open(5);
    const states = new Set();
    for (const gapMs of [0, 4, 5, 6, 20, 200]) {
      await pause(gapMs);
      states.add(sleep.isAwake);
      await Promise.all([
        database.pool.query('INSERT INTO things VALUES (1)'),
        database.change(async (transaction) => {
          await pause(20);
          await transaction.$executeRaw`INSERT INTO things VALUES (2)`;
        }),
      ]);
    }
    expect(states).toContain(false);
    expect((await database.pool.query('SELECT sum(n)::int FROM things')).rows).toEqual([{ sum: 18 }]);
  });

  test('vacuums a table that has grown, although it has forgotten what was written', async () => {
    const { home, database } = await open(50);
    await database.pool.query(`
      CREATE TABLE pages (text text);
      INSERT INTO pages SELECT repeat('x', 1900) FROM generate_series(1, 48)`);
    await until(() => isClosed(home));
    const counted = `SELECT FROM pg_class WHERE relname = 'pages' AND reltuples = 48`;
    expect(await until(async () => (await database.pool.query(counted)).rowCount)).toBe(1);
  });

  test('runs a chore once when it wakes, however often it was asked for', async () => {
    const { home, database, sleep } = await open(50);
    await until(() => isClosed(home));
    const chore = () => database.pool.query('INSERT INTO things VALUES (1)');
    for (let hour = 0; hour < 3; hour++) await sleep.runChore(chore);
    expect(sleep.isAwake).toBe(false);
    const count = async () => (await database.pool.query('SELECT FROM things')).rowCount;
    await until(count);
    expect(await count()).toBe(1);
  });
});

describe('a gateway whose database sleeps', () => {
  test('is not woken by checks, scrapes, alerts, an open page or an endpoint that is away', async () => {
    const gateway = await Gateway.start({ ...SLEEPY, SWITCHBOARD_HEALTH_CHECK_MS: '100' });
    const service = await ScriptedService.start();
    const bound = [await gateway.addService({ url: service.url })];
    const { agent } = await gateway.connect(await startEndpoint(), [
      ...bound,
      await gateway.addService({ everyday: 'reminders' }),
    ]);
    await agent.hear('set_reminder', { text: 'tea', inMinutes: 600 });
    await addChannel(gateway, { alertAfterSeconds: 3600 });
    const away = await gateway.addNode({ address: `ws://127.0.0.1:${await freePort()}/mcp` });
    const scraper = await withKey(gateway);
    const { messages } = await gateway.listen();
    const attempts = () =>
      messages.findLast(({ event, data }) => event === 'nodes' && data.items.some(({ id }) => id === away.id))
        ?.data.items[0].failedAttempts ?? 0;
    async function watch() {
      expect((await gateway.request('GET', '/readyz')).status).toBe(200);
      expect((await scraper.request('GET', '/metrics')).status).toBe(200);
    }

    await gateway.api('POST', `/mcp-servers/${away.id}/disable`);
    await gateway.api('POST', `/mcp-servers/${away.id}/enable`);
    await until(async () => (await watch(), statesOf(gateway).at(-1) === 'sleeps'));
    const before = { states: statesOf(gateway), checks: service.received.length, attempts: attempts() };
    await until(async () => (await watch(), service.received.length > before.checks + 10));
    await until(() => attempts() > before.attempts);

    expect(statesOf(gateway)).toEqual(before.states);
    const told = attempts();
    const [listed] = (await gateway.api('GET', `/mcp-servers?q=${away.name}`)).items;
    expect(listed.failedAttempts).toBeGreaterThanOrEqual(told);
  });

  test('is not kept awake by a service whose error keeps changing, or by a wrong key', async () => {
    const gateway = await Gateway.start({ ...SLEEPY, SWITCHBOARD_RETRY_SLOW_MS: '200' });
    let failures = 0;
    const { port } = await serve(
      createServer((_, response) => response.writeHead(503).end(`Request ${++failures} failed`)),
    );
    const { service } = await gateway.nodeWith({ url: `http://127.0.0.1:${port}/mcp` });
    const stranger = withHeaders(gateway, { authorization: 'Bearer revoked' });
    const ask = async () => expect((await stranger.request('GET', '/metrics')).status).toBe(401);

    await until(async () => (await ask(), statesOf(gateway).at(-1) === 'sleeps'));
    const before = { states: statesOf(gateway), failures };
    await until(async () => (await ask(), failures > before.failures + 5));
    expect(statesOf(gateway)).toEqual(before.states);
    const numberIn = ({ health }) => Number(/Request (\d+)/.exec(health.cause.message)[1]);
    await gateway.serviceWhere(service.id, (each) => numberIn(each) > before.failures);
  });

  test('logs an error that changes in its sleep once, and stores it when it wakes', async () => {
    const gateway = await Gateway.start({ ...SLEEPY, SWITCHBOARD_RETRY_SLOW_MS: '200' });
    const failing = { text: 'Too warm', asked: 0 };
    const { port } = await serve(
      createServer((_, response) => (failing.asked++, response.writeHead(503).end(failing.text))),
    );
    const { service } = await gateway.nodeWith({ url: `http://127.0.0.1:${port}/mcp` });
    await asleep(gateway);
    Object.assign(failing, { text: 'Too cold', asked: 0 });
    await until(() => failing.asked > 10);

    expect(gateway.logs.filter(({ msg }) => msg.includes('Too cold'))).toHaveLength(1);
    await gateway.serviceWhere(service.id, ({ health }) => health.cause.message.includes('Too cold'));
  });

  test('answers calls without it, and logs them when it has opened', async () => {
    const gateway = await Gateway.start(SLEEPY);
    const service = await gateway.addService({ url: (await ScriptedService.start()).url });
    const { agent, node } = await gateway.connect(await startEndpoint(), [service]);
    const program = await withKey(gateway, { nodeId: node.id });
    await program.call(node, 'echo');
    await asleep(gateway);

    const letOpen = keepFromOpening(gateway);
    expect(await agent.hear('echo', {})).toBe('echo ran with {}');
    expect(textOf(await program.call(node, 'echo'))).toBe('echo ran with {}');
    await gateway.child.printed(/does not open/);
    expect((await gateway.request('GET', '/readyz')).status).toBe(503);
    letOpen();

    await until(async () => (await gateway.api('GET', '/calls')).total === 3);
  });

  test('does not take sleep for a stop: sockets, a running call and the backups stay as they are', async () => {
    const gateway = await Gateway.start(SLEEPY);
    const service = await ScriptedService.start();
    const { agent, node } = await gateway.connect(await startEndpoint(), [
      await gateway.addService({ url: service.url }),
    ]);
    let answer;
    service.onCall = () => new Promise((done) => (answer = () => done({ content: [] })));
    const hearing = gateway.call(node, 'echo');
    await gateway.child.printed(/Stored the calls that are still running/);
    await asleep(gateway);
    const backups = readdirSync(join(gateway.home, 'backups'));
    const before = await gateway.node(node.id);
    await asleep(gateway);

    answer();
    await hearing;
    await until(async () => (await gateway.api('GET', '/calls')).total);
    expect((await gateway.api('GET', '/calls')).items).toMatchObject([{ outcome: 'ok' }]);
    expect(await gateway.node(node.id)).toMatchObject({ lastConnectedAt: before.lastConnectedAt });
    expect(agent.tools).toBeDefined();
    expect(readdirSync(join(gateway.home, 'backups'))).toEqual(backups);
  });

  test.each(['SIGTERM', 'SIGKILL'])('has everything after a %s in its sleep', async (signal) => {
    const gateway = await Gateway.start(SLEEPY);
    const { hear } = await gateway.nodeWith({ everyday: 'lists' });
    await hear('add_to_list', { items: ['milk'] });
    await asleep(gateway);
    await gateway.child.kill(signal);
    await gateway.launch();

    expect(await hear('read_list')).toContain('milk');
    expect(gateway.logs.filter(({ level }) => ['warn', 'error'].includes(level))).toEqual([]);
  });

  test('wakes before a reminder, also after the clock has jumped', async () => {
    const { gateway, setClock } = await gatewayWithClock('2030-01-01T10:00Z', {
      ...SLEEPY,
      SWITCHBOARD_IDLE_MS: '2000',
    });
    const channel = await addChannel(gateway);
    const service = await gateway.addService({ everyday: 'reminders' });
    const node = await gateway.addNode({ channelIds: [channel.id] }, [service]);
    await gateway.call(node, 'set_reminder', { text: 'tea', at: '2030-01-01T18:00' });
    await asleep(gateway);

    const before = statesOf(gateway).length;
    setClock('2030-01-01T17:59:51Z');
    await until(() => statesOf(gateway).length > before);
    expect(channel.texts()).toEqual([]);
    setClock('2030-01-01T18:00:00Z');

    await until(() => channel.texts().length);
    expect(channel.texts()).toEqual(['Reminder: tea']);
  });

  test('wakes for a line that waits for the speaker, and not for a context without one', async () => {
    const gateway = await Gateway.start(SLEEPY);
    const service = await gateway.addService({ url: (await ScriptedService.start()).url });
    const { agent, node } = await gateway.connect(await startEndpoint(), [service]);
    await asleep(gateway);
    const letOpen = keepFromOpening(gateway);
    expect(await contextOf(gateway, node)).toEqual([]);
    letOpen();

    await announce(gateway, node, 'Dinner is ready');
    await asleep(gateway);
    expect(await agent.hear('echo', {})).toContain('Dinner is ready');
  });

  test('does not wake for a line that a channel has delivered', async () => {
    const gateway = await Gateway.start(SLEEPY);
    const service = await gateway.addService({ url: (await ScriptedService.start()).url });
    const channel = await addChannel(gateway);
    const { node } = await gateway.connect(await startEndpoint(), [service], { channelIds: [channel.id] });
    await announce(gateway, node, 'Dinner is ready');
    await until(() => channel.texts().length);
    await asleep(gateway);

    keepFromOpening(gateway);
    expect(await contextOf(gateway, node)).toEqual([]);
  });

  test('names a disk that has filled meanwhile, and opens when there is room', async () => {
    const FULL_DISK = join(scratchFolder(), 'full');
    const gateway = await Gateway.start({
      ...SLEEPY,
      FULL_DISK,
      NODE_OPTIONS: `--import=${resolve('test/support/full-disk.js')}`,
    });
    await gateway.addNode({ name: 'kitchen' });
    await asleep(gateway);
    writeFileSync(FULL_DISK, '');
    expect((await gateway.request('GET', '/api/mcp-servers')).body).toMatchObject({ code: 'disk_full' });
    rmSync(FULL_DISK);

    expect((await until(() => gateway.api('GET', '/mcp-servers'))).items).toMatchObject([
      { name: 'kitchen' },
    ]);
  });
});
