import { EventEmitter } from 'node:events';
import { ConnectionPool } from '../../../src/engine/upstream/per-node/connection-pool.js';
import { ManualClock } from '../../support/clock.js';

test('a program that was started to read a catalog takes room only once a call joins it', async () => {
  const pool = new ConnectionPool({ nodePrograms: 1, nodeConnections: 1, idleMs: 1000 }, new ManualClock());
  const running = new Set();
  const use = (key, isCall, work = async () => {}) => {
    const open = (): any => {
      running.add(key);
      const client = Object.assign(new EventEmitter(), { close: async () => running.delete(key) });
      return { client, isProgram: true };
    };
    return pool.use(key, open, isCall ? { id: 'admin', role: 'admin' } : undefined, work);
  };
  await use('cat', true);
  await use('bear', false, async () => {
    expect([...running]).toEqual(['cat', 'bear']);
    await use('bear', true);
  });
  expect([...running]).toEqual(['bear']);
});

describe('among owners', () => {
  function startPool() {
    const pool = new ConnectionPool({ nodePrograms: 1, nodeConnections: 4, idleMs: 1000 }, new ManualClock());
    const open = (): any => ({
      client: Object.assign(new EventEmitter(), { close: async () => {} }),
      isProgram: false,
    });
    const use = (id, key, work) =>
      pool.use(`${id} ${key}`, open, { id, role: id === 'admin' ? id : 'member' }, work);
    return {
      pool,
      call: (id, key) => use(id, key, async () => {}),
      /** Begins a call that never ends, and resolves with whether it got a connection. */
      hang: (id, key) =>
        new Promise((resolve) => {
          use(id, key, () => new Promise(() => resolve('runs'))).catch(({ problem }) =>
            resolve(problem.code),
          );
        }),
    };
  }

  test.each([
    ['new', []],
    ['open and idle', [0, 1, 2, 3]],
  ])("a member's waiting calls leave room for the admin's, on connections that are %s", async (_, opened) => {
    const { call, hang } = startPool();
    for (const key of opened) await call('member', key);
    const outcomes = [];
    for (const key of [0, 1, 2, 0]) outcomes.push(await hang('member', key));
    for (const key of [0, 1, 2]) outcomes.push(await hang('admin', key));
    expect(outcomes).toEqual([
      'runs',
      'runs',
      'connection_share_used',
      'runs',
      'runs',
      'runs',
      'connections_busy',
    ]);
  });

  test("a member's new connections replace their own, and not the admin's older one", async () => {
    const { pool, call } = startPool();
    await call('admin', 'only');
    for (let key = 0; key < 10; key++) await call('member', key);
    expect(pool.get('admin only')).toBeDefined();
  });
});
