// One speaker with the everyday services: its memory asleep and awake, and an hour of its life.
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { range } from 'es-toolkit/math';
import { downloadBackup, logIn } from './login.js';
import { memoryOfTree } from './processes.js';
import { compare, REST_MS, round, show } from './report.js';
import { floor, gateway, listen, median, timed, until, withRig } from './rig.js';

const SLEEPS_SOON = { SWITCHBOARD_IDLE_MS: '10000' };
const EVERYDAY = ['clock', 'calculator', 'lists', 'news', 'reminders', 'messages'];

const FEED = `<rss version="2.0"><channel><title>News</title>${range(50)
  .map(
    (n) =>
      `<item><title>Story ${n}</title><description>${'It rained all day. '.repeat(60)}</description></item>`,
  )
  .join('')}</channel></rss>`;

/** Gives the speaker the everyday services and a phone, and hands `live` the messages that this gets. */
async function withHousehold({ agents: [agent], api }, live) {
  const messages = [];
  const server = createServer((request, response) => {
    if (request.method === 'GET') return void response.end(FEED);
    void readText(request).then((body) => messages.push({ ...JSON.parse(body), arrivedAt: Date.now() }));
    response.end('{}');
  });
  const url = `http://127.0.0.1:${await listen(server)}`;
  const [node] = (await api('/mcp-servers')).items;
  const channel = await api('/channels', 'POST', {
    name: 'phone',
    kind: 'json',
    url,
    alertAfterSeconds: 300,
  });
  await api(`/mcp-servers/${node.id}`, 'PATCH', { channelIds: [channel.id] });
  for (const name of EVERYDAY) {
    const feeds = name === 'news' ? [{ name: 'News', url }] : undefined;
    const { id } = await api('/mcp-services', 'POST', { name, everyday: name, feeds });
    await api(`/mcp-services/${id}/sync`, 'POST');
    await api(`/mcp-servers/${node.id}/bindings`, 'POST', { serviceId: id, tools: null });
  }
  await until(() => agent.tools?.some(({ name }) => name === 'send_message'));
  return live({ node, messages }).finally(() => server.close().closeAllConnections());
}

async function expectFrom(agent, tool, args, expected) {
  await until(() => agent.tools);
  const heard = await agent.hear(tool, args);
  if (!expected.test(heard)) throw new Error(`${tool} gave: ${heard}`);
  return expected.exec(heard)[1];
}

/** @returns how many calls it has made */
async function useEveryService(agent, n = 0) {
  const story = await expectFrom(agent, 'get_headlines', {}, /\[(\w+)\]/);
  const calls = [
    ['read_story', { id: story }, /rained/],
    ['tell_time', { zone: 'Asia/Shanghai' }, /it is/],
    ['describe_date', { date: `lunar ${2027 + n}-08-15` }, /Mid-Autumn/],
    ['calculate', { expression: `${n} * 15%` }, /=/],
    ['add_to_list', { items: [`牛奶 ${n}`] }, /^Added/],
    ['save_note', { text: `Spare key ${n} is under the mat` }, /note/],
    ['find_notes', { query: 'spare key' }, /mat/],
    ['set_reminder', { text: 'Call home', inMinutes: 600 }, /^Reminder/],
    // By default a speaker may send ten messages an hour.
    ...(n % 4 ? [] : [['send_message', { text: 'Dinner is ready' }, /on its way/]]),
    ['echo0', { text: 'Turn on the light' }, /light/],
  ];
  for (const call of calls) await expectFrom(agent, ...call);
  return calls.length + 1;
}

const rested = ({ pid }) => sleep(REST_MS).then(() => memoryOfTree(pid));

const restedHousehold = (rig) =>
  withHousehold(rig, async () => {
    const [agent] = rig.agents;
    await useEveryService(agent);
    // The process that has read the feed ends after 30 s.
    await sleep(20_000);
    const memory = await rested(rig);
    return {
      ...memory,
      plainMs: await timed(() => expectFrom(agent, 'echo0', { text: 'light' }, /light/)),
      listMs: await timed(() => expectFrom(agent, 'read_list', {}, /牛奶/)),
    };
  });

/** A release has no everyday services, so it gets the reference memory server, as its template would start it. */
async function restedWithProgram(rig) {
  const args = [resolve('node_modules/@modelcontextprotocol/server-memory/dist/index.js')];
  const { id } = await rig.api('/mcp-services', 'POST', { name: 'memory', command: process.execPath, args });
  await rig.api(`/mcp-services/${id}/sync`, 'POST');
  return rested(rig);
}

export async function household(release) {
  const run = (program, env, measure) => program && withRig(program, { nodes: 1, env }, measure);
  const [base, released, releasedWithProgram, ...ours] = await Promise.all([
    run(floor, {}, rested),
    run(release, {}, rested),
    run(release, {}, restedWithProgram),
    run(gateway, SLEEPS_SOON, rested),
    run(gateway, {}, rested),
    run(gateway, SLEEPS_SOON, restedHousehold),
    run(gateway, {}, restedHousehold),
    run(gateway, SLEEPS_SOON, restedWithProgram),
  ]);
  const rows = [
    ['one HTTP service, asleep', released],
    ['one HTTP service, awake', released],
    ['the everyday services used and a reminder waiting, asleep', releasedWithProgram],
    ['the same, awake', releasedWithProgram],
    ['the memory server as a program, asleep', releasedWithProgram],
  ];
  for (const [measure, title] of [
    ['resident', 'Resident memory with one node, children included, MB'],
    ['once', 'The same with shared pages counted once, MB'],
  ]) {
    console.log(title);
    for (const [index, [what, before]] of rows.entries()) {
      compare(what, ours[index][measure], base[measure]);
      if (before) compare(what, ours[index][measure], before[measure], 'the release');
    }
  }
  const [asleep, awake] = ours.slice(2);
  console.log('The first call after a rest, asleep, ms');
  compare('to a service', asleep.plainMs, awake.plainMs, 'the awake one');
  compare('of read_list', asleep.listMs, awake.listMs, 'the awake one');
}

/** Makes the gateway join a cgroup before it loads anything. */
const joining = (cgroup) =>
  `--import=data:text/javascript,${encodeURIComponent(
    `process.getBuiltinModule('fs').writeFileSync(${JSON.stringify(join(cgroup, 'cgroup.procs'))}, String(process.pid))`,
  )}`;

/** Each version of cgroups has its own names for these. */
function showCgroup(cgroup) {
  const read = (...names) => readFileSync(names.map((name) => join(cgroup, name)).find(existsSync), 'utf8');
  show('its limit, MB', round(Number(read('memory.max', 'memory.limit_in_bytes')) / 2 ** 20));
  show('processes killed for memory', /oom_kill (\d+)/.exec(read('memory.events', 'memory.oom_control'))[1]);
}

/** What a browser asks for when someone logs in and looks around. */
async function visitDashboard({ request }, node) {
  const page = await (await request('/')).text();
  const files = Array.from(page.matchAll(/"(\/assets\/[^"]+)"/g), ([, path]) => path);
  const paths = ['/attention', '/stats', '/calls?q=key', '/reminders', `/mcp-servers/${node.id}/diagnosis`];
  await Promise.all(
    [...files, ...paths.map((path) => `/api${path}`)].map(async (path) => {
      const response = await request(path);
      if (!response.ok) throw new Error(`${path} gave ${response.status}`);
      await response.arrayBuffer();
    }),
  );
}

/** Every two minutes someone speaks, and now and then looks at the dashboard. The database sleeps in between. */
export function hour(minutes, cgroup) {
  console.log(`${minutes} minutes of a household`);
  const program = (...args) => [...(cgroup ? [joining(cgroup)] : []), ...gateway(...args)];
  return withRig(program, { nodes: 1, env: SLEEPS_SOON }, (rig) =>
    withHousehold(rig, async ({ node, messages }) => {
      const [agent] = rig.agents;
      const [asleep, lateness] = [[], []];
      let made = 0;
      for (let turn = 0; turn < minutes / 2; turn++) {
        const dueAt = Math.ceil(Date.now() / 1000) * 1000 + 45_000;
        const end = sleep(120_000);
        made += (await useEveryService(agent, turn)) + 1;
        await expectFrom(agent, 'set_reminder', { text: `Tea ${turn}.`, at: new Date(dueAt) }, /^Reminder/);
        if (turn % 2) await visitDashboard(rig, node);
        if (turn % 5 === 2) await downloadBackup(await logIn(rig));
        if (turn % 5 === 4) agent.drop();
        await end;
        lateness.push(messages.find(({ text }) => text.includes(`Tea ${turn}.`)).arrivedAt - dueAt);
        asleep.push(memoryOfTree(rig.pid).resident);
      }
      show('asleep after each turn, MB', asleep.map(round).join(' '));
      show("the gateway's own peak, MB", round(rig.peakMb()));
      show(
        'a reminder after its time, median and worst, ms',
        `${median(lateness)}, ${Math.max(...lateness)}`,
      );
      show('calls in the log', `${(await rig.api('/calls?limit=1')).total} of ${made}`);
      if (cgroup) showCgroup(cgroup);
    }),
  );
}
