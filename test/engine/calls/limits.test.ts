import { startEngine } from '../../support/engine.js';
import { Gateway } from '../../support/gateway.js';
import { onBothDatabases } from '../../support/postgres.js';
import { nodeWithShop } from '../../support/shop.js';

const TEA = { item: 'tea' };
/** A zone in which it is about noon, so that no day ends during a test. */
const offset = new Date().getUTCHours() - 12;
const timeZone = `Etc/GMT${offset < 0 ? '' : '+'}${offset}`;

onBothDatabases('limits', (environment) => {
  let gateway;

  beforeAll(async () => {
    gateway = await Gateway.start({ ...(await environment()), SWITCHBOARD_SECRET_KEY: 'k'.repeat(32) });
    await gateway.api('PATCH', '/settings', { timeZone });
  });

  test("are exact under a burst, and a day's count outlasts a restart", async () => {
    const { shop, hear } = await nodeWithShop(gateway, { place_order: { limit: { calls: 7, per: 'day' } } });
    await Promise.all(Array.from({ length: 50 }, () => hear('place_order', TEA)));
    expect(shop.runs).toHaveLength(7);
    await gateway.restart();
    expect(await hear('place_order', TEA)).toBe(
      'place_order was refused, and not run. The limit is 7 calls a day. Try again tomorrow.',
    );
  });

  test('count only calls that run, and are checked before asking and again before running', async () => {
    const rule = {
      arguments: { quantity: { max: 3 } },
      otherwise: 'approve',
      limit: { calls: 1, per: 'day' },
    };
    const { shop, hear, approvals } = await nodeWithShop(gateway, { place_order: rule });
    await hear('place_order', { ...TEA, quantity: 500 });
    await shop.stop();
    expect(await hear('place_order', { ...TEA, quantity: 1 })).toContain('failed');
    await shop.listen();
    expect(await hear('place_order', { ...TEA, quantity: 1 })).toBe('Ordered 1 tea');

    expect(await hear('place_order', { ...TEA, quantity: 9 })).toContain('Try again tomorrow');
    const [{ id }, ...others] = await approvals();
    expect([await gateway.api('POST', `/approvals/${id}/approve`), others, shop.runs.length]).toMatchObject([
      { outcome: 'refused', cause: expect.stringContaining('one call a day') },
      [],
      1,
    ]);
  });

  test('hours follow the time zone of the settings', async () => {
    const { hear } = await nodeWithShop(gateway, { '*': { hours: { from: '11:00', to: '15:00' } } });
    expect(await hear('list_orders')).toBe('Done');
    await gateway.api('PATCH', '/settings', {
      timeZone: `Etc/GMT${offset < 0 ? `+${offset + 12}` : `-${12 - offset}`}`,
    });
    expect(await hear('list_orders')).toMatch(/It works from 11:00 to 15:00\. Try again today at 11:00\./);
    expect((await gateway.request('PATCH', '/api/settings', { timeZone: 'Beijing' })).status).toBe(400);
  });
});

test('limits under * count all tools together, beside their own', async () => {
  const runs = [];
  const tool = (name) => [name, () => (runs.push(name), 'Done')];
  const tools = Object.fromEntries(['place_order', 'list_orders', 'cancel_order'].map(tool));
  const rules = {
    '*': { limit: { calls: 3, per: 'minute' } },
    place_order: { limit: { calls: 1, per: 'hour' } },
  };
  const { hear } = await (await startEngine()).nodeWith(tools, { rules });
  for (const name of ['place_order', 'place_order', 'list_orders', 'cancel_order']) await hear(name, TEA);
  expect(runs).toEqual(['place_order', 'list_orders', 'cancel_order']);
  expect(await hear('list_orders')).toMatch(/3 calls a minute\. Try again in \d+ seconds\.$/);
  expect(await hear('place_order', TEA)).toMatch(/one call an hour\. Try again in 60 minutes\.$/);
});
