import { LEASE_MS } from '../../../src/platform/cluster/lease-table.js';
import { Leases } from '../../../src/platform/cluster/leases.js';
import { SHARDS } from '../../../src/platform/cluster/shards.js';
import { log } from '../../../src/platform/logging/log.js';
import { ManualClock } from '../../support/clock.js';

log.level = 'silent';

/** Replicas on one clock, with the lease table in memory. Its SQL is tested in replicas.test.ts. */
function cluster() {
  const clock = new ManualClock();
  const rows = SHARDS.map((id) => ({ id, holder: null, renewedAt: 0 }));
  const seenAt = new Map();
  const isLive = (renewedAt) => clock.now() - renewedAt <= LEASE_MS;

  async function join(replicaId) {
    const replica: any = { sockets: new Set(), lost: 0, isCutOff: false, closing: Promise.resolve() };
    const table: any = {
      replicaId,
      releaseDeadReplicas: async () => {},
      close: async () => {},
      async renew(released, isLeaving) {
        if (replica.isCutOff) throw new Error('Connection terminated');
        seenAt.set(replicaId, isLeaving ? -Infinity : clock.now());
        for (const row of rows.filter(({ holder }) => holder === replicaId))
          Object.assign(row, {
            renewedAt: clock.now(),
            holder: released.includes(row.id) ? null : replicaId,
          });
        return {
          shards: rows.filter(({ holder }) => holder === replicaId).map(({ id }) => id),
          otherIds: [...seenAt.keys()].filter((id) => id !== replicaId && isLive(seenAt.get(id))),
        };
      },
      async claim(count, alsoExpired) {
        const vacant = rows.filter(({ holder, renewedAt }) => !holder || (alsoExpired && !isLive(renewedAt)));
        const claimed = vacant.slice(0, count);
        for (const row of claimed) Object.assign(row, { holder: replicaId, renewedAt: clock.now() });
        return new Map(claimed.map(({ id }) => [id, new Date()]));
      },
    };
    replica.fullReads = 0;
    const peers: any = { subscribe() {}, publish() {}, reconcileSoon: () => replica.fullReads++ };
    replica.leases = new Leases(table, peers, clock);
    await replica.leases.start({
      acquire: async (shards) => shards.forEach((_, shard) => replica.sockets.add(shard)),
      async release(shard, isLost) {
        if (isLost) replica.lost++;
        else await replica.closing;
        replica.sockets.delete(shard);
      },
    });
    return replica;
  }

  async function pair() {
    const both = [await join('a'), await join('b')];
    await clock.advance(LEASE_MS);
    return both;
  }
  return { clock, join, pair };
}

const sizes = (...replicas) => replicas.map(({ sockets }) => sockets.size);

test('a second replica gets half of the shards, but only once the first has closed their sockets', async () => {
  const { clock, join } = cluster();
  const a = await join('a');
  let close;
  a.closing = new Promise((resolve) => (close = resolve));
  const b = await join('b');
  await clock.advance(10 * LEASE_MS);
  expect(sizes(a, b)).toEqual([256, 0]);
  close();
  await clock.advance(2000);
  expect(sizes(a, b)).toEqual([128, 128]);
  expect([a.leases.isLeader, b.leases.isLeader, a.leases.isAlone]).toEqual([true, false, false]);
});

test('the shards of one that cannot renew move after a lease and no sooner, and it drops them when it is back', async () => {
  const { clock, pair } = cluster();
  const [a, b] = await pair();
  a.isCutOff = true;
  await clock.advance(LEASE_MS - 2000);
  expect([sizes(b), a.leases.mayDial, a.leases.isLeader]).toEqual([[128], false, false]);
  await clock.advance(4000);
  expect([sizes(b), b.leases.isLeader]).toEqual([[256], true]);
  a.isCutOff = false;
  await clock.advance(LEASE_MS);
  expect([a.lost, sizes(a, b)]).toEqual([128, [128, 128]]);
});

test('after an outage of the database, the first one back gives the other a lease to return', async () => {
  const { clock, pair } = cluster();
  const [a, b] = await pair();
  a.isCutOff = b.isCutOff = true;
  await clock.advance(5 * LEASE_MS);
  a.isCutOff = false;
  await clock.advance(LEASE_MS - 2000);
  b.isCutOff = false;
  await clock.advance(5 * LEASE_MS);
  expect([a.lost, b.lost, sizes(a, b)]).toEqual([0, 0, [128, 128]]);
});

test('one that wakes from a stall is in doubt until it has renewed', async () => {
  const { clock, join } = cluster();
  const { leases } = await join('a');
  clock.freeze(LEASE_MS + 1);
  expect([leases.mayHaveLostShards, leases.mayDial]).toEqual([true, false]);
  await clock.advance(0);
  expect([leases.mayHaveLostShards, leases.mayDial]).toEqual([false, true]);
});

test('a sole replica keeps dialling without its database', async () => {
  const { clock, join } = cluster();
  const a = await join('a');
  a.isCutOff = true;
  await clock.advance(10 * LEASE_MS);
  expect([a.leases.mayDial, sizes(a)]).toEqual([true, [256]]);
});

test('one that stops hands its shards over without a wait for the lease', async () => {
  const { clock, pair } = cluster();
  const [a, b] = await pair();
  await Promise.all([a.leases.stop(), clock.advance(2000)]);
  expect([a.lost, sizes(a, b)]).toEqual([0, [0, 256]]);
});

test('a replica reads everything again once when another has gone, and not while it is there', async () => {
  const { clock, pair } = cluster();
  const [a, b] = await pair();
  await clock.advance(10 * LEASE_MS);
  expect(a.fullReads).toBe(0);
  await Promise.all([b.leases.stop(), clock.advance(10 * LEASE_MS)]);
  expect(a.fullReads).toBe(1);
});
