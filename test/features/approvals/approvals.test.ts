import { until } from '../../support/basics.js';
import { Gateway, startEndpoint } from '../../support/gateway.js';
import { query, replicable, startPostgres } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { startProviderFor } from '../../support/provider.js';
import { nodeWithShop, ticketIn } from '../../support/shop.js';
import { startWebhook } from '../../support/webhook.js';

const RULES = { place_order: { arguments: { quantity: { max: 3, default: 1 } }, otherwise: 'approve' } };
const LARGE = { item: 'tea', quantity: 500 };
const QUICK = { deadlineMs: 500 };

let gateway, hook;

beforeAll(async () => {
  const env = await replicable();
  [gateway, hook] = await Promise.all([Gateway.start(env), startWebhook()]);
  await gateway.api('PUT', '/alerts', { url: hook.url, afterSeconds: 3600 });
});

describe('on one gateway', () => {
  const sentFor = (node, status = 200) =>
    until(
      () =>
        hook.received.find((each) => each.status === status && each.body.approvals[0]?.nodeId === node.id)
          ?.body,
    );
  const byLink = (action, token) => gateway.request('POST', `/api/approval-link${action}`, { token }, {});

  test('a call waits, is seen live, runs once when approved, and its result outlasts a restart', async () => {
    const { shop, agent, node, hear, approvals } = await nodeWithShop(gateway, RULES, {
      endpoint: await startEndpoint(),
    });
    const { messages } = await gateway.listen();
    const ticket = ticketIn(await agent.hear('place_order', LARGE));
    expect(ticketIn(await agent.hear('place_order', { quantity: '500', item: 'tea' }))).toBe(ticket);
    await until(() => messages.some(({ event }) => event === 'approvals'));
    const [approval, ...others] = await approvals();
    expect([approval, others, shop.runs]).toMatchObject([
      { nodeId: node.id, tool: 'place_order', arguments: LARGE, status: 'pending' },
      [],
      [],
    ]);
    expect(Date.parse(approval.expiresAt) - Date.parse(approval.createdAt)).toBeCloseTo(600_000, -2);

    await gateway.restart();
    const waiting = hear('continue_call', { ticket });
    const decide = (action) => gateway.request('POST', `/api/approvals/${approval.id}/${action}`);
    expect((await decide('approve')).body).toMatchObject({
      status: 'approved',
      decidedBy: 'admin',
      outcome: 'ok',
    });
    expect([(await decide('approve')).body.code, (await decide('deny')).status]).toEqual([
      'approval_decided',
      409,
    ]);
    expect(await waiting).toBe('Ordered 500 tea');
    await gateway.restart();
    expect([await hear('continue_call', { ticket }), shop.runs.length]).toEqual(['Ordered 500 tea', 1]);
    const { items } = await gateway.api('GET', `/calls?nodeId=${node.id}&tool=place_order&outcome=ok`);
    expect(items).toMatchObject([{ front: 'endpoint', approvedBy: 'admin', rule: { otherwise: 'approve' } }]);
  });

  test('the link decides once, opening it decides nothing, and the webhook is tried again', async () => {
    const { shop, node, hear } = await nodeWithShop(gateway, RULES, QUICK);
    hook.status = 503;
    const ticket = ticketIn(await hear('place_order', { ...LARGE, coupon: 'token=abcdefgh12345678' }));
    await sentFor(node, 503);
    hook.status = 200;
    const { text, down, recovered, approvals } = await sentFor(node);
    const [{ url }] = approvals;
    expect([down, recovered, text]).toEqual([
      [],
      [],
      expect.stringContaining(`${url}\nitem: tea, quantity: 500`),
    ]);
    const token = new URL(url).hash.slice(1);
    expect([(await fetch(url)).status, (await byLink('', token)).body.status]).toEqual([200, 'pending']);
    expect(await hear('continue_call', { ticket })).toMatch(
      new RegExp(`not been run yet.*ticket ${ticket}$`),
    );
    expect([
      (await byLink('/approve', ticket)).status,
      (await byLink('/approve', approvals[0].id)).status,
    ]).toEqual([404, 404]);

    expect((await byLink('/deny', token)).body).toMatchObject({ status: 'denied', decidedBy: 'link' });
    expect((await byLink('/approve', token)).status).toBe(409);
    expect([await hear('continue_call', { ticket }), shop.runs]).toEqual([
      'It was not run: its approval was denied.',
      [],
    ]);
    expect(JSON.stringify(hook.received)).not.toContain('abcdefgh');
    expect(gateway.child.output).not.toContain(token);
  });

  test("neither a node's key nor its tickets decide, and another node cannot follow", async () => {
    const { shop, node, hear, approvals } = await nodeWithShop(gateway, {
      ...RULES,
      list_orders: { access: 'confirm' },
    });
    const ticket = ticketIn(await hear('place_order', LARGE));
    const { key } = await gateway.api('POST', '/keys', { name: 'child', nodeId: node.id });
    const [{ id }] = await approvals();
    const withKey = async (method, path) =>
      (await gateway.request(method, path, undefined, { authorization: `Bearer ${key}` })).status;
    expect([
      await withKey('GET', '/api/approvals'),
      await withKey('POST', `/api/approvals/${id}/approve`),
    ]).toEqual([403, 403]);
    expect(await hear('confirm_call', { ticket })).toContain('is unknown');
    expect(await (await nodeWithShop(gateway, RULES)).hear('continue_call', { ticket })).toContain('unknown');
    expect(shop.runs).toEqual([]);
  });

  test('a node has at most five pending, also under a burst, and none with huge arguments', async () => {
    const { hear, approvals } = await nodeWithShop(gateway, RULES);
    expect(await hear('place_order', { ...LARGE, item: 'x'.repeat(300_000) })).toContain('at most 256 KiB');
    const heard = await Promise.all(
      Array.from({ length: 20 }, (_, n) => hear('place_order', { ...LARGE, item: `${n % 10}` })),
    );
    expect([new Set(heard.map(ticketIn).filter(Boolean)).size, (await approvals()).length]).toEqual([5, 5]);
    expect(heard.filter((text) => text.includes('5 calls are already waiting'))).toHaveLength(10);
  });

  test.each([
    ['was disabled', (made) => gateway.api('POST', `/mcp-servers/${made.node.id}/disable`), 'disabled'],
    ['lost the tool', (made) => made.edit({ isActive: false }), 'no tool named'],
    [
      'has a stricter rule',
      (made) => made.edit({ rules: { place_order: { arguments: RULES.place_order.arguments } } }),
      'at most 3',
    ],
  ])('approval runs nothing for a node that %s', async (_, change, cause) => {
    const made = await nodeWithShop(gateway, RULES, { endpoint: await startEndpoint() });
    await made.agent.hear('place_order', LARGE);
    await change(made);
    const approval = await gateway.api('POST', `/approvals/${(await made.approvals())[0].id}/approve`);
    expect([approval.outcome, approval.cause, made.shop.runs]).toEqual([
      'refused',
      expect.stringContaining(cause),
      [],
    ]);
  });

  test('a speaker that repeats an approved call hears its result, unless that has been fetched', async () => {
    const { shop, agent, approvals } = await nodeWithShop(gateway, RULES, {
      endpoint: await startEndpoint(),
    });
    const order = () => agent.hear('place_order', LARGE);
    const approve = async () => gateway.api('POST', `/approvals/${(await approvals())[0].id}/approve`);
    await order();
    await approve();
    expect([await order(), (await approvals()).length]).toEqual([
      expect.stringMatching(/not run again.*Ordered 500 tea/s),
      1,
    ]);

    const ticket = ticketIn(await order());
    await approve();
    expect(await agent.hear('continue_call', { ticket })).toBe('Ordered 500 tea');
    expect([await order(), shop.runs.length]).toEqual([expect.stringContaining('not been run yet'), 2]);
  });

  test('on /openai, repeating the call tells how it ended, once', async () => {
    const provider = await startProviderFor(gateway);
    const { shop, node, approvals, hear } = await nodeWithShop(gateway, RULES);
    provider.calls([['place_order', LARGE]]);
    const body = { messages: [{ role: 'user', content: 'Tea' }] };
    const ask = async () =>
      (await gateway.request('POST', `/openai/${node.id}/v1/chat/completions`, body)).body.choices[0].message
        .content;
    const approve = async () => gateway.api('POST', `/approvals/${(await approvals())[0].id}/approve`);
    await hear('place_order', LARGE);
    await approve();
    // That result is another caller's.
    expect(await ask()).toContain('not been run yet');
    await approve();
    expect([await ask(), await ask(), shop.runs.length]).toEqual([
      expect.stringMatching(/not run again.*Ordered 500 tea/s),
      expect.stringContaining('not been run yet'),
      2,
    ]);
  });
});

describeWith('postgresql')('on two replicas', () => {
  let second;

  beforeAll(async () => {
    second = await gateway.startReplica();
  });

  // One test kills it.
  beforeEach(async () => {
    if (second.child.process.signalCode) await second.launch();
  });

  afterAll(() => second.stop());

  const moveBack = (table, column, interval) =>
    query(gateway.env.DATABASE_URL, `UPDATE ${table} SET "${column}" = "${column}" - interval '${interval}'`);

  test('a limit is shared, and a minute slides', async () => {
    const { shop, hear } = await nodeWithShop(gateway, { '*': { limit: { calls: 5, per: 'minute' } } });
    const burst = () =>
      Promise.all(Array.from({ length: 20 }, (_, n) => hear('list_orders', {}, n % 2 ? gateway : second)));
    await burst();
    expect(shop.runs).toHaveLength(5);
    await moveBack('counted_calls', 'at', '1 minute');
    await burst();
    expect(shop.runs).toHaveLength(10);
  });

  test('a confirmation reaches the other, and ends after two minutes', async () => {
    const { hear } = await nodeWithShop(gateway, { '*': { access: 'confirm' } });
    const confirmAfter = async (interval) => {
      const ticket = ticketIn(await hear('list_orders'));
      await moveBack('confirmations', 'askedAt', interval);
      return hear('confirm_call', { ticket }, second);
    };
    expect([await confirmAfter('100 seconds'), await confirmAfter('121 seconds')]).toEqual([
      'Done',
      expect.stringContaining('older than two minutes'),
    ]);
  });

  test('an approval expires after ten minutes, and is stored sealed', async () => {
    const { hear, approvals } = await nodeWithShop(gateway, RULES);
    const ticket = ticketIn(await hear('place_order', { ...LARGE, item: 'oolong' }));
    expect(JSON.stringify(await query(gateway.env.DATABASE_URL, 'SELECT * FROM approvals'))).not.toContain(
      'oolong',
    );
    await moveBack('approvals', 'expiresAt', '10 minutes');
    const [{ id, status }] = await approvals();
    expect([status, (await second.request('POST', `/api/approvals/${id}/approve`)).body.code]).toEqual([
      'expired',
      'approval_expired',
    ]);
    expect(await hear('continue_call', { ticket })).toContain('nobody approved it');
  });

  test('one waits for what the other runs, and says so if that one dies', async () => {
    const { shop, hear, approvals } = await nodeWithShop(gateway, RULES, QUICK);
    const approveSlow = async () => {
      const ticket = ticketIn(await hear('place_order', LARGE));
      const release = shop.hold();
      expect((await second.api('POST', `/approvals/${(await approvals())[0].id}/approve`)).outcome).toBe(
        'running',
      );
      expect(await hear('place_order', LARGE)).toMatch(new RegExp(`still running.*ticket ${ticket}$`));
      return { release, follow: () => hear('continue_call', { ticket }) };
    };
    const slow = await approveSlow();
    slow.release();
    await until(async () => (await slow.follow()) === 'Ordered 500 tea');

    const doomed = await approveSlow();
    await second.child.kill('SIGKILL');
    await moveBack('approvals', 'aliveAt', '31 seconds');
    expect([await doomed.follow(), shop.runs.length]).toEqual([expect.stringContaining('may have run'), 2]);
  });
});

describeWith('postgresql')('without the database', () => {
  test('a rule that needs it lets nothing through, and the others work', async () => {
    const rules = {
      place_order: { limit: { calls: 9, per: 'hour' } },
      cancel_order: { access: 'approve' },
      list_orders: {},
    };
    const postgres = await startPostgres();
    const own = await Gateway.start({ DATABASE_URL: await postgres.newDatabase() });
    const { shop, agent } = await nodeWithShop(own, rules, { endpoint: await startEndpoint() });
    await postgres.stop();
    for (const name of ['place_order', 'cancel_order'])
      expect(await agent.hear(name, LARGE)).toContain('needs the database');
    expect([await agent.hear('list_orders'), shop.runs.length]).toEqual(['Done', 1]);
  });
});
