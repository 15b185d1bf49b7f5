import { setImmediate as nextTurn } from 'node:timers/promises';
import { HostQueues } from '../../../src/fronts/sessions/host-queues.js';

test('at most 64 dials run at once, and each that ends lets one more begin', async () => {
  const [queues, held] = [new HostQueues(), []];
  const dial = () => new Promise((resolve, reject) => held.push({ resolve, reject }));
  for (let n = 0; n < 100; n++) queues.run(`ws://127.0.0.1:9/?token=${n}`, 'admin', dial).catch(() => {});
  for (let ended = 0; ended <= 36; ended++) {
    await nextTurn();
    expect(held.length).toBe(64);
    held.shift()[ended % 2 ? 'resolve' : 'reject']();
  }
});

test("one owner's dials do not keep another's at the end of the queue", async () => {
  const [queues, begun, held] = [new HostQueues(), [], []];
  for (const owner of [...Array(200).fill('member'), 'admin'])
    void queues.run(
      'ws://127.0.0.1:9/',
      owner,
      () => new Promise((resolve) => (begun.push(owner), held.push(resolve))),
    );
  await nextTurn();
  for (const end of held.slice(0, 2)) end();
  await nextTurn();
  expect(begun.slice(64)).toEqual(['member', 'admin']);
});
