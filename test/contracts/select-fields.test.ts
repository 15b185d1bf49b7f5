import { search } from '@jmespath-community/jmespath';
import fc from 'fast-check';
import { fieldOf, leavesOf, readSelect, writeSelect } from '../../src/contracts/select-fields.js';

test('ticks keep their fields in place, through lists and odd keys', () => {
  const value = { total: 2, data: { rows: [[{ 名字: 'a', 'x-y': 1 }], [{ 名字: 'b', more: { z: 1 } }]] } };
  const root = fieldOf(value);
  const select = writeSelect(root, new Set(['["total"]', '["data","rows","名字"]']));
  expect(select).toBe('{total: total, data: data.{rows: rows[*][*].{"名字": "名字"}}}');
  expect(search(value as any, select)).toEqual({
    total: 2,
    data: { rows: [[{ 名字: 'a' }], [{ 名字: 'b' }]] },
  });
  expect([readSelect(root, 'data.rows[0]'), readSelect(root, '')]).toEqual([undefined, new Set()]);
});

test('any ticks write an expression that keeps exactly them, and is read back as them', () => {
  const key = fc.oneof(
    fc.constantFrom('a', 'let', 'in', 'null', '1', 'a: a', '}'),
    fc.string({ unit: 'grapheme', minLength: 1 }),
  );
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(key, tie('value'), { minKeys: 1, maxKeys: 4, noNullPrototype: true }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.nat(),
      tie('object'),
      tie('object').map((item) => [item, item]),
    ),
  }));
  fc.assert(
    fc.property(object, fc.boolean(), fc.infiniteStream(fc.boolean()), (item, isList, coins) => {
      const value: any = isList ? [item] : item;
      const root = fieldOf(value);
      const ticked = new Set(leavesOf(root).filter((_, index) => index === 0 || coins.next().value));
      const select = writeSelect(root, ticked);
      expect(new Set(leavesOf(fieldOf(search(value, select))))).toEqual(ticked);
      expect(readSelect(root, select)).toEqual(ticked);
    }),
  );
});
