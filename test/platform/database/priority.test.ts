import { setImmediate as nextTurn } from 'node:timers/promises';
import { withPriority } from '../../../build/platform/database/priority-pool.js';
import { Scan } from '../../../build/platform/database/scan.js';
import { sql } from '../../../build/platform/database/sql.js';
import { until } from '../../support/basics.js';
import { orderTool, startEngine } from '../../support/engine.js';

let database, nodeWith;

beforeAll(async () => {
  ({ database, nodeWith } = await startEngine());
});

/** Queues more ordinary users of a connection than there are connections. Each keeps its own until it is let go. */
async function fillPool() {
  const [holding, state] = [[], { begun: 0, isOver: false }];
  const all = Array.from({ length: 30 }, async () => {
    const client = await database.pool.connect();
    state.begun++;
    if (!state.isOver) await new Promise((resolve) => holding.push(resolve));
    client.release();
  });
  await until(() => holding.length);
  return {
    state,
    letOneGo: () => holding.shift()?.(),
    end: () => ((state.isOver = true), holding.forEach((letGo) => letGo()), Promise.all(all)),
  };
}

test.each([
  ['a limit', { limit: { calls: 9, per: 'hour' } }, 'Ordered'],
  ['a confirmation', { access: 'confirm' }, 'Ask the user'],
  ['an approval', { access: 'approve' }, "a person's approval"],
])('a call with %s does not wait for all the ordinary queries before it', async (_, rule, heard) => {
  const { hear } = await nodeWith({ order: orderTool().tool }, { rules: { '*': rule } });
  const { state, letOneGo, end } = await fillPool();
  let reply;
  void hear('order').then((text) => (reply = { text, begun: state.begun }));
  await until(() => reply ?? void letOneGo());
  await end();
  expect([reply.text, reply.begun < 30]).toEqual([expect.stringContaining(heard), true]);
});

test("one owner's queries starve neither another's nor the ordinary ones", async () => {
  const ended = [];
  const ask = async (who) =>
    void ended.push((await database.rows(sql`SELECT ${who} AS who, pg_sleep(0.002)`))[0].who);
  const flood = Array.from({ length: 100 }, () => withPriority('member', () => ask('member')));
  await nextTurn();
  await Promise.all([...flood, withPriority('admin', () => ask('admin')), ask('ordinary')]);
  expect(Math.max(ended.indexOf('admin'), ended.indexOf('ordinary'))).toBeLessThan(50);
});

describe('a scan', () => {
  beforeAll(() =>
    database.pool.query(
      'CREATE TABLE numbers AS SELECT 3 * n AS id, n / 300 AS tied FROM generate_series(1, 1000) AS n',
    ),
  );
  const scan = (options = {}) => new Scan(database.pool, { table: 'numbers', maxRows: 50, ...options });

  test.each([
    [0, 10],
    [95, 120],
    [440, 100],
    [2 ** 40, 5],
  ])('gives the page at %d that one query would', async (offset, limit) => {
    const [scope, condition] = [sql`id <= 2700`, sql`id % 2 = 0`];
    const { items, total } = await database.page(
      sql`SELECT id FROM numbers WHERE ${scope} AND ${condition} ORDER BY id DESC`,
      { offset, limit },
    );
    expect(await scan({ scope }).page(condition, { offset, limit })).toEqual({
      keys: items.map(({ id }) => `${id}`),
      total,
    });
  });

  test('takes each row once, also where keys are equal', async () => {
    const slices = await scan({ key: 'tied' }).each(
      (isInSlice) => sql`SELECT count(*)::int FROM numbers WHERE ${isInSlice}`,
    );
    expect([slices.length > 1, slices.reduce((sum, { count }) => sum + count, 0)]).toEqual([true, 1000]);
  });
});
