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
    return pool.use(key, open, isCall, work);
  };
  await use('cat', true);
  await use('bear', false, async () => {
    expect([...running]).toEqual(['cat', 'bear']);
    await use('bear', true);
  });
  expect([...running]).toEqual(['bear']);
});
