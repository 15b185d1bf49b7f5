// Measures the built gateway beside a floor, in one run. It reads /proc, so it needs Linux. See docs/performance.md.
import { parseArgs } from 'node:util';
import { bridges } from './bridges.js';
import { calls, rules, streams } from './calls.js';
import { everyday } from './everyday.js';
import { idle, size, start } from './footprint.js';
import { moves } from './moves.js';
import { profiles } from './profiles.js';
import { due, waiting } from './reminders.js';
import { replicas, stored } from './replicas.js';
import { beside, compare, restedMemory, round, show } from './report.js';
import { CALLERS, floor, gateway, gatewayIn, load, median, until, withRig } from './rig.js';
import { routines } from './routines.js';
import { search } from './search.js';
import { searches } from './searches.js';
import { stalls } from './stalls.js';
import { edits, wear } from './storage.js';
import { web } from './web.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    nodes: { type: 'string', default: '10000' },
    minutes: { type: 'string', default: '10' },
    postgres: { type: 'string' },
    release: { type: 'string' },
    'tool-search': { type: 'string' },
  },
});
const NODES = Number(flags.nodes);
const release = flags.release && gatewayIn(flags.release);

async function scale(isSecure) {
  console.log(`${round(NODES)} nodes on ${isSecure ? 'wss' : 'ws'}:`);
  const measure = (program, afterwards) =>
    withRig(program, { nodes: NODES, isSecure }, async (rig) => {
      const [memory, few] = await Promise.all([
        restedMemory(rig),
        withRig(program, { nodes: CALLERS, isSecure }, restedMemory),
      ]);
      await afterwards?.(rig);
      return { seconds: rig.listedSeconds, memory, each: ((memory - few) * 1024) / (NODES - CALLERS) };
    });
  const floorSeconds = await withRig(floor, { nodes: NODES, isSecure }, (rig) => rig.listedSeconds);
  const ours = await measure(gateway, isSecure ? undefined : disturb);
  const released = release && !isSecure ? await measure(release) : undefined;
  compare('first start to all listed, s', ours.seconds, floorSeconds);
  if (released) beside('first start to all listed, s', ours.seconds, released.seconds);
  beside('memory after a rest, MB', ours.memory, released?.memory);
  beside(`memory for each node past ${CALLERS}, KB`, ours.each, released?.each);
}

async function disturb({ agents, service, api, findServiceId, allListed }) {
  const answers = [];
  const droppedAt = performance.now();
  for (const agent of agents) agent.drop();
  await until(async () => {
    const askedAt = performance.now();
    const { counts } = await api('/mcp-servers?limit=50');
    answers.push(performance.now() - askedAt);
    return counts.connected === NODES && agents.every(({ tools }) => tools);
  });
  show('all dropped at once, back in, s', round((performance.now() - droppedAt) / 1000));
  show(
    'the API meanwhile, median and worst, ms',
    `${round(median(answers))}, ${round(Math.max(...answers))}`,
  );

  const relistedAt = [];
  for (const agent of agents) agent.on('listed', () => relistedAt.push(performance.now()));
  service.lists = 0;
  service.tools.push({ ...service.tools[0], name: 'newcomer' });
  await api(`/mcp-services/${await findServiceId()}/sync`, 'POST');
  await until(() => relistedAt.length >= NODES);
  await allListed();
  show(
    'a change to their service',
    `${service.lists} sync, ${round(relistedAt.length)} restarts over ${round((relistedAt.at(-1) - relistedAt[0]) / 1000)} s`,
  );

  for (const path of ['/mcp-servers?limit=50', '/attention', '/mcp-servers?limit=50&status=attention']) {
    const times = [];
    while (times.length < 5) {
      const askedAt = performance.now();
      await api(path);
      times.push(performance.now() - askedAt);
    }
    show(`${path} after that, first and median of five, ms`, `${round(times[0])}, ${round(median(times))}`);
  }
}

/** What the dashboard's pages ask for, once the call log is as full as its default lets it be. */
function log() {
  return withRig(gateway, { nodes: CALLERS }, async ({ agents, api }) => {
    while ((await api('/calls?limit=1')).total < 200_000) await load(agents, 5);
    const ids = (await api('/mcp-servers')).items.map(({ id }) => id);
    console.log(`${round((await api('/calls?limit=1')).total)} calls in the log; median of five, ms`);
    const queries = {
      'the newest calls': '/calls',
      "one node's": `/calls?nodeId=${ids[0]}`,
      "one tool's": '/calls?tool=echo7',
      'an outcome that none has': '/calls?outcome=failed',
      'a search that finds nothing': '/calls?q=nothing',
      'the overview': '/stats?range=30d',
      heartbeats: `/heartbeats?ids=${ids.join()}`,
      'a diagnosis': `/mcp-servers/${ids[0]}/diagnosis`,
    };
    for (const [name, path] of Object.entries(queries)) {
      const times = [];
      while (times.length < 5) {
        const askedAt = performance.now();
        await api(path);
        times.push(performance.now() - askedAt);
      }
      show(name, round(median(times)));
    }
  });
}

/** Calls go on while other nodes are dropped and edited. Each sample is taken when all are connected again. */
function soak() {
  console.log(`${flags.minutes} minutes of calls, drops and edits`);
  return withRig(gateway, { nodes: 200 }, async (rig) => {
    const { agents, api, request, findServiceId, allListed, memoryMb } = rig;
    const edited = (await api('/mcp-servers?offset=150')).items.map(({ id }) => id);
    const serviceId = await findServiceId();
    const startedAt = Date.now();
    for (let cycle = 0, made = 0, minute = 1; minute <= flags.minutes; cycle++) {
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
  size: () => size(flags.release),
  calls: () => calls(release),
  streams,
  rules,
  web,
  bridges,
  everyday,
  routines,
  waiting,
  due,
  log,
  searches: () => searches(release),
  wear: () => wear(release),
  edits: () => edits(release, NODES),
  stalls,
  search: () => search(flags['tool-search']),
  ws: () => scale(false),
  wss: () => scale(true),
  profiles: () => profiles(NODES),
  moves: () => moves(release, NODES),
  replicas: () => replicas(flags.postgres),
  stored: () => stored(flags.postgres),
  soak,
};
for (const name of positionals.length ? positionals : Object.keys(parts)) {
  if (!parts[name])
    throw new Error(`There is no part ${name}. Choose from ${Object.keys(parts).join(', ')}.`);
  await parts[name]();
}
