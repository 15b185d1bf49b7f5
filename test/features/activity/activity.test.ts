import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { eventually, until } from '../../support/basics.js';
import { Gateway, startEndpoint } from '../../support/gateway.js';
import { newDatabase, onBothDatabases, query, startPostgres } from '../../support/postgres.js';
import { describeWith, programs } from '../../support/programs.js';
import { say, ScriptedService, tool } from '../../support/scripted-service.js';

async function setUp(env?, fields?) {
  const [gateway, endpoint, scripted] = await Promise.all([
    Gateway.start(env),
    startEndpoint(),
    ScriptedService.start(['echo', tool('get_weather', { days: { type: 'integer' } })]),
  ]);
  const service = await gateway.addService({
    name: 'home "1"',
    url: scripted.url,
    headers: { 'X-Key': 'service-secret' },
  });
  const logged = (query, count) =>
    until(
      async () => [await gateway.api('GET', `/calls?${query}`)].find(({ total }) => total === count)?.items,
    );
  return {
    gateway,
    endpoint,
    scripted,
    service,
    logged,
    ...(await gateway.connect(endpoint, [service], fields)),
  };
}

onBothDatabases('activity', (environment) => {
  let shared;

  beforeAll(async () => {
    shared = await setUp(await environment());
  });

  afterEach(() => shared.gateway.api('PATCH', '/settings', { storeBodies: true }));

  /** A new node on the shared gateway, for a test that reads only what concerns that node. */
  async function withOwnNode() {
    const endpoint = await startEndpoint();
    return { ...shared, endpoint, ...(await shared.gateway.connect(endpoint, [shared.service])) };
  }

  test('a call is logged with what came in, what went out and what was adapted, masked and clipped', async () => {
    const { scripted, service, agent, node, logged } = await withOwnNode();
    scripted.onCall = () => say(`\0\ud800${'晴。'.repeat(5000)}`);
    await agent.call('home_1_get_weather', { days: '3', password: 'abc', note: 'service-secret' });
    const [call] = await logged(`nodeId=${node.id}`, 1);
    expect(call).toMatchObject({
      nodeId: node.id,
      nodeName: node.name,
      front: 'endpoint',
      serviceId: service.id,
      tool: 'home_1_get_weather',
      outcome: 'ok',
      cause: null,
    });
    expect(call.adaptations).toEqual(['cut', 'renamed', 'arguments']);
    expect([call.arguments, call.sentArguments]).toEqual([
      '{"days":"3","password":"***","note":"***"}',
      '{"days":3,"password":"***","note":"***"}',
    ]);
    expect(call.result).toMatch(/^.{4000}… \(\d+ characters\)$/s);
    expect(call.reply).toMatch(/ticket \w+$/);
  });

  test('with bodies off, nothing that was said is stored', async () => {
    const { gateway, scripted, agent, logged } = await withOwnNode();
    await gateway.api('PATCH', '/settings', { storeBodies: false });
    scripted.onCall = () => Promise.reject(new Error('Cannot play private song'));
    await agent.call('echo', { song: 'private song' });
    expect(JSON.stringify(await logged('outcome=failed', 1)) + gateway.child.output).not.toContain('private');
  });

  test('history has each loss with its cause, and the time after a crash is not counted as up', async () => {
    const { gateway, endpoint, agent, node } = await withOwnNode();
    const history = () => gateway.api('GET', `/mcp-servers/${node.id}/history`);
    expect(await history()).toMatchObject({ total: 1, uptime24h: 1 });
    agent.drop(4004, 'Busy');
    await until(async () => (await history()).total === 2);
    expect((await gateway.api('GET', `/heartbeats?ids=${node.id}`)).items[0].beats.slice(-2)).toEqual([
      'none',
      'mixed',
    ]);

    // Statuses commit without waiting for the disk, and a change takes them there.
    await gateway.addNode();
    await gateway.child.kill('SIGKILL');
    const diedAt = new Date().toISOString();
    await endpoint.close();
    await gateway.launch();
    // On a server, the connection ends with the dead process's lease.
    const { items, uptime24h, uptime30d } = await until(async () =>
      [await history()].find((each) => each.items[0].cause),
    );
    expect(items.map(({ cause }) => cause.code)).toEqual(['gateway_crashed', 'endpoint_closed']);
    expect(items[0].disconnectedAt <= diedAt).toBe(true);
    for (const share of [uptime24h, uptime30d]) expect(share > 0 && share < 1).toBe(true);
  });
});

test('a slow call is logged when it ends, and the filters find each call', async () => {
  const { gateway, scripted, service, agent, logged } = await setUp({}, { deadlineMs: 1000 });
  await agent.call('home_1_get_weather');
  const [earlier] = await logged('', 1);
  scripted.onCall = () => ({ ...say('No such room'), isError: true });
  const release = scripted.hold();
  await agent.call('echo');
  release();
  const [slow] = await logged('outcome=error', 1);
  expect(slow).toMatchObject({ adaptations: ['ticket'], cause: 'No such room' });
  expect(slow.durationMs).toBeGreaterThanOrEqual(990);

  const other = await gateway.addNode();
  await gateway.call(other, '100%');
  expect(await logged(`nodeId=${other.id}`, 1)).toMatchObject([
    { front: 'api', outcome: 'refused', serviceId: null },
  ]);
  for (const [query, count] of [
    [`serviceId=${service.id}`, 2],
    ['tool=echo', 1],
    [`from=${slow.at}`, 2],
    [`to=${earlier.at}`, 1],
    ['q=%25', 1],
    ['q=WEATHER', 1],
    ['limit=1', 3],
  ])
    await logged(query, count);
});

test('the log is pruned by count, and the rolled-up figures outlast it', async () => {
  const { gateway, scripted, agent, logged } = await setUp();
  // The calls that pruning takes first: one that is fine, one with an error, one failed and one refused.
  await agent.call('home_1_get_weather');
  scripted.onCall = () => ({ ...say('No such room'), isError: true });
  await agent.call('echo');
  scripted.onCall = () => Promise.reject(new Error('No signal'));
  await agent.call('echo');
  await gateway.call(await gateway.addNode(), 'unknown');
  await logged('', 4);

  await gateway.api('PATCH', '/settings', { retentionCalls: 100 });
  scripted.onCall = () => say('fine');
  for (let batch = 0; batch < 2; batch++)
    await Promise.all(Array.from({ length: 60 }, () => agent.call('echo')));
  await eventually(async () => {
    const { series, slowest, mostFailing } = await gateway.api('GET', '/stats?range=30d');
    expect(series.at(-1)).toMatchObject({ calls: 124, failures: 3 });
    expect([slowest.length, mostFailing]).toMatchObject([2, [{ tool: 'echo', calls: 122, failures: 2 }]]);
    expect((await gateway.api('GET', '/calls')).total).toBeLessThanOrEqual(105);
  });
});

describeWith('postgresql')('old records', () => {
  test('are pruned by age', async () => {
    const DATABASE_URL = await newDatabase();
    const { gateway, agent, logged } = await setUp({ DATABASE_URL });
    for (const name of ['echo', 'other']) await agent.call(name);
    await logged('', 2);
    await query(DATABASE_URL, `UPDATE calls SET at = now() - interval '8 days' WHERE tool = 'other'`);
    await gateway.api('PATCH', '/settings', { retentionDays: 7 });
    expect(await logged('', 1)).toMatchObject([{ tool: 'echo' }]);
  });
});

describeWith('prometheus')('metrics', () => {
  test('promtool accepts them, and they name no node', async () => {
    const { gateway, agent, node, logged } = await setUp();
    await agent.call('echo');
    agent.drop();
    await Promise.all([agent.listed(), logged('', 1)]);
    const { text } = await gateway.request('GET', '/metrics');
    execFileSync(programs.prometheus, ['check', 'metrics'], { input: text });
    for (const line of [
      'nodes{status="connected"} 1',
      'reconnects_total 1',
      'service_up{service="home \\"1\\""} 1',
      'calls_total{service="home \\"1\\"",outcome="ok"} 1',
      'call_duration_seconds_count{service="home \\"1\\""} 1',
      'dropped_records_total 0',
    ]) {
      expect(text).toContain(`\nswitchboard_${line}\n`);
    }
    expect(text).not.toMatch(new RegExp(`${node.id}|${node.name}`));
  });
});

describeWith('postgresql')('when the database is away', () => {
  test('calls go on, the API says 503, and their records are stored later', async () => {
    const postgres = await startPostgres();
    const { gateway, agent, logged } = await setUp({ DATABASE_URL: await postgres.newDatabase() });
    await postgres.stop();
    expect((await gateway.request('GET', '/api/calls')).body.code).toBe('database_away');
    expect((await gateway.request('GET', '/readyz')).status).toBe(503);

    const heard = await Promise.all(Array.from({ length: 50 }, () => agent.hear('echo')));
    expect(heard).toEqual(Array(50).fill('echo ran with {}'));
    await gateway.child.printed(/Cannot store the call log/);
    await postgres.start();
    await logged('', 50);
    expect((await gateway.api('GET', '/stats')).droppedRecords).toBe(0);
  });
});

test('a listener that stops reading is dropped, and does not pile up messages', async () => {
  const gateway = await Gateway.start();
  const text = `name,address,description\n${Array.from({ length: 2000 }, (_, n) => `${n},ws://127.0.0.1:9/${n},${'x'.repeat(2000)}`).join('\n')}`;
  await gateway.api('POST', '/mcp-servers/import', { text });
  const { id: serviceId } = await gateway.addService({ url: (await ScriptedService.start([])).url });
  const { socket, messages } = await gateway.listen();
  socket.pause();
  for (let round = 0; round < 8; round++)
    await gateway.api('POST', '/mcp-servers/bulk', {
      action: round % 2 ? 'unbind' : 'bind',
      serviceId,
      filter: {},
    });
  const closed = once(socket, 'close');
  socket.resume();
  expect((await closed)[0]).toBe(1006);
  expect(messages.length).toBeLessThan(6);
});
