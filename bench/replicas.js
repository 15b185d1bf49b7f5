// How long nodes are without a working socket when a replica fails, and what a node costs the replicas that do not hold it.
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { compare, round, show } from './report.js';
import { gateway, onNewDatabase, until, withRig } from './rig.js';

const NODES = 900;
const [ENABLED, STORED] = [1000, 100_000];

export async function replicas(postgres) {
  if (!postgres) return console.log('Replicas are left out, since they need --postgres');
  console.log(`${NODES} nodes on three replicas`);
  await onNewDatabase(postgres, (env) => {
    const database = new pg.Pool({ connectionString: env.DATABASE_URL });
    return withRig(gateway, { nodes: NODES, env }, async (rig) => {
      await rig.startAnother();
      for (const signal of ['SIGKILL', 'SIGSTOP', 'SIGTERM']) await failOver(rig, database, signal);
    }).finally(() => database.end());
  });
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

/** Two gateways idle side by side, and one of them also stores many nodes that are disabled. */
export async function stored(postgres) {
  if (!postgres) return console.log('Stored nodes are left out, since they need --postgres');
  const withGateway = (work) =>
    onNewDatabase(postgres, (env) => withRig(gateway, { nodes: ENABLED, env }, (rig) => work(rig, env)));
  await withGateway((few) =>
    withGateway(async (many, { DATABASE_URL }) => {
      const text = Array.from(
        { length: STORED - ENABLED },
        (_, n) => `idle-${n} ws://127.0.0.1:9/?token=${n}`,
      ).join('\n');
      const serviceId = await many.findServiceId();
      await many.api('/mcp-servers/import', 'POST', { text });
      await many.api('/mcp-servers/bulk', 'POST', { action: 'bind', filter: { q: 'idle-' }, serviceId });
      const { total } = await many.api('/mcp-servers?limit=1');
      await sleep(45_000);
      console.log(`${round(total)} nodes stored, ${round(ENABLED)} of them enabled`);
      compare(
        'CPU in 65 idle seconds, ms',
        ...(await cpuDuring([many, few], () => sleep(65_000))),
        `${round(ENABLED)} alone`,
      );
      show(
        'memory for each node that is only stored, KB',
        round(((many.memoryMb() - few.memoryMb()) * 1024) / (total - ENABLED)),
      );

      const database = new pg.Pool({ connectionString: DATABASE_URL });
      const [cpu] = await cpuDuring([many], () =>
        database.query('NOTIFY switchboard').then(() => many.api('/settings')),
      );
      await database.end();
      show('CPU for each node when a replica has to read all again, µs', round((cpu * 1000) / total));
    }),
  );
}

async function cpuDuring(rigs, work) {
  const before = rigs.map(({ cpuMs }) => cpuMs());
  await work();
  return rigs.map(({ cpuMs }, n) => cpuMs() - before[n]);
}
