// Measures the built gateway beside a floor, in one run. It reads /proc, so it needs Linux. See docs/performance.md.
import { parseArgs } from 'node:util';
import { bridges } from './bridges.js';
import { calls, rules, streams } from './calls.js';
import { everyday } from './everyday.js';
import { idle, size, start } from './footprint.js';
import { hour, household } from './household.js';
import { log } from './log.js';
import { moves } from './moves.js';
import { phrases } from './phrases.js';
import { profiles } from './profiles.js';
import { programs } from './programs.js';
import { due, waiting } from './reminders.js';
import { replicas, stored } from './replicas.js';
import { round, show } from './report.js';
import { gateway, gatewayIn, load, withRig } from './rig.js';
import { routines } from './routines.js';
import { reconnect, scale } from './scale.js';
import { search } from './search.js';
import { searches } from './searches.js';
import { stalls } from './stalls.js';
import { edits, wear } from './storage.js';
import { web } from './web.js';
import { wide } from './wide.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    nodes: { type: 'string', default: '10000' },
    minutes: { type: 'string' },
    cgroup: { type: 'string' },
    postgres: { type: 'string' },
    release: { type: 'string' },
    'tool-search': { type: 'string' },
    phrases: { type: 'string' },
  },
});
const NODES = Number(flags.nodes);
const release = flags.release && gatewayIn(flags.release);

/** Calls go on while other nodes are dropped and edited. Each sample is taken when all are connected again. */
function soak(minutes) {
  console.log(`${minutes} minutes of calls, drops and edits`);
  return withRig(gateway, { nodes: 200 }, async (rig) => {
    const { agents, api, request, findServiceId, allListed, memoryMb } = rig;
    const edited = (await api('/mcp-servers?offset=150')).items.map(({ id }) => id);
    const serviceId = await findServiceId();
    const startedAt = Date.now();
    for (let cycle = 0, made = 0, minute = 1; minute <= minutes; cycle++) {
      for (const agent of agents.slice(50 + (cycle % 10) * 10, 60 + (cycle % 10) * 10)) agent.drop();
      for (const action of ['unbind', 'bind']) {
        await api('/mcp-servers/bulk', 'POST', { action, ids: edited, serviceId });
        made += (await load(agents.slice(0, 4), 2.5)).length;
      }
      await allListed();
      if (Date.now() - startedAt < minute * 60_000) continue;
      const metrics = await (await request('/metrics')).text();
      const metric = (name) => Number(new RegExp(`^${name} (.+)`, 'm').exec(metrics)?.[1]);
      const held = (type) => metric(`nodejs_active_resources\\{type="${type}"\\}`);
      const heap = metric('nodejs_heap_size_total_bytes') / 2 ** 20;
      show(
        `minute ${minute++}`,
        `${round(memoryMb())} MB, heap ${round(heap)} MB, ${held('TCPSocketWrap')} sockets, ${held('Timeout')} timers, ${round(made)} calls, ${metric('switchboard_dropped_records_total')} dropped`,
      );
    }
  });
}

const parts = {
  start: () => start(release),
  idle: () => idle(release, flags.postgres),
  household: () => household(release),
  hour: () => hour(Number(flags.minutes ?? 60), flags.cgroup),
  size: () => size(flags.release),
  calls: () => calls(release),
  streams,
  rules,
  web,
  bridges,
  programs: () => programs(release),
  everyday,
  routines,
  wide,
  waiting,
  due,
  log: () => log(release),
  searches: () => searches(release),
  wear: () => wear(release),
  edits: () => edits(release, NODES),
  stalls,
  search: () => search(flags['tool-search']),
  phrases: () => phrases(flags.phrases),
  ws: () => scale(release, NODES, false),
  wss: () => scale(release, NODES, true),
  reconnect: () => reconnect(release, NODES),
  profiles: () => profiles(NODES),
  moves: () => moves(release, NODES),
  replicas: () => replicas(flags.postgres),
  stored: () => stored(flags.postgres),
  soak: () => soak(Number(flags.minutes ?? 10)),
};
for (const name of positionals.length ? positionals : Object.keys(parts)) {
  if (!parts[name])
    throw new Error(`There is no part ${name}. Choose from ${Object.keys(parts).join(', ')}.`);
  await parts[name]();
}
