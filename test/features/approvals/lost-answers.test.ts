import { eventually, until } from '../../support/basics.js';
import { startCutter } from '../../support/cutter.js';
import { Gateway } from '../../support/gateway.js';
import { newDatabase } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { nodeWithShop, ticketIn } from '../../support/shop.js';
import { startWebhook } from '../../support/webhook.js';

const RULES = { place_order: { access: 'approve' } };
const TEA = { item: 'tea' };

describeWith('postgresql')('when the answer to a commit is lost', () => {
  let gateway, cut;
  const cutCommitOf = (after, options = {}) =>
    Object.assign(cut, { at: 'COMMIT', after, isSwallowed: false, onCut: undefined, ...options });

  beforeAll(async () => {
    cut = await startCutter(await newDatabase());
    gateway = await Gateway.start({ DATABASE_URL: cut.url.href, SWITCHBOARD_SECRET_KEY: 'k'.repeat(32) });
  });

  async function ask() {
    const { shop, hear, approvals } = await nodeWithShop(gateway, RULES, { deadlineMs: 500 });
    const ticket = ticketIn(await hear('place_order', TEA));
    const [{ id }] = await approvals();
    return {
      shop,
      decide: async (action = 'approve') =>
        (await gateway.request('POST', `/api/approvals/${id}/${action}`)).body,
      follow: () => hear('continue_call', { ticket }),
    };
  }

  test('an approved call runs once, and both the approver and the caller hear so', async () => {
    const { shop, decide, follow } = await ask();
    cutCommitOf('SET "isApproved"');
    expect([await decide(), cut.at]).toMatchObject([{ status: 'approved' }, undefined]);
    await until(async () => (await follow()) === 'Ordered 1 tea');
    expect([(await decide()).code, shop.runs.length]).toEqual(['approval_decided', 1]);
  });

  test('a denial stands, and is reported as one', async () => {
    const { shop, decide, follow } = await ask();
    cutCommitOf('SET "isApproved"');
    expect([await decide('deny'), cut.at]).toMatchObject([{ status: 'denied' }, undefined]);
    expect([await follow(), shop.runs]).toEqual(['It was not run: its approval was denied.', []]);
  });

  test('an approval whose commit never arrived runs nothing, and can be given again', async () => {
    const { shop, decide } = await ask();
    cutCommitOf('SET "isApproved"', { isSwallowed: true });
    expect([(await decide()).code, shop.runs]).toEqual(['database_away', []]);
    expect((await decide()).status).toBe('approved');
    await eventually(() => expect(shop.runs).toHaveLength(1));
  });

  test('and the database stays away, the approver is told that it is unsure, and the call runs once it is back', async () => {
    const { shop, decide, follow } = await ask();
    cutCommitOf('SET "isApproved"', { onCut: () => (cut.isDown = true) });
    const { code } = await decide();
    cut.isDown = false;
    expect([code, shop.runs]).toEqual(['decision_unconfirmed', []]);
    await until(async () => (await follow()) === 'Ordered 1 tea');
    expect(shop.runs).toHaveLength(1);
  });

  test('a request for approval still reaches the webhook', async () => {
    const hook = await startWebhook();
    await gateway.api('PUT', '/alerts', { url: hook.url, afterSeconds: 3600 });
    const { hear } = await nodeWithShop(gateway, RULES);
    cutCommitOf('INSERT INTO approvals');
    expect(await hear('place_order', TEA)).toContain('nothing was run');
    expect((await until(() => hook.received[0])).body.approvals).toMatchObject([{ status: 'pending' }]);
  });

  test('a call is logged and counted once', async () => {
    const node = await gateway.addNode();
    const counted = async () =>
      (await gateway.api('GET', '/stats')).series.reduce((sum, { calls }) => sum + calls, 0);
    await gateway.api('GET', '/calls');
    const before = await counted();
    cutCommitOf('INSERT INTO calls');
    await gateway.call(node, 'any');
    await until(() => !cut.at);
    expect([(await gateway.api('GET', `/calls?nodeId=${node.id}`)).total, await counted()]).toEqual([
      1,
      before + 1,
    ]);
  });
});
