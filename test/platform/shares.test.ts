import { sum } from 'es-toolkit/math';
import fc from 'fast-check';
import { CallQueue } from '../../src/features/activity/call-queue.js';
import { largestShare } from '../../src/platform/shares.js';

test('the largest share fits, and one more would not', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(50)), fc.nat(200), (holdings, room) => {
      const share = largestShare(holdings, room);
      const keptWith = (most) => sum(holdings.map((held) => Math.min(held, most)));
      expect(keptWith(share)).toBeLessThanOrEqual(room);
      expect(share === Infinity || keptWith(share + 1) > room).toBe(true);
    }),
  );
});

test('a queue of records keeps its order and its room, and loses nothing of an owner within their share', () => {
  const records = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.integer({ min: 1, max: 20 })), {
    size: 'medium',
  });
  fc.assert(
    fc.property(records, (given) => {
      const room = { records: 12, characters: 120 };
      const queue = new CallQueue(room);
      const all = given.map(([ownerId, length]) => ({ ownerId, json: 'x'.repeat(length) }));
      const dropped = sum(all.map((call) => queue.add(call)));
      const kept = [
        ...queue.take({ records: 2, characters: 999 }),
        ...queue.take({ records: 99, characters: 999 }),
      ];
      const partOf = (calls) =>
        Math.max(calls.length / room.records, sum(calls.map(({ json }) => json.length)) / room.characters);
      const isModest = ({ ownerId }) => partOf(all.filter((call) => call.ownerId === ownerId)) <= 1 / 3;
      expect(kept).toEqual(all.filter((call) => kept.includes(call) || isModest(call)));
      expect([kept.length + dropped, partOf(kept) <= 1]).toEqual([all.length, true]);
    }),
  );
});
