import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { eventually, scratchFolder, serve, until } from '../../support/basics.js';
import { API_KEY, Gateway, namesOf, startEndpoint } from '../../support/gateway.js';
import { signInWithoutBrowser, startProtectedService } from '../../support/oauth.js';
import { query, startPostgres } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { ScriptedService } from '../../support/scripted-service.js';
import { startWebhook } from '../../support/webhook.js';

const NODES = 60;
const BUSY = 12;
const PATIENCE_MS = 80_000;

describeWith('postgresql')('replicas on one Postgres', () => {
  let postgres,
    env,
    scripted,
    endpoints,
    agents,
    nodeIds,
    namesAtStart,
    replicas,
    calls = 0;

  // Not through `Gateway.start`, since it serves later tests too.
  const startReplica = () => new Gateway({ ...replicas[0].env, SWITCHBOARD_HOME: scratchFolder() }).launch();
  const leases = () => query(env.DATABASE_URL, 'SELECT id, "replicaId" FROM shards ORDER BY id');
  const holders = async () => {
    const rows = await leases();
    return nodeIds.map((nodeId) => rows.find(({ id }) => nodeId.startsWith(id)).replicaId);
  };
  const shardsOf = async (replica) =>
    Number(/^switchboard_shards (\d+)/m.exec((await replica.request('GET', '/metrics')).text)?.[1]);
  const connections = () => agents.map((agent) => agent.connections);
  const redialled = (before) => connections().map((count, n) => count > before[n]);
  const callAll = (some = agents) =>
    Promise.all(
      some.map(async (agent) => {
        const call = ++calls;
        expect(await agent.hear('echo', { call })).toBe(`echo ran with {"call":${call}}`);
      }),
    );

  /** Makes a change, and waits until every replica has logged that it noticed. */
  async function noticed(change, message) {
    const counts = () => replicas.map(({ logs }) => logs.filter(({ msg }) => msg.startsWith(message)).length);
    const before = counts();
    await change();
    await until(() => counts().every((count, n) => count > before[n]));
  }
  const stopDatabase = () => noticed(postgres.stop, 'The database is away');
  const startDatabase = () => noticed(postgres.start, 'The database is back');

  /** The shards are even, each node has one working socket, every replica says so, and no call has run twice. */
  async function settled(maxSockets = 1) {
    await eventually(async () => {
      const shares = await Promise.all(replicas.map(shardsOf));
      expect(shares.reduce((sum, share) => sum + share)).toBe(256);
      expect(Math.max(...shares) - Math.min(...shares)).toBeLessThan(2);
      const statuses = await query(env.DATABASE_URL, 'SELECT * FROM node_statuses WHERE "isConnected"');
      expect(nodeIds.map((id) => statuses.find(({ nodeId }) => nodeId === id)?.replicaId)).toEqual(
        await holders(),
      );
      expect(agents.filter(({ tools, lines }) => !tools || lines.length > maxSockets)).toEqual([]);
      for (const replica of replicas)
        expect((await replica.api('GET', '/mcp-servers?limit=1')).counts.connected).toBe(NODES);
    }, PATIENCE_MS);
    await callAll();
    const runs = scripted.runs.map((run) => run.arguments.call);
    expect(runs.length).toBe(new Set(runs).size);
    expect(agents.flatMap(({ faults }) => faults)).toEqual([]);
  }

  /** Starts or stops replicas until this many run, however many another test has left, and lets them settle. */
  async function runReplicas(count) {
    await Promise.all(replicas.splice(count).map((replica) => replica.stop()));
    replicas.push(...(await Promise.all(Array.from({ length: count - replicas.length }, startReplica))));
    await settled();
  }

  beforeAll(async () => {
    [postgres, scripted, ...endpoints] = await Promise.all([
      startPostgres(),
      ScriptedService.start(),
      startEndpoint('cloud'),
      startEndpoint('relay'),
    ]);
    agents = Array.from({ length: NODES }, (_, n) => endpoints[n % 2].agent(`token-${n}`));
    const MCP_CONFIG = join(scratchFolder(), 'config.json');
    writeFileSync(
      MCP_CONFIG,
      JSON.stringify({
        mcpEndpoint: agents.map(({ address }) => address),
        mcpServers: { home: { url: scripted.url } },
      }),
    );
    env = { DATABASE_URL: await postgres.newDatabase(), SWITCHBOARD_SECRET_KEY: 'k'.repeat(32), MCP_CONFIG };
    replicas = await Promise.all([1, 2, 3].map(() => Gateway.start(env)));
    const { items } = await replicas[0].api('GET', '/mcp-servers?limit=1000');
    nodeIds = items.map(({ id }) => id);
    namesAtStart = items.map(({ name }) => name);
  });

  test('three that start together migrate once, apply the file once, and share the nodes', async () => {
    expect(namesAtStart).toEqual(agents.map((_, n) => `agent-${n + 1}`));
    await runReplicas(3);
    expect(
      await query(
        env.DATABASE_URL,
        'SELECT FROM _prisma_migrations GROUP BY migration_name HAVING count(*) > 1',
      ),
    ).toEqual([]);
    expect((await replicas[1].api('GET', '/config-file')).isEditable).toBe(false);
  });

  test('what one is told, the next request to another sees', async () => {
    await runReplicas(3);
    const [a, b, c] = replicas;
    const feed = await c.listen();
    for (let round = 0; round < 6; round++) {
      const node = await replicas[round % 3].addNode();
      await replicas[(round + 1) % 3].api('PATCH', `/mcp-servers/${node.id}`, { description: `${round}` });
      expect((await replicas[(round + 2) % 3].node(node.id)).description).toBe(`${round}`);
    }
    await Promise.all([
      a.api('PATCH', '/settings', { tokenBudget: 1234 }),
      b.api('PATCH', '/settings', { retentionDays: 7 }),
    ]);
    expect(await c.api('GET', '/settings')).toMatchObject({ tokenBudget: 1234, retentionDays: 7 });

    await a.call({ id: nodeIds[0] }, 'echo', { call: 'by hand' });
    agents[0].drop(4004, 'Busy');
    await until(() =>
      ['calls', 'history'].every((name) => feed.messages.some(({ event }) => event === name)),
    );
    await until(() =>
      feed.messages.some(({ data }) =>
        data.items?.some(({ lastError }) => lastError?.message.includes('Busy')),
      ),
    );
    await settled();
    for (const path of ['/mcp-servers?limit=1000', `/mcp-servers/${nodeIds[0]}/diagnosis`, '/mcp-services'])
      await eventually(async () => expect(await b.api('GET', path)).toEqual(await c.api('GET', path)));

    const { id, key } = await a.api('POST', '/keys', { name: 'script' });
    const { socket } = await b.listen({ authorization: `Bearer ${key}` });
    await c.api('DELETE', `/keys/${id}`);
    await until(() => socket.readyState === socket.CLOSED);
  });

  test('a session of the 2025 wire is known only to its own replica', async () => {
    await runReplicas(3);
    const post = (replica, method, params, headers = {}) =>
      replica.request(
        'POST',
        `/mcp/${nodeIds[0]}`,
        { jsonrpc: '2.0', id: 1, method, params },
        { authorization: `Bearer ${API_KEY}`, accept: 'application/json, text/event-stream', ...headers },
      );
    const hello = {
      protocolVersion: '2025-06-18',
      capabilities: {},
      clientInfo: { name: 'host', version: '1' },
    };
    const session = {
      'mcp-session-id': (await post(replicas[0], 'initialize', hello)).headers.get('mcp-session-id'),
    };
    expect((await post(replicas[0], 'tools/list', {}, session)).status).toBe(200);
    expect((await post(replicas[1], 'tools/list', {}, session)).status).toBe(404);
  });

  test('a rotating OAuth grant is refreshed once, and an alert is sent once', async () => {
    await runReplicas(3);
    const [guarded, hook] = await Promise.all([startProtectedService(), startWebhook()]);
    const service = await replicas[0].addService({ url: guarded.scripted.url, auth: { type: 'oauth' } });
    const { url } = await replicas[1].api('POST', `/mcp-services/${service.id}/sign-in`);
    await replicas[2].api('POST', '/mcp-services/signed-in', await signInWithoutBrowser(url));
    const node = await replicas[0].addNode({}, [service]);
    for (let round = 0; round < 3; round++) {
      if (round) guarded.accepted.clear();
      for (const { isError } of await Promise.all(replicas.map((replica) => replica.call(node, 'echo'))))
        expect(isError).toBeFalsy();
    }
    expect(guarded.grants).toEqual(['authorization_code', 'refresh_token', 'refresh_token']);
    await replicas[0].api('DELETE', `/mcp-services/${service.id}`);

    await replicas[1].api('PUT', '/alerts', { url: hook.url, afterSeconds: 2 });
    const lost = await replicas[2].addNode({ address: endpoints[0].addressOf('not yet') });
    await until(() => hook.received.length);
    endpoints[0].agent('not yet');
    await replicas[0].api('POST', `/mcp-servers/${lost.id}/restart`);
    await until(() => hook.received.some(({ body }) => body.recovered.length));
    expect(hook.received.map(({ body }) => [body.down.length, body.recovered.length])).toEqual([
      [1, 0],
      [0, 1],
    ]);
    await replicas[1].api('DELETE', '/alerts');
    await replicas[1].api('DELETE', `/mcp-servers/${lost.id}`);
  });

  test("a killed one's nodes move, and no others; one that joins takes its share, and no more", async () => {
    // Shards are even, but nodes need not be: an empty shard is handed over sooner than one with sockets to close.
    async function nodesMovedBy(change) {
      const [before, heldBefore] = [connections(), await leases()];
      await change();
      await settled();
      const moved = (await leases()).filter(({ replicaId }, n) => replicaId !== heldBefore[n].replicaId);
      const hasMoved = (nodeId) => moved.some(({ id }) => nodeId.startsWith(id));
      expect(redialled(before)).toEqual(nodeIds.map(hasMoved));
      expect([85, 86]).toContain(moved.length);
      return nodeIds.filter(hasMoved);
    }

    await runReplicas(3);
    const orphans = await nodesMovedBy(() => replicas.pop().child.kill('SIGKILL'));
    await nodesMovedBy(async () => replicas.push(await startReplica()));
    const crashed = await query(
      env.DATABASE_URL,
      `SELECT "nodeId" FROM connections WHERE cause->>'code' = 'gateway_crashed'`,
    );
    expect(crashed.map(({ nodeId }) => nodeId).toSorted()).toEqual(orphans.toSorted());
  });

  test('a frozen one loses its nodes, and on waking drops them and runs none of the calls that lay waiting', async () => {
    await runReplicas(3);
    const frozen = replicas.pop();
    const [before, lines] = [connections(), agents.map(({ line }) => line)];
    frozen.child.process.kill('SIGSTOP');
    await settled(2);
    const stale = lines.filter((_, n) => redialled(before)[n] && n % 2 === 0);
    expect(stale.length).toBeGreaterThan(0);
    // The endpoint may already be closing a socket, if one of its pings fell into the freeze.
    const notOpen = expect.stringMatching(/^WebSocket is not open/);
    const expected = stale.map(({ socket }) =>
      socket.readyState === socket.OPEN ? 'The socket closed before the reply' : notOpen,
    );
    const outcomes = stale.map((line) =>
      line
        .request('tools/call', { name: 'echo', arguments: { call: 'stale' } })
        .catch((error) => error.message),
    );

    frozen.child.process.kill('SIGCONT');
    expect(await Promise.all(outcomes)).toEqual(expected);
    expect(scripted.runs.filter((run) => run.arguments.call === 'stale')).toEqual([]);
    replicas.push(frozen);
    await settled();
    // A freeze is recorded as a crash, and the test of a killed replica reads all such records.
    await query(env.DATABASE_URL, `DELETE FROM connections WHERE cause->>'code' = 'gateway_crashed'`);
  });

  test('while the database restarts, sockets serve, the API answers 503 and nobody dials; then nothing moves', async () => {
    await runReplicas(3);
    const [before, heldBefore] = [connections(), await holders()];
    await stopDatabase();
    const awayAt = Date.now();
    for (const replica of replicas) {
      expect((await replica.request('GET', '/api/mcp-servers')).body).toMatchObject({
        status: 503,
        code: 'database_away',
      });
    }
    agents[0].drop();
    // For longer than a lease.
    const rounds = [];
    await until(async () => {
      rounds.push(...(await Promise.allSettled([callAll(agents.slice(1, 3))])));
      return Date.now() - awayAt > 9000;
    });
    expect(rounds.filter(({ status }) => status === 'rejected')).toEqual([]);
    await callAll(agents.slice(1));
    expect(connections()).toEqual(before);

    await startDatabase();
    await settled();
    expect(await holders()).toEqual(heldBefore);
    expect(redialled(before)).toEqual(agents.map((_, n) => n === 0));
    await eventually(async () =>
      expect((await replicas[0].api('GET', '/calls?limit=1&q=agent-')).total).toBeGreaterThan(NODES),
    );
  });

  test('SIGTERM hands the nodes over after their calls finish', async () => {
    await runReplicas(3);
    const runs = scripted.runs.length;
    const release = scripted.hold();
    const busy = callAll(agents.slice(0, BUSY));
    await until(() => scripted.runs.length === runs + BUSY);
    const before = connections();
    const exits = replicas.splice(1).map((replica) => replica.stop());
    await until(() => redialled(before).includes(true));
    expect(redialled(before).slice(0, BUSY)).not.toContain(true);
    release();
    await busy;
    expect(await Promise.all(exits)).toEqual([0, 0]);
    await settled();
  });

  test('a handover does not wait for nodes that queue behind hanging dials', async () => {
    const { port } = await serve(createServer());
    const gateway = await Gateway.start({
      DATABASE_URL: await postgres.newDatabase(),
      SWITCHBOARD_CONNECT_TIMEOUT_MS: '600000',
    });
    await gateway.api('POST', '/mcp-servers/import', {
      text: Array.from({ length: 100 }, (_, n) => `ws://127.0.0.1:${port}/${n}`).join('\n'),
    });
    await gateway.api('POST', '/mcp-servers/bulk', { action: 'enable', filter: {} });
    const other = await Gateway.start({ ...gateway.env });
    await eventually(async () => expect(await shardsOf(other)).toBe(128));
    expect(await Promise.all([gateway.stop(), other.stop()])).toEqual([0, 0]);
  });

  test('a sole replica dials again without its database', async () => {
    await runReplicas(1);
    // The file is editable once the replica knows that it is alone.
    await until(async () => (await replicas[0].api('GET', '/config-file')).isEditable);
    await stopDatabase();
    agents[0].drop();
    expect(namesOf(await agents[0].listed())).toEqual(['echo']);
    await startDatabase();
    await settled();
  });
});
