import fc from 'fast-check';
import { Mirror } from '../../../src/engine/state/mirror.js';

test('a mirror is in order of creation whatever the order of the news, and reports only what changed', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(50), { minLength: 1 }), (positions) => {
      const mirror = new Mirror();
      const rows = positions.map((position) => ({ id: `${position}`, position }));
      for (const row of rows) expect(mirror.update([row], [row.id]).ids).toEqual([row.id]);
      expect([...mirror.values()]).toEqual(rows.toSorted((a, b) => a.position - b.position));
      expect(mirror.update(rows.slice(1).map((row) => ({ ...row })))).toEqual({
        ids: [rows[0].id],
        before: [rows[0]],
      });
      expect(mirror.size).toBe(rows.length - 1);
    }),
  );
});
