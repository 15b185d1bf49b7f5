import { createServer } from 'node:http';
import { eventually, serve, until } from '../support/basics.js';
import { Gateway, startEndpoint } from '../support/gateway.js';
import { addPerson, MEMBERS_REACH_LOOPBACK } from '../support/people.js';
import { newDatabase, onBothDatabases, query } from '../support/postgres.js';
import { describeWith } from '../support/programs.js';
import { startWebhook } from '../support/webhook.js';

const times = (count, work) => Promise.all(Array.from({ length: count }, work));

onBothDatabases('the call log', (environment) => {
  test("a member's refused calls push out only their own", async () => {
    const gateway = await Gateway.start(await environment());
    await gateway.api('PATCH', '/settings', { retentionCalls: 100 });
    const member = await addPerson(gateway);
    const [hall, theirs] = [await gateway.addNode(), await member.addNode()];
    await times(10, () => gateway.call(hall, 'any'));
    for (let round = 0; round < 5; round++) await times(50, () => member.call(theirs, `round${round}`));
    await until(async () => (await gateway.api('GET', '/calls')).total <= 105);
    const totalOf = async (filter) => (await gateway.api('GET', `/calls?${filter}`)).total;
    expect([await totalOf(`nodeId=${hall.id}`), await totalOf('tool=round4')]).toEqual([10, 50]);
  });
});

describeWith('postgresql')('the other logs', () => {
  let gateway, sql, quiet, noisy;

  beforeAll(async () => {
    const DATABASE_URL = await newDatabase();
    gateway = await Gateway.start({ DATABASE_URL });
    sql = (text) => query(DATABASE_URL, text);
    [quiet, noisy] = [await addPerson(gateway), await addPerson(gateway)];
  });

  test("neither a member's changes nor their refused logins push out another's audit entries", async () => {
    for (const [{ id }, count] of [
      [quiet, 5],
      [noisy, 300],
    ])
      await sql(`
        WITH entries AS (
          INSERT INTO audit_entries (action, via, "userId", fields)
          SELECT action, 'login', "userId", '[]' FROM generate_series(1, ${count}),
            (VALUES ('node.update', '${id}'), ('login.refuse', NULL)) AS kinds (action, "userId") RETURNING id)
        INSERT INTO audit_subjects SELECT id, '${id}', 'user', 'name', '${id}' FROM entries`);
    await gateway.api('PATCH', '/settings', { auditEntries: 100 });
    const totalsOf = ({ id }) =>
      Promise.all(
        ['node.update', 'login.refuse'].map(
          async (action) => (await gateway.api('GET', `/audit?action=${action}&subjectId=${id}`)).total,
        ),
      );
    await until(async () => Math.max(...(await totalsOf(noisy))) < 100);
    expect(await totalsOf(quiet)).toEqual([5, 5]);
  });

  test('a record that is dated in the future goes with those that were written after it', async () => {
    await sql(`
      INSERT INTO calls (at, "nodeId", "nodeName", front, tool, outcome, "durationMs")
      SELECT now() + make_interval(days => days), 'id', 'name', 'api', days, 'ok', 1 FROM unnest(ARRAY[900, -8, 901, 0]) AS days`);
    await gateway.api('PATCH', '/settings', { retentionDays: 7 });
    await eventually(async () =>
      expect(await sql('SELECT tool FROM calls ORDER BY id')).toEqual([{ tool: '901' }, { tool: '0' }]),
    );
  });
});

test("the admin's alert arrives while a member's webhook hangs", async () => {
  const [gateway, hook, endpoint] = await Promise.all([
    Gateway.start(MEMBERS_REACH_LOOPBACK),
    startWebhook(),
    startEndpoint(),
  ]);
  const hanging = [];
  const { port } = await serve(createServer((_, response) => hanging.push(response)));
  const member = await addPerson(gateway);
  await member.api('PUT', '/alerts', { url: `http://127.0.0.1:${port}/`, afterSeconds: 1 });
  await gateway.api('PUT', '/alerts', { url: hook.url, afterSeconds: 1 });
  await member.addNode({ address: endpoint.addressOf('unknown') });
  await until(() => hanging.length);
  await gateway.addNode({ address: endpoint.addressOf('unknown too') });
  await until(() => hook.received.length);
  expect(hanging.map(({ closed }) => closed)).toEqual([false]);
});

test("the sessions of a member's hosts do not end the admin's", async () => {
  const gateway = await Gateway.start();
  const member = await addPerson(gateway, 'member', { maxNodes: null });
  const openStream = await gateway.beginHostSession(await gateway.addNode());
  for (let n = 0; n < 20; n++) {
    const node = await member.addNode();
    await times(100, () => gateway.beginHostSession(node, member.headers));
  }
  const stream = await openStream();
  await stream.body.cancel();
  expect(stream.status).toBe(200);
});
