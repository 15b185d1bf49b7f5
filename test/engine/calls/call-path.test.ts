import { jest } from '@jest/globals';
import { ApprovalStore } from '../../../build/engine/state/approval-store.js';
import { afterTest, eventually, unique, until } from '../../support/basics.js';
import { orderTool, startEngine } from '../../support/engine.js';
import { ticketIn } from '../../support/shop.js';

let engine;

beforeAll(async () => {
  engine = await startEngine();
});

async function shop(options?) {
  const order = orderTool();
  return { order, ...(await engine.nodeWith({ order: order.tool }, options)) };
}

async function addMember(columns = {}) {
  const name = unique('member');
  const data = { id: name, name, foldedName: name, role: 'member', ...columns };
  await engine.database.change(({ user }) => user.create({ data }));
  return name;
}

const PROGRAM = { limits: null, agrees: { by: 'program' } };
const CALLERS = {
  'a speaker': {},
  'an MCP host': { front: 'mcp', view: 'plain', ...PROGRAM },
  'the API': { front: 'api', ...PROGRAM },
  chat: { front: 'chat', view: 'chat', limits: null, agrees: { by: 'message', userMessages: ['Tea'] } },
};

describe.each(Object.entries(CALLERS))('for %s', (_, terms: any) => {
  test('a bound refuses the call', async () => {
    const { order, call } = await shop({ rules: { order: { arguments: { tea: { max: 3 } } } } });
    expect((await call('order', { tea: 4 }, terms)).status).toBe('refused');
    expect(order.runs).toEqual([]);
  });

  test('a limit counts the call', async () => {
    const { order, hear } = await shop({ rules: { order: { limit: { calls: 1, per: 'hour' } } } });
    expect(await hear('order', {}, terms)).toBe('Ordered');
    expect(await hear('order', {}, terms)).toContain('one call an hour');
    expect(order.runs).toHaveLength(1);
  });

  test('a held call is flagged as an error only if a program reads it', async () => {
    const { call } = await shop({ rules: { order: { access: 'confirm' } } });
    const { status, result } = await call('order', {}, terms);
    expect(status).toBe('held');
    expect(result.isError ?? false).toBe(terms.agrees?.by === 'program');
  });

  test("a suspended owner's call of a built-in is refused", async () => {
    const ownerId = await addMember();
    const { hear } = await shop({ ownerId, rules: { order: { access: 'confirm' } } });
    await engine.database.change(({ user }) =>
      user.update({ where: { id: ownerId }, data: { isSuspended: true } }),
    );
    expect(await hear('confirm_call', { ticket: 'any' }, terms)).toContain('suspended');
  });
});

describe("a caller's limits", () => {
  const story = 'Once upon a time. '.repeat(1000);

  test('set the size of each part, whatever the node allows', async () => {
    const { hear } = await engine.nodeWith({ tell: () => story });
    const part = await hear('tell', {}, { limits: { textBytes: 1000, deadlineMs: 60_000 } });
    expect(JSON.stringify(part).length - 2).toBeLessThanOrEqual(1000);
    expect(part).toMatch(/^Once upon a time[^]*ticket \w+$/);
  });

  test('set when a ticket takes the place of the result', async () => {
    const { order, hear } = await shop();
    order.isHeld = true;
    const ticket = ticketIn(await hear('order', {}, { limits: { textBytes: 1000, deadlineMs: 1 } }));
    await until(() => order.waiting.length);
    order.waiting[0]();
    expect(await hear('continue_call', { ticket })).toBe('Ordered');
  });

  test('may be absent, and then the result comes whole', async () => {
    const { hear } = await engine.nodeWith({ tell: () => story }, { maxReplyBytes: 1024 });
    expect(await hear('tell', {}, CALLERS['the API'])).toBe(story);
  });
});

describe('a confirmed call', () => {
  const rules = { order: { access: 'confirm' } };

  test('is recorded in place of the built-in that made it', async () => {
    const { hear, pause, records } = await shop({ rules });
    const ticket = ticketIn(await hear('order', { tea: 1 }));
    await pause();
    await hear('confirm_call', { ticket });
    await eventually(() =>
      expect(records).toMatchObject([
        { tool: 'order', outcome: 'held' },
        { tool: 'order', outcome: 'ok', arguments: '{"tea":1}', rule: { access: 'confirm' } },
      ]),
    );
  });

  test("counts once towards a member's cap, and the built-in not at all", async () => {
    const ownerId = await addMember({ limit: { calls: 2, per: 'hour' } });
    const { order, hear, pause } = await shop({ ownerId, rules });
    for (const tea of [1, 2]) {
      const ticket = ticketIn(await hear('order', { tea }));
      await pause();
      await hear('confirm_call', { ticket });
    }
    expect(order.runs).toEqual([{ tea: 1 }, { tea: 2 }]);
    expect(await hear('order', { tea: 3 })).toContain('used up its calls');
  });

  test('is not confirmed by another caller of the same front', async () => {
    const { order, hear, pause } = await shop({ rules });
    const ticket = ticketIn(await hear('order', {}, { id: 'kitchen' }));
    await pause();
    expect(await hear('confirm_call', { ticket }, { id: 'hall' })).toContain('is unknown');
    expect(order.runs).toEqual([]);
  });
});

test("continue_call finds an approval's ticket whatever its length", async () => {
  const { hear } = await shop({ deadlineMs: 1000, rules: { order: { access: 'approve' } } });
  const ticket = ticketIn(await hear('order'));
  await engine.database.approval.updateMany({
    where: { ticket },
    data: { ticket: `${ticket}a`, isApproved: false },
  });
  expect(await hear('continue_call', { ticket: `${ticket}a` }, CALLERS['the API'])).toContain('was denied');
});

test('a call that its front has refused is logged against no service', async () => {
  const { records, call } = await shop();
  await call('order', {}, CALLERS.chat, { refusal: 'Not offered.' });
  await eventually(() => expect(records).toMatchObject([{ serviceId: null, cause: 'Not offered.' }]));
});

test('a late call is not run again for another conversation of the playground', async () => {
  const { order, hear } = await shop({ deadlineMs: 50 });
  order.isHeld = true;
  const ticket = ticketIn(await hear('order', {}, { front: 'chat', id: 'first' }));
  expect(ticketIn(await hear('order', {}, { front: 'chat', id: 'second' }))).toBe(ticket);
  expect(order.runs).toHaveLength(1);
});

test.each([
  [{}, 'unknown or has expired'],
  [{ order: { access: 'approve' } }, 'needs the database'],
])('while the database is away, an unknown ticket under the rules %j is "%s"', async (rules, said) => {
  const { hear } = await shop({ rules });
  const outage = Object.assign(new Error('refused'), { code: 'ECONNREFUSED' });
  const rows = jest.spyOn(engine.get(ApprovalStore), 'byTicket').mockRejectedValue(outage);
  afterTest(() => rows.mockRestore());
  expect(await hear('continue_call', { ticket: 'acdefh' })).toContain(said);
});
