// The clock of the gateway and of its embedded database jumps, as on a board that has no battery.
import { renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { DAY_MS } from '../../src/platform/time.js';
import { scratchFolder, until } from '../support/basics.js';
import { Gateway } from '../support/gateway.js';
import { addPerson, outcomeOf, withKey } from '../support/people.js';
import { EMBEDDED } from '../support/postgres.js';
import { nodeWithShop, ticketIn, timeToAnswer } from '../support/shop.js';

const MONTH_MS = 31 * DAY_MS;
const TEA = { item: 'tea' };

let gateway, shiftFile;

function setClock(aheadMs) {
  writeFileSync(`${shiftFile}.new`, `${aheadMs}`);
  renameSync(`${shiftFile}.new`, shiftFile);
}

async function restartWithClock(aheadMs) {
  await gateway.stop();
  setClock(aheadMs);
  await gateway.launch();
}

beforeAll(async () => {
  shiftFile = join(scratchFolder(), 'shift');
  gateway = await Gateway.start({
    ...EMBEDDED,
    CLOCK_SHIFT: shiftFile,
    NODE_OPTIONS: `--import=${resolve('test/support/faults.js')}`,
  });
});

afterEach(() => setClock(0));

describe('after a clock that was ahead is corrected', () => {
  test('a limit holds for one period at most', async () => {
    const { hear } = await nodeWithShop(gateway, { '*': { limit: { calls: 1, per: 'minute' } } });
    setClock(MONTH_MS);
    expect(await hear('list_orders')).toBe('Done');
    setClock(0);
    expect(await hear('list_orders')).toMatch(/Try again in 60 seconds/);
    setClock(61_000);
    expect([await hear('list_orders'), await hear('list_orders')]).toEqual([
      'Done',
      expect.stringMatching(/\d seconds/),
    ]);
  });

  test('a lock-out lasts for its own time', async () => {
    const guess = () => gateway.request('POST', '/api/auth/login', { name: 'nobody', password: 'wrong' }, {});
    setClock(MONTH_MS);
    await until(async () => (await guess()).status === 429);
    setClock(-61_000);
    expect((await guess()).body.detail).toMatch(/ (60|\d?\d) s/);
    setClock(0);
    expect((await guess()).body.code).toBe('wrong_login');
  });

  test('the figures leave out the hours that have not come', async () => {
    const counted = async () =>
      (await gateway.api('GET', '/stats')).series.reduce((sum, { calls }) => sum + calls, 0);
    const node = await gateway.addNode();
    await gateway.api('GET', '/calls');
    const before = await counted();
    setClock(MONTH_MS);
    await gateway.call(node, 'any');
    await gateway.api('GET', '/calls');
    setClock(0);
    expect(await counted()).toBe(before);
  });

  test('an approval that was asked for then can be decided, within ten minutes', async () => {
    const { hear, approvals } = await nodeWithShop(gateway, { '*': { access: 'approve' } });
    setClock(MONTH_MS);
    await hear('place_order', TEA);
    setClock(0);
    const [{ id, expiresAt }] = await approvals();
    expect(Date.parse(expiresAt) - Date.now()).toBeLessThanOrEqual(600_000);
    expect((await gateway.api('POST', `/approvals/${id}/approve`)).status).toBe('approved');
  });
});

test('a spent limit stays spent through a clock that is far behind', async () => {
  const { hear } = await nodeWithShop(gateway, { '*': { limit: { calls: 1, per: 'hour' } } });
  await hear('list_orders');
  setClock(-MONTH_MS);
  expect(await hear('list_orders')).toMatch(/Try again in 60 minutes/);
  setClock(0);
  expect(await hear('list_orders')).toMatch(/Try again in 60 minutes/);
});

test('a jump forward erases no log, also not at a start that finds entries of the wrong time', async () => {
  const node = await gateway.addNode();
  await gateway.call(node, 'any');
  await restartWithClock(400 * DAY_MS);
  await gateway.call(await gateway.addNode(), 'any');
  await gateway.restart();
  // The cap is applied to the audit log after the age to both logs.
  for (let n = 0; n < 105; n++)
    await gateway.api('PATCH', `/mcp-servers/${node.id}`, { description: `${n}` });
  await gateway.api('PATCH', '/settings', { auditEntries: 100 });
  await until(async () => (await gateway.api('GET', '/audit?action=node.update')).total < 100);
  expect((await gateway.api('GET', `/calls?nodeId=${node.id}`)).total).toBe(1);
});

describe('what has ended stays ended when the clock goes back, and after a restart', () => {
  async function issueTokens() {
    const person = await addPerson(gateway);
    const key = await withKey(gateway, { expiresAt: new Date(Date.now() + DAY_MS).toISOString() });
    const { id } = await gateway.api('POST', '/users', { name: `invited by ${person.name}`, role: 'member' });
    const { url } = await gateway.api('POST', `/users/${id}/invitation`);
    const join = { code: url.split('code=')[1], password: 'a password of my own' };
    return {
      person,
      expectEnded: async () =>
        expect([
          await outcomeOf(person, 'GET', '/mcp-servers'),
          await outcomeOf(key, 'GET', '/mcp-servers'),
          (await gateway.request('POST', '/api/auth/join', join, {})).body.code,
        ]).toEqual(['login_required', 'key_expired', 'wrong_invitation']),
    };
  }

  test('a login, a key and an invitation that were refused', async () => {
    const { expectEnded } = await issueTokens();
    setClock(MONTH_MS);
    await expectEnded();
    setClock(0);
    await expectEnded();
    await gateway.child.kill();
    await gateway.launch();
    await expectEnded();
    expect((await gateway.api('GET', '/keys')).items.at(-1).hasExpired).toBe(true);
  });

  test('those that nobody tried while they were expired', async () => {
    const { person, expectEnded } = await issueTokens();
    const { socket } = await person.listen();
    setClock(MONTH_MS);
    await until(() => socket.readyState === socket.CLOSED);
    await restartWithClock(0);
    await expectEnded();
  });

  async function holdCalls() {
    const rules = { place_order: { access: 'approve' }, cancel_order: { access: 'confirm' } };
    const { hear, shop, approvals } = await nodeWithShop(gateway, rules, { deadlineMs: 500 });
    const tickets = [
      ticketIn(await hear('place_order', TEA)),
      ticketIn(await hear('cancel_order', { id: 1 })),
    ];
    const [{ id }] = await approvals();
    return async () =>
      expect([
        await hear('continue_call', { ticket: tickets[0] }),
        await hear('confirm_call', { ticket: tickets[1] }),
        await outcomeOf(gateway, 'POST', `/approvals/${id}/approve`),
        shop.runs,
      ]).toEqual([
        expect.stringContaining('nobody approved it'),
        expect.stringContaining('older than two minutes'),
        'approval_expired',
        [],
      ]);
  }

  test('an approval and a confirmation', async () => {
    const expectEnded = await holdCalls();
    await timeToAnswer();
    setClock(11 * 60_000);
    await expectEnded();
    setClock(0);
    await expectEnded();
    await restartWithClock(0);
    await expectEnded();
  });

  test('those whose age a start cannot tell, since they lie in its future', async () => {
    setClock(MONTH_MS);
    const expectEnded = await holdCalls();
    await restartWithClock(0);
    await expectEnded();
  });
});

test('an approved call is running through a jump, and no longer after a crash', async () => {
  const { hear, shop, approvals } = await nodeWithShop(
    gateway,
    { '*': { access: 'approve' } },
    { deadlineMs: 500 },
  );
  const ticket = ticketIn(await hear('place_order', TEA));
  shop.hold();
  await gateway.api('POST', `/approvals/${(await approvals())[0].id}/approve`);
  setClock(MONTH_MS);
  expect(await hear('continue_call', { ticket })).toContain('still running');
  await gateway.child.kill();
  setClock(0);
  await gateway.launch();
  expect(await hear('continue_call', { ticket })).toContain('may have run');
});
