import { range } from 'es-toolkit/math';
import { StatusStore } from '../../../build/engine/state/status-store.js';
import { NodesRepository } from '../../../build/features/nodes/nodes.repository.js';
import { Ownership } from '../../../build/platform/cluster/ownership.js';
import { afterTest, until } from '../../support/basics.js';
import { startEngine } from '../../support/engine.js';

const ADMIN = { role: 'admin', userId: 'admin' };

/** More nodes than one statement stores, all of which have just connected. */
async function connectedNodes() {
  const { get, database } = await startEngine([NodesRepository]);
  const ids = range(600).map((n) => `00-${n}`);
  await database.change((transaction) =>
    transaction.node.createMany({
      data: ids.map((id) => ({ id, name: id, dialect: 'cloud', isEnabled: true })),
    }),
  );
  const statuses = get(StatusStore);
  await get(Ownership).start({ acquire: (shards) => statuses.adopt(shards), release: async () => {} });
  afterTest(() => get(Ownership).stop());
  await until(() => get(Ownership).isLeader);
  for (const id of ids) statuses.report(id, { isConnected: true, lastConnectedAt: new Date() });
  return { ids, statuses, database, nodes: get(NodesRepository) };
}

const dropped = () => ({ isConnected: false, lastDisconnectedAt: new Date() });

test('the node list shows, counts and filters by statuses that cannot be stored yet', async () => {
  const { ids, statuses, database, nodes } = await connectedNodes();
  statuses.report(ids[0], dropped());
  await statuses.flush();
  await database.pool.query('ALTER TABLE connections RENAME TO away');
  afterTest(() => database.pool.query('ALTER TABLE away RENAME TO connections').then(() => statuses.flush()));
  statuses.report(ids[0], { isConnected: true, lastConnectedAt: new Date() });
  for (const id of ids.slice(1, 3)) statuses.report(id, dropped());

  const filter = { q: '', status: 'disconnected' };
  expect(await nodes.list(ADMIN, { ...filter, limit: 1, offset: 0 })).toMatchObject({
    items: [{ node: { id: ids[1] }, seen: { isConnected: false } }],
    total: 2,
    counts: { connected: 598, disconnected: 2 },
  });
  expect(await nodes.identities(ADMIN, filter)).toMatchObject([{ id: ids[1] }, { id: ids[2] }]);
});

test('every status is stored with its connection, also one that changes while it is being stored', async () => {
  const { ids, statuses, database } = await connectedNodes();
  database.pool.once('acquire', () => [ids[0], ids.at(-1)].forEach((id) => statuses.report(id, dropped())));
  await statuses.flush();
  await statuses.flush();
  const { rows } = await database.pool.query(`
    SELECT "isConnected", "endedAt" IS NULL AS "isOpen", count(*)::int
    FROM node_statuses JOIN connections USING ("nodeId") GROUP BY 1, 2 ORDER BY 1`);
  expect(rows).toEqual([
    { isConnected: false, isOpen: false, count: 2 },
    { isConnected: true, isOpen: true, count: 598 },
  ]);
  expect(statuses.unsavedStatuses().size).toBe(0);
});
