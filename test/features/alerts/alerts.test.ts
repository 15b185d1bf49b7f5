import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { scratchFolder, until } from '../../support/basics.js';
import { Gateway, startEndpoint } from '../../support/gateway.js';
import { EMBEDDED, newDatabase, query } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { ScriptedService } from '../../support/scripted-service.js';
import { startWebhook } from '../../support/webhook.js';

/** However long a test takes, its nodes are dialled again soon. */
const KEEP_DIALLING = { SWITCHBOARD_RETRY_SLOW_MS: '400' };

let gateway, hook;

beforeAll(async () => {
  gateway = await Gateway.start({ ...KEEP_DIALLING, SWITCHBOARD_HEALTH_CHECK_MS: '200' });
});

beforeEach(async () => {
  hook = await startWebhook();
});

afterEach(() => gateway.api('DELETE', '/alerts'));

test('the test button reports a refusal, also one that comes with HTTP 200, and the URL stays secret', async () => {
  const { webhook } = await gateway.api('PUT', '/alerts', {
    url: hook.url,
    format: 'dingtalk',
    secret: 'signing',
  });
  expect(JSON.stringify(webhook)).not.toMatch(/plainsecret|signing/);
  hook.answer = '{"errcode":310000,"errmsg":"sign not match for plainsecret"}';
  const { body } = await gateway.request('POST', '/api/alerts/test', webhook);
  expect(body).toMatchObject({
    code: 'webhook_refused',
    detail: expect.stringContaining('sign not match for ***'),
  });
  expect(hook.received.splice(0)[0].url).toMatch(/^\/hook\/plainsecret\?timestamp=\d{13}&sign=/);
});

test('a mass outage gives one message, though the webhook fails and the gateway restarts, and its end gives another', async () => {
  const [endpoint, scripted] = await Promise.all([startEndpoint(), ScriptedService.start()]);
  const { port } = endpoint;
  const tokens = Array.from({ length: 30 }, (_, n) => `t${n}`);
  await gateway.addService({ name: 'lights', url: scripted.url });
  await gateway.api('POST', '/mcp-servers/import', {
    text: tokens.map((token) => endpoint.agent(token).address).join('\n'),
  });
  await gateway.api('POST', '/mcp-servers/bulk', { action: 'enable', filter: {} });
  await Promise.all(tokens.map((token) => endpoint.agent(token).listed()));
  await gateway.api('PUT', '/alerts', { url: hook.url, afterSeconds: 4 });
  const delivered = () => hook.received.filter(({ status }) => status === 200).map(({ body }) => body);

  hook.status = 500;
  await Promise.all([endpoint.close(), scripted.stop()]);
  await until(() => hook.received.length);
  hook.status = 200;
  const [outage] = await until(() => delivered().length && delivered());
  expect(outage.text).toMatch(/^Switchboard: 31 down\n- Service lights: .*refused/);

  // The webhook has the message before the gateway has its answer.
  await until(async () => !(await gateway.api('GET', '/alerts')).undelivered);
  await gateway.restart();
  const back = await startEndpoint('cloud', port);
  for (const token of tokens) back.agent(token);
  await scripted.listen();
  await until(() => delivered().length > 1);
  expect(delivered().map(({ down, recovered }) => [down.length, recovered.length])).toEqual([
    [31, 0],
    [0, 31],
  ]);
});

test('an outage is reported while the disk is full', async () => {
  const FULL_DISK = join(scratchFolder(), 'full');
  const [own, endpoint] = await Promise.all([
    Gateway.start({
      ...EMBEDDED,
      FULL_DISK,
      NODE_OPTIONS: `--import=${resolve('test/support/full-disk.js')}`,
    }),
    startEndpoint(),
  ]);
  const { node } = await own.connect(endpoint);
  await own.api('PUT', '/alerts', { url: hook.url, afterSeconds: 1 });
  writeFileSync(FULL_DISK, '');
  await Promise.all([own.request('POST', '/api/mcp-servers', { name: 'no room' }), endpoint.close()]);
  const { body } = await until(() => hook.received[0]);
  expect(body.down).toMatchObject([{ id: node.id, cause: expect.any(String) }]);
});

describeWith('postgresql')('on a Postgres server', () => {
  test('an outage is reported while statuses can be read but not written', async () => {
    const DATABASE_URL = await newDatabase();
    const [own, endpoint] = await Promise.all([Gateway.start({ DATABASE_URL }), startEndpoint()]);
    const { node } = await own.connect(endpoint);
    await own.api('PUT', '/alerts', { url: hook.url, afterSeconds: 1 });
    await until(
      async () => (await query(DATABASE_URL, 'SELECT FROM node_statuses WHERE "isConnected"')).length,
    );
    await query(
      DATABASE_URL,
      `CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
       CREATE TRIGGER no_room BEFORE INSERT OR UPDATE ON node_statuses FOR EACH ROW EXECUTE FUNCTION no_room()`,
    );
    await endpoint.close();
    expect((await until(() => hook.received[0])).body.down).toMatchObject([{ id: node.id }]);
  });
});

test('a failed delivery shows until one succeeds, and alerts that are set up again send no old recovery', async () => {
  const [own, endpoint] = await Promise.all([Gateway.start(KEEP_DIALLING), startEndpoint()]);
  const { port } = endpoint;
  const { node, agent } = await own.connect(endpoint);
  const undelivered = async () => (await own.api('GET', '/alerts')).undelivered;
  const setUp = () => own.api('PUT', '/alerts', { url: hook.url, afterSeconds: 1 });
  hook.status = 500;
  await setUp();
  await endpoint.close();
  expect((await until(undelivered)).error.code).toBe('webhook_refused');
  hook.status = 200;
  await until(async () => !(await undelivered()));

  await own.api('DELETE', '/alerts');
  (await startEndpoint('cloud', port)).agent(new URL(agent.address).searchParams.get('token'));
  await own.nodeWhere(node.id, ({ status }) => status === 'connected');
  hook.received.length = 0;
  await setUp();
  await own.addNode({ name: 'other', address: 'ws://127.0.0.1:9/?token=a' });
  await until(() => hook.received.length);
  expect(hook.received[0].body).toMatchObject({ down: [{ name: 'other' }], recovered: [] });
});
