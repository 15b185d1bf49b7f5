import { MemoryBudget } from '../../src/platform/memory-budget.js';

const MIB = 1024 * 1024;
const [admin, ann, bob] = [
  { id: 'admin', role: 'admin' },
  { id: 'ann', role: 'member' },
  { id: 'bob', role: 'member' },
];

/** Takes until it is refused, and gives a release for each piece. */
function fill(budget, holder, bytes) {
  const releases = [];
  expect(() => {
    for (;;) releases.push(budget.take(bytes, holder));
  }).toThrow('Too much other work');
  return releases;
}

test.each([MIB / 4, MIB, 8 * MIB])(
  'in pieces of %d bytes, each member leaves as much as they hold',
  (bytes) => {
    const budget = new MemoryBudget(64 * MIB);
    const taken = [ann, bob, admin].map((holder) => fill(budget, holder, bytes));
    expect(taken.map(({ length }) => (length * bytes) / MIB)).toEqual([32, 16, 16]);
    for (const release of taken.flat()) release();
    expect(fill(budget, admin, bytes)).toHaveLength((64 * MIB) / bytes);
  },
);

test('a full budget still takes a little from each owner', () => {
  const budget = new MemoryBudget(64 * MIB);
  fill(budget, admin, MIB);
  expect(fill(budget, ann, MIB / 4)).toHaveLength(4);
  expect(() => budget.take(1000, ann)).not.toThrow();
});
