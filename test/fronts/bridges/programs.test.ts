import fc from 'fast-check';
import { catalogOf, programsIn } from '../../../src/engine/upstream/bridges/programs.js';

const listing = fc.record({
  server: fc.constantFrom('a', 'b'),
  tools: fc
    .uniqueArray(fc.constantFrom('x', 'y', 'z', 'a_x', '__proto__'), { minLength: 1 })
    .map((names) => names.map((name): any => ({ name }))),
  problems: fc.constant([]),
});

const namesIn = (catalog) =>
  programsIn(catalog).map(({ signature, names }) => [signature, Object.entries(names).toSorted()]);

test('programs that have all been seen keep their names, whichever are connected and in whatever order', () => {
  const sets = fc
    .array(listing, { minLength: 1, maxLength: 5 })
    .chain((all) => fc.tuple(fc.constant(all), fc.array(fc.shuffledSubarray(all, { minLength: 1 }))));
  fc.assert(
    fc.property(sets, ([all, later]) => {
      const first = catalogOf(all, { tools: [] }, { keepsAbsent: true });
      expect(catalogOf(all.toReversed(), { tools: [] }, { keepsAbsent: true }).notes).toEqual(first.notes);
      let catalog = first;
      for (const connected of later) catalog = catalogOf(connected, catalog, { keepsAbsent: true });
      expect(namesIn(catalog)).toEqual(namesIn(first));
      const names = catalog.tools.map(({ name }) => name);
      expect(names.toSorted()).toEqual([...new Set(first.tools.map(({ name }) => name))].toSorted());
    }),
  );
});

test("no reading passes a name to another server's tool, or lists one twice", () => {
  fc.assert(
    fc.property(fc.array(fc.array(listing, { minLength: 1, maxLength: 3 })), (readings) => {
      let catalog: any = { tools: [] };
      const ownersIn = (read) =>
        new Map(
          programsIn(read).flatMap(({ server, names }) =>
            Object.entries(names).map(([name, own]) => [name, `${server} ${own}`]),
          ),
        );
      for (const connected of readings) {
        const before = ownersIn(catalog);
        catalog = catalogOf(connected, catalog, { keepsAbsent: true });
        const after = ownersIn(catalog);
        for (const [name, owner] of after) expect(before.get(name) ?? owner).toBe(owner);
        expect(catalog.tools).toHaveLength(after.size);
      }
    }),
  );
});

const copy = (tools): any => ({
  server: 'Calculator',
  problems: [],
  tools: Object.entries(tools).map(([name, description]) => ({ name, description })),
});

test.each([
  [{ run: 'On the Pi', water: '' }, ['Calculator_run', 'run', 'shutdown', 'water']],
  [{ water: '' }, ['run', 'shutdown', 'water']],
  [{ run: 'On the PC', sleep: '' }, ['run', 'sleep']],
  [{ run: 'Edited', shutdown: '', sleep: '' }, ['run', 'shutdown', 'sleep']],
])('beside an absent program of its name, one with %j gives %j', (tools, names) => {
  const stored = catalogOf([copy({ run: 'On the PC', shutdown: '' })], { tools: [] }, { keepsAbsent: true });
  const { tools: listed } = catalogOf([copy(tools)], stored, { keepsAbsent: true });
  expect(listed.map(({ name }) => name).toSorted()).toEqual(names);
});

test('a program that was forgotten keeps its names', () => {
  const [pc, pi] = [copy({ run: '' }), { ...copy({ run: '' }), server: 'Pi' }];
  const first = catalogOf([pc], { tools: [] }, { keepsAbsent: true });
  const forgotten = catalogOf([copy({ other: '' })], first, { keepsAbsent: false });
  const namesWith = (...listings) =>
    catalogOf(listings, forgotten, { keepsAbsent: true }).tools.map(({ name }) => name);
  expect([namesWith(pi), namesWith(pi, pc)]).toEqual([
    ['Pi_run', 'other'],
    ['run', 'Pi_run', 'other'],
  ]);
});
