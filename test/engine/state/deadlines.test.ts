import { Deadlines } from '../../../src/engine/state/deadlines.js';
import { until } from '../../support/basics.js';

test('a row ends after its lifetime, although the clock has gone back since', async () => {
  let rows = [{ key: 'a', ageMs: 0, lifetimeMs: 300 }];
  const deadlines = new Deadlines(
    'rows',
    async () => rows,
    async () => (rows = []),
  );
  await deadlines.check();
  expect(rows).toHaveLength(1);
  rows[0].ageMs = -3_600_000;
  await until(() => rows.length === 0);
});
