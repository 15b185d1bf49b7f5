// Measures the built gateway beside a floor, in one run. It reads /proc, so it needs Linux. See docs/performance.md.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { profiles } from './profiles.js';
import { replicas } from './replicas.js';
import { compare, restedMemory, round, show } from './report.js';
import { floor, gateway, load, median, onPostgres, until, withRig } from './rig.js';
import { search } from './search.js';
import { stalls } from './stalls.js';
import { web } from './web.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    nodes: { type: 'string', default: '10000' },
    minutes: { type: 'string', default: '10' },
    postgres: { type: 'string' },
    peer: { type: 'string' },
    'tool-search': { type: 'string' },
  },
});
const NODES = Number(flags.nodes);
const CALLERS = 32;

async function calls() {
  const measure = (program) =>
    withRig(program, { nodes: CALLERS, timeoutMs: 120_000 }, async (rig) => {
      const memory = program === floor ? rig.memoryMb() : await restedMemory(rig);
      const warmUp = await load(rig.agents, 3);
      const cpuBefore = rig.cpuMs();
      const many = await load(rig.agents, 8);
      const cpu = ((rig.cpuMs() - cpuBefore) * 1000) / many.length;
      const one = await load(rig.agents.slice(0, 1), 3);
      const made = warmUp.length + many.length + one.length;
      const logged = async () => (await rig.api('/stats')).series.reduce((sum, step) => sum + step.calls, 0);
      if (program === gateway) await until(async () => (await logged()) === made, 30_000);
      return { rate: many.length / 8, cpu, p50: median(one), memory, made };
    });

  const base = await measure(floor);
  const peer = flags.peer && { 'xiaozhi-client': () => [resolve(flags.peer), 'start'] };
  for (const [name, program] of Object.entries({ Switchboard: gateway, ...peer })) {
    console.log(`${name}, ${CALLERS} nodes`);
    const { rate, cpu, p50, memory, made } = await measure(program);
    compare('calls per second', rate, base.rate);
    compare('CPU per call, µs', cpu, base.cpu);
    compare('p50 of one caller, ms', p50, base.p50);
    compare('memory before load, MB', memory, base.memory);
    if (program === gateway) show('calls in the log', `all ${round(made)}`);
  }
  if (flags.postgres)
    compare(
      'memory before load on a Postgres server, MB',
      await withRig(gateway, { nodes: CALLERS, env: onPostgres(flags.postgres) }, restedMemory),
      base.memory,
    );
}

function streams() {
  return withRig(gateway, { nodes: CALLERS }, async ({ agents, service, cpuMs }) => {
    async function cpuPerCall(isStreamed) {
      service.streams = isStreamed;
      await load(agents, 3);
      const before = cpuMs();
      const { length } = await load(agents, 8);
      return ((cpuMs() - before) * 1000) / length;
    }
    await cpuPerCall(false);
    console.log('A service that answers with an event stream');
    compare('CPU per call, µs', await cpuPerCall(true), await cpuPerCall(false), 'a JSON answer');
  });
}

/** A start has no child process, so the peak of the one process is the whole. */
async function start() {
  const SWITCHBOARD_HOME = mkdtempSync(join(tmpdir(), 'switchboard-bench-'));
  const measure = () =>
    withRig(gateway, { nodes: 1, env: { SWITCHBOARD_HOME } }, (rig) => [rig.listedSeconds, rig.peakMb()]);
  const [first, later] = [await measure(), await measure()];
  rmSync(SWITCHBOARD_HOME, { recursive: true });
  console.log('A first start with one node');
  ['until its tools are listed, s', 'peak memory, MB'].forEach((what, n) =>
    compare(what, first[n], later[n], 'a later start'),
  );
}

async function scale(isSecure) {
  console.log(`${round(NODES)} nodes on ${isSecure ? 'wss' : 'ws'}:`);
  const measure = async (rig) => ({
    seconds: rig.listedSeconds,
    atOnce: rig.memoryMb(),
    memory: await restedMemory(rig),
  });
  const floorSeconds = await withRig(floor, { nodes: NODES, isSecure }, (rig) => rig.listedSeconds);
  const tenth = await withRig(gateway, { nodes: NODES / 10, isSecure }, measure);
  await withRig(gateway, { nodes: NODES, isSecure }, async (rig) => {
    const all = await measure(rig);
    compare('first start to all listed, s', all.seconds, floorSeconds);
    show('the same with a tenth of the nodes, s', round(tenth.seconds));
    show('memory once all are listed, and after a rest, MB', `${round(all.atOnce)}, ${round(all.memory)}`);
    show('memory for each further node, KB', round(((all.memory - tenth.memory) * 1024) / (NODES * 0.9)));
    if (!isSecure) await disturb(rig);
  });
}

async function disturb({ agents, service, api, allListed }) {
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
  await api(`/mcp-services/${(await api('/mcp-services?q=instant')).items[0].id}/sync`, 'POST');
  await until(() => relistedAt.length >= NODES);
  await allListed();
  show(
    'a change to their service',
    `${service.lists} sync, ${round(relistedAt.length)} restarts over ${round((relistedAt.at(-1) - relistedAt[0]) / 1000)} s`,
  );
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
  return withRig(gateway, { nodes: 200 }, async ({ agents, api, request, allListed, memoryMb }) => {
    const edited = (await api('/mcp-servers?offset=150')).items.map(({ id }) => id);
    const serviceId = (await api('/mcp-services?q=instant')).items[0].id;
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
  start,
  calls,
  streams,
  web,
  log,
  stalls,
  search: () => search(flags['tool-search']),
  ws: () => scale(false),
  wss: () => scale(true),
  profiles: () => profiles(NODES),
  replicas: () => replicas(flags.postgres),
  soak,
};
for (const name of positionals.length ? positionals : Object.keys(parts)) {
  if (!parts[name])
    throw new Error(`There is no part ${name}. Choose from ${Object.keys(parts).join(', ')}.`);
  await parts[name]();
}
