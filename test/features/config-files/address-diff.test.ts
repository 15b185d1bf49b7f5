import fc from 'fast-check';
import { diffAddresses } from '../../../src/features/config-files/address-diff.js';

const declared = (hashes) => hashes.map((addressHash) => ({ addressHash, nodeId: `node-${addressHash}` }));
const diff = (before, now) =>
  diffAddresses(declared(before), now, new Map(before.map((hash) => [hash, `node-${hash}`])));

test('a replaced address takes the node of its own place, also when another is removed', () => {
  const { nodeIds, swapped, orphanIds } = diff(['a', 'b', 'c', 'd'], ['b', 'x', 'd']);
  expect([nodeIds.get('x'), swapped, orphanIds]).toEqual(['node-c', ['x'], ['node-a']]);
});

test('when every address is replaced, each keeps its place', () => {
  expect([...diff(['a', 'b', 'c'], ['x', 'y', 'z']).nodeIds.values()]).toEqual([
    'node-a',
    'node-b',
    'node-c',
  ]);
});

test('every old node is kept, swapped or orphaned, exactly once, and none is made while one is free', () => {
  const hashes = fc.uniqueArray(fc.constantFrom('a', 'b', 'c', 'd', 'e', 'f', 'g'));
  fc.assert(
    fc.property(hashes, hashes, (before, now) => {
      const { nodeIds, created, orphanIds } = diff(before, now);
      expect([...nodeIds.values(), ...orphanIds].toSorted()).toEqual(
        before.map((hash) => `node-${hash}`).toSorted(),
      );
      expect([...nodeIds.keys(), ...created].toSorted()).toEqual(now.toSorted());
      expect(Math.min(created.length, orphanIds.length)).toBe(0);
    }),
  );
});
