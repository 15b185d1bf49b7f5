// How long nodes are without a working socket when a replica fails, and what a node costs the replicas that do not hold it.
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { restedMemory, round, show } from './report.js';
import { gateway, onPostgres, until, withRig } from './rig.js';

const NODES = 900;
const MIRRORED = 50_000;

export async function replicas(DATABASE_URL) {
  if (!DATABASE_URL) return console.log('Replicas are left out, since they need --postgres');
  console.log(`${NODES} nodes on three replicas`);
  const database = new pg.Pool({ connectionString: DATABASE_URL });
  await withRig(gateway, { nodes: NODES, env: onPostgres(DATABASE_URL) }, async (rig) => {
    await rig.startAnother();
    for (const signal of ['SIGKILL', 'SIGSTOP', 'SIGTERM']) await failOver(rig, database, signal);
    await mirror(rig, database);
  }).finally(() => database.end());
}

async function failOver({ agents, startAnother, allListed }, database, signal) {
  const { child } = await startAnother();
  const shares =
    'SELECT FROM shards WHERE "replicaId" IS NOT NULL GROUP BY "replicaId" HAVING count(*) >= 85';
  await until(async () => (await database.query(shares)).rowCount === 3);
  await allListed();
  // Nobody takes over within a lease of a stall or of the server's start.
  await sleep(8000);
  const { rows } = await database.query(
    `SELECT position FROM nodes JOIN shards ON shards.id = left(nodes.id, 2) WHERE "replicaId" = (SELECT max("replicaId") FROM shards)`,
  );
  const count = () => agents.reduce((sum, agent) => sum + agent.connections, 0);
  const [before, startedAt] = [count(), performance.now()];
  child.kill(signal);
  await until(() => count() >= before + rows.length);
  show(
    `${signal}, its ${rows.length} nodes connected again in, s`,
    round((performance.now() - startedAt) / 1000),
  );
  child.kill('SIGKILL');
}

async function mirror({ api, startAnother }, database) {
  const few = await restedMemory(await startAnother());
  const text = Array.from({ length: MIRRORED }, (_, n) => `idle-${n} ws://127.0.0.1:9/?token=${n}`).join(
    '\n',
  );
  const serviceId = (await api('/mcp-services?q=instant')).items[0].id;
  await api('/mcp-servers/import', 'POST', { text });
  await api('/mcp-servers/bulk', 'POST', { action: 'bind', filter: { q: 'idle-' }, serviceId });
  await database.query(`
    INSERT INTO node_statuses SELECT (jsonb_populate_record(status, jsonb_build_object('nodeId', nodes.id, 'isConnected', false))).*
    FROM nodes, (SELECT status FROM node_statuses status LIMIT 1) AS one WHERE name LIKE 'idle-%'`);
  const fresh = await startAnother();
  show(
    'memory for each node that it does not dial, KB',
    round((((await restedMemory(fresh)) - few) * 1024) / MIRRORED),
  );

  const cpuBefore = fresh.cpuMs();
  await database.query('NOTIFY switchboard');
  await sleep(15_000);
  show('CPU for each node in a full reconcile, µs', round(((fresh.cpuMs() - cpuBefore) * 1000) / MIRRORED));
}
