// Run with power-cut.js preloaded: `HOME FIRST_SEED ROUNDS`. In each round it opens the embedded database, compares it with
// what was acknowledged, and works until the power is cut. It ends with an error at the first difference.
import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { BroadcastChannel } from 'node:worker_threads';
import { Database, openStorage } from '../../build/platform/database/database.js';
import { openEmbedded } from '../../build/platform/database/embedded.js';
import { checkAndRepair } from '../../build/platform/database/repair.js';
import { Settings } from '../../build/platform/settings/settings.js';
import { seededRandom } from './seeded-random.js';

setFlagsFromString('--liftoff-only --no-wasm-dynamic-tiering --no-wasm-tier-up');
const [home, firstSeed, rounds] = process.argv.slice(2);
const power = new BroadcastChannel('power');
await (await openStorage(new Settings({ SWITCHBOARD_HOME: home }))).close();

/** The nodes' descriptions by id: as acknowledged, and as they are if the change in flight has landed too. */
let acknowledged = {};
let inFlight = {};
const totals = { commits: 0, cutWhileOpening: 0, cutWhileWorking: 0, cleanStops: 0 };

async function compare(pool, seed) {
  const { rows } = await pool.query('SELECT id, description FROM nodes');
  const stored = Object.fromEntries(rows.map(({ id, description }) => [id, description]));
  const isEqualTo = (nodes) =>
    rows.length === Object.keys(nodes).length && rows.every(({ id }) => stored[id] === nodes[id]);
  assert(isEqualTo(acknowledged) || isEqualTo(inFlight), `The nodes differ before the round of seed ${seed}`);
  acknowledged = inFlight = stored;
}

/** One transaction writes three nodes, some of them large enough for several pages, and deletes one. */
async function edit(database, random) {
  const pick = () => `node-${Math.floor(random() * 60)}`;
  const text = () =>
    Array.from({ length: random() < 0.3 ? 300 : 2 }, () => hash('sha1', `${random()}`)).join('');
  const written = Object.fromEntries([1, 2, 3].map(() => [pick(), text()]));
  const deleted = pick();
  inFlight = { ...acknowledged, ...written };
  delete inFlight[deleted];
  await database.change(async ({ node }) => {
    for (const [id, description] of Object.entries(written))
      await node.upsert({ where: { id }, create: { id, name: id, description }, update: { description } });
    await node.deleteMany({ where: { id: deleted } });
  });
  acknowledged = inFlight;
  totals.commits++;
}

const LOG_CALLS = `
  INSERT INTO calls (at, "nodeId", "nodeName", front, tool, outcome, "durationMs", result)
  SELECT now(), 'node', 'node', 'api', 'tool', 'ok', 1, repeat('x', 500) FROM generate_series(1, 100);
  DELETE FROM calls WHERE id < (SELECT max(id) FROM calls) - 500`;

async function work(database, random) {
  const { pool } = database;
  for (let step = 0; step < 12; step++) {
    const choice = random();
    if (choice < 0.5) await edit(database, random);
    else if (choice < 0.75) await database.withoutSync((client) => client.query(LOG_CALLS));
    else if (choice < 0.87) await pool.query('VACUUM (ANALYZE) nodes, calls');
    else if (choice < 0.99) await pool.query('CHECKPOINT');
    else await pool.query('SELECT pg_switch_wal()');
  }
}

async function round(seed, after, checksFiles) {
  const random = seededRandom(`work ${seed}`);
  process.env.POWER_CUT = JSON.stringify({
    seed,
    after,
    countsOpening: after !== undefined && seed % 7 === 0,
  });
  const cut = once(power, 'message');
  const postgres = await Promise.race([
    openEmbedded(new Settings({ SWITCHBOARD_HOME: home })),
    cut.then(() => undefined),
  ]);
  if (!postgres) {
    totals.cutWhileOpening++;
    return;
  }
  try {
    await compare(postgres.pool, seed);
    if (checksFiles)
      assert.deepEqual(await checkAndRepair(postgres.pool), { reindexed: [], hasLostHistory: false });
    await work(new Database(postgres.pool), random);
    totals.cleanStops++;
  } catch (error) {
    if (!/Connection terminated|not queryable/.test(error.message)) throw error;
    totals.cutWhileWorking++;
  }
  await postgres.close();
  await cut;
}

for (let index = 1; index <= Number(rounds); index++) {
  const seed = Number(firstSeed) + index;
  // A check of the files is slow, and damage stays until one finds it. It runs in rounds whose cut comes last.
  if (index % 25 === 0) await round(seed, undefined, true);
  else await round(seed, Math.floor(seededRandom(`cut ${seed}`)() * 250));
}
console.log(JSON.stringify(totals));
process.exit(0);
