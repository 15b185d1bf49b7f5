import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { isKnownDead, newReplicaId } from '../../../src/platform/cluster/replica-id.js';
import { fairShare } from '../../../src/platform/cluster/shards.js';

const sharesOf = (ids) =>
  ids.map((id) =>
    fairShare(
      id,
      ids.filter((other) => other !== id),
    ),
  );
const replicaIds = fc
  .uniqueArray(fc.string(), { minLength: 2, maxLength: 300, size: 'medium' })
  .map((ids) => ids.toSorted());

test('shares are even and add up, and a leave lowers none, as a join raises none', () => {
  fc.assert(
    fc.property(replicaIds, fc.nat(), (ids, pick) => {
      const shares = sharesOf(ids);
      expect(shares.reduce((sum, share) => sum + share)).toBe(256);
      expect(Math.max(...shares) - Math.min(...shares)).toBeLessThan(2);
      const before = shares.toSpliced(pick % ids.length, 1);
      expect(sharesOf(ids.toSpliced(pick % ids.length, 1)).filter((share, n) => share < before[n])).toEqual(
        [],
      );
    }),
  );
});

test('a replica is known to be dead only if it ran here and its process is gone', () => {
  const gonePid = execFileSync(process.execPath, ['-p', 'process.pid'], { encoding: 'utf8' }).trim();
  const [time, here] = newReplicaId().split('-');
  expect(isKnownDead(newReplicaId())).toBe(false);
  expect(isKnownDead(`${time}-elsewhere-${gonePid}`)).toBe(false);
  expect(isKnownDead(`${time}-${here}-${gonePid}`)).toBe(process.platform === 'linux');
});
