import { jest } from '@jest/globals';
import { Peers } from '../../../src/platform/cluster/peers.js';
import { openServer } from '../../../src/platform/database/server.js';
import { atEnd, until } from '../../support/basics.js';
import { newDatabase, query } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';

describeWith('postgresql')('a replica reads everything again', () => {
  afterEach(() => jest.restoreAllMocks());

  /** `fullReads` counts from after its start. What it sends goes to `sendingUrl`. */
  async function startReplica(databaseUrl, sendingUrl = databaseUrl) {
    const server = await openServer(sendingUrl);
    const replica = {
      fullReads: -1,
      pool: server.pool,
      peers: new Peers(server as any, { databaseUrl } as any),
    };
    replica.peers.subscribe('nodes', (ids) => ids ?? replica.fullReads++);
    await replica.peers.onApplicationBootstrap();
    atEnd(() => Promise.all([replica.peers.onApplicationShutdown(), server.close()]));
    return replica;
  }

  function skipMinutes() {
    const now = performance.now.bind(performance);
    jest.spyOn(performance, 'now').mockImplementation(() => now() + 600_000);
  }

  test('not as time passes, unless what it sends itself never arrives', async () => {
    const url = await newDatabase();
    const [sound, deaf] = [
      await startReplica(await newDatabase()),
      await startReplica(url, await newDatabase()),
    ];
    skipMinutes();
    await Promise.all([sound.peers.catchUp(), deaf.peers.catchUp()]);
    expect([sound.fullReads, deaf.fullReads]).toEqual([0, 1]);
  });

  test('when it has lost its connection', async () => {
    const url = await newDatabase();
    const replica = await startReplica(url);
    await query(
      url,
      `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'`,
    );
    expect(await until(() => replica.fullReads)).toBe(1);
  });

  test('when another could not tell of a change', async () => {
    const url = await newDatabase();
    const [writer, reader] = [await startReplica(url), await startReplica(url)];
    jest.spyOn(writer.pool, 'query').mockRejectedValueOnce(new Error('Connection terminated') as never);
    await writer.peers.publish('nodes', ['a']);
    expect(await until(() => reader.fullReads)).toBe(1);
  });
});
