import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { Mirror } from '../../src/engine/state/mirror.js';
import { isKnownDead, newReplicaId } from '../../src/platform/cluster/replica-id.js';
import { fairShare } from '../../src/platform/cluster/shards.js';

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

test('a mirror is in order of creation whatever the order of the news, and reports only what changed', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(50), { minLength: 1 }), (positions) => {
      const mirror = new Mirror();
      const rows = positions.map((position) => ({ id: `${position}`, position }));
      for (const row of rows) expect(mirror.update([row], [row.id])).toEqual([row.id]);
      expect([...mirror.values()]).toEqual(rows.toSorted((a, b) => a.position - b.position));
      expect(mirror.update(rows.slice(1).map((row) => ({ ...row })))).toEqual([rows[0].id]);
      expect(mirror.size).toBe(rows.length - 1);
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
