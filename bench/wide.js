// Times every feature through every front, in a usual household and in one of ten times its size.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { range, sum } from 'es-toolkit/math';
import { mapValues } from 'es-toolkit/object';
import { Mutex } from 'es-toolkit/promise';
import { chromium } from 'playwright-core';
import { ANSWER_MS } from '../build/contracts/rules.js';
import { programs } from '../test/support/programs.js';
import { furnished, USUAL } from './furnish.js';
import { PASSWORD } from './login.js';
import { round, show } from './report.js';
import { gateway, median, withRig } from './rig.js';

/** The first is reported by itself, and the median of the others. */
const ROUNDS = 12;
const TICKET = /ticket (\w{6})\W*$/;
/** These need a sign-in provider, an MCP App, a node's own credentials or the memory server. */
const UNTIMED = /oidc|template|credentials|\/apps\/|notes\/memory/;

/** Each front lists the node's tools, and gives the text of a call's reply. */
function frontsOf({ agents: [agent], request }, { api, ids: { 'mcp-servers': id } }) {
  const headers = { accept: 'application/json, text/event-stream' };
  async function mcp(method, params) {
    const response = await request(`/mcp/${id}`, 'POST', { jsonrpc: '2.0', id: 1, method, params }, headers);
    headers['mcp-session-id'] ??= response.headers.get('mcp-session-id');
    return JSON.parse(/{.*}/.exec(await response.text())[0]).result;
  }
  const hello = {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'bench', version: '1' },
  };
  const asked = new Map();
  async function chat(name, args) {
    const message = { role: 'user', content: JSON.stringify({ name, arguments: JSON.stringify(args) }) };
    // A yes counts only in the conversation that holds the question.
    const messages = name === 'confirm_call' ? [asked.get(args.ticket), message] : [message];
    const { choices } = await (
      await request(`/openai/${id}/v1/chat/completions`, 'POST', { messages })
    ).json();
    const { content } = choices[0].message;
    asked.set(TICKET.exec(content)?.[1], message);
    return content;
  }
  return {
    socket: { list: () => agent.line.request('tools/list', {}), hear: (...call) => agent.hear(...call) },
    MCP: {
      list: async () => {
        if (!headers['mcp-session-id']) await mcp('initialize', hello);
        return mcp('tools/list');
      },
      hear: async (name, args) => (await mcp('tools/call', { name, arguments: args })).content[0].text,
    },
    // Chat has no list of its own to ask for, so this is the one that its model gets, through the API.
    chat: { list: () => api(`/mcp-servers/${id}/tools?format=openai`), hear: chat },
    API: {
      list: () => api(`/mcp-servers/${id}/tools`),
      hear: async (name, args) =>
        (await api(`/mcp-servers/${id}/call?as=endpoint`, 'POST', { name, arguments: args })).content[0].text,
    },
  };
}

/** Each errand makes calls that belong together. Only a speaker's replies are cut, and an MCP host gets every tool and result whole. */
const ERRANDS = [
  ({ call, text }) => call('echo0', { text }, text, 'a plain call'),
  async ({ call, text, long, front }) => {
    const isCut = front === 'socket' || front === 'API';
    const ticket = await call('echo0', long(), isCut ? TICKET : text, 'a long answer');
    if (isCut) await call('continue_call', { ticket }, text);
  },
  ({ call, say, front }) => front !== 'MCP' && call('find_tools', { query: say(3) }, 'use_tool'),
  ({ call, text, long, front }) =>
    front !== 'MCP' && call('echo1', long(), RegExp(`^"?${text}"?$`), 'a select'),
  ({ call, text }) => call('web', { text }, text, 'a web API'),
  ({ call, text }) => call('echo2', { text }, text, 'a limit'),
  async ({ call, text, later }) => {
    const ticket = await call('echo3', { text }, TICKET, 'a held call');
    later.push(() => call('confirm_call', { ticket }, text));
  },
  ({ call }) => call('routine_0', {}, '3 of 3', 'a routine'),
  ({ call }) => call('tell_time', { zone: 'Asia/Tokyo' }, 'it is'),
  ({ call, n }) => call('calculate', { expression: `${n} * 200%` }, `= ${n * 2}`),
  async ({ call, text }) => {
    await call('add_to_list', { items: [text] }, /^Added/);
    await call('read_list', {}, /^On the/);
    await call('remove_from_list', { items: [text] }, /^Taken/);
  },
  async ({ call, text }) => {
    const id = await call('save_note', { text }, /note (\d+)/);
    await call('find_notes', { query: text }, text);
    await call('forget_note', { id }, /^Forgotten/);
  },
  async ({ call }) => call('read_story', { id: await call('get_headlines', {}, /\[(\w+)\]/) }, /.{100}/),
  async ({ call, text }) => {
    const id = await call('set_reminder', { text, inMinutes: 60 }, /^Reminder (\w+)/);
    await call('list_reminders', {}, text);
    await call('cancel_reminder', { id }, /cancel/i);
  },
  ({ call, text }) => call('send_message', { text }, 'on its way'),
];

async function timeCalls(rig, home, time) {
  const { say } = home;
  const later = [];
  const fronts = Object.entries(frontsOf(rig, home));
  async function listTools({ front, list }) {
    const { tools } = await time(`tools/list, ${front}`, list);
    if (!tools.length) throw new Error(`${front} lists no tools`);
  }
  for (const errand of [listTools, ...ERRANDS])
    for (const n of range(ROUNDS))
      for (const [front, { list, hear }] of fronts) {
        const text = `${say(5)} ${front} ${n}`;
        const long = () => ({
          text: JSON.stringify({ rows: range(100).map(() => ({ name: text, about: say(12) })) }),
        });
        const call = async (name, args, expected, kind = name) => {
          const heard = await time(`${kind}, ${front}`, () => hear(name, args));
          const found = typeof expected === 'string' ? heard.includes(expected) : expected.exec(heard);
          if (!found) throw new Error(`${name} through ${front} gave: ${heard}`);
          return found[1];
        };
        await errand({ front, list, call, say, n, text, long, later });
      }
  await sleep(ANSWER_MS);
  for (const confirm of later) await confirm();
}

async function timeReads({ request }, { ids, nodes, notebook }, { time, bytes, cookie }) {
  const { paths } = JSON.parse(readFileSync('dist/docs/openapi.json', 'utf8'));
  const required = { notebook, ids: nodes.slice(0, 25).join() };
  for (const [route, { get }] of Object.entries(paths)) {
    if (!get || UNTIMED.test(route)) continue;
    const path = route.replace('{id}', ids[route.split('/')[2]] ?? nodes[0]);
    const names = get.parameters
      .filter((each) => each.in === 'query' && each.required)
      .map(({ name }) => name);
    const url = `${path}?${names.map((name) => `${name}=${required[name]}`).join('&')}`;
    for (let n = 0; n < ROUNDS; n++)
      await time(`GET ${route}`, async () => {
        const response = await request(url, 'GET', undefined, { cookie, authorization: '' });
        const text = await response.text();
        if (!response.ok) throw new Error(`${url} gave: ${text}`);
        bytes[`GET ${route}`] = Number(response.headers.get('content-length'));
      });
  }
}

async function timeWrites({ api, say, ids, notebook, bindingId }, time) {
  const [node, service, profile] = ['mcp-servers', 'mcp-services', 'profiles'].map(
    (kind) => `/${kind}/${ids[kind]}`,
  );
  const write = (method, path, body) =>
    time(`${method} /api${path.replace(/(?<=\/)[\da-f]*\d[\da-f-]*/g, '{id}')}`, () =>
      api(path, method, body),
    );
  async function addAndDelete(path, body) {
    const { id } = await write('POST', path, body);
    await write('DELETE', `${path}/${id}`);
  }
  for (const n of range(ROUNDS)) {
    const name = `${say(2)} new ${n}`;
    for (const path of [node, service, profile]) await write('PATCH', path, { description: name });
    await write('PATCH', `${node}/bindings/${bindingId}`, { overrides: { echo9: { description: name } } });
    await write('PATCH', '/settings', { retentionDays: 20 + n });
    await write('POST', `${service}/sync`);
    await write('POST', `${node}/check`, { name: 'echo2', arguments: { text: name } });
    await write('POST', `${node}/announce`, { text: name });
    await write('POST', '/lists/add', { notebook, items: [name] });
    await write('POST', '/lists/tick', { notebook, items: [name] });
    await write('POST', '/notes', { notebook, text: name });
    await addAndDelete('/reminders', { nodeId: ids['mcp-servers'], text: name, inMinutes: 60 });
    await addAndDelete('/mcp-services', { name, everyday: 'clock' });
    await addAndDelete('/profiles', { name });
    await addAndDelete('/keys', { name, nodeId: ids['mcp-servers'] });
    await addAndDelete(`${profile}/bindings`, { serviceId: ids.unbound });
  }
}

/** Each load has an empty cache. The slow link has 10 Mbit/s and 40 ms. */
async function timeDashboard(browser, { time, bytes, cookie, url }) {
  // A browser offers more kinds of compression to localhost than to a home server.
  const base = new URL(url).origin.replace('127.0.0.1', 'home.test');
  const [name, value] = cookie.split('=');
  const slow = { offline: false, latency: 40, downloadThroughput: 1_250_000, uploadThroughput: -1 };
  let sizes;
  for (const link of ['fast', 'slow'].flatMap((each) => Array(4).fill(each))) {
    const label = `the dashboard's first screen and its charts, on a ${link} link`;
    const page = await browser.newPage({ locale: 'en-US' });
    await page.context().addCookies([{ name, value, url: base }]);
    const session = await page.context().newCDPSession(page);
    await session.send('Network.enable');
    if (link === 'slow') await session.send('Network.emulateNetworkConditions', slow);
    const loaded = (sizes = []);
    session.on('Network.loadingFinished', ({ encodedDataLength }) => loaded.push(encodedDataLength));
    await time(label, async () => {
      await page.goto(base, { waitUntil: 'commit' });
      await page.waitForFunction(() => document.querySelector('.recharts-surface'));
    });
    bytes[label] = sum(sizes);
    await page.close();
  }
  return sizes.length;
}

function withHousehold(factor, live) {
  const size = mapValues(USUAL, (count) => count * factor);
  return withRig(gateway, { nodes: size.nodes }, (rig) =>
    furnished(rig, size, (home) => live({ rig, home })),
  );
}

/** @param turns lets one measurement run at a time, so that two households take turns and meet the same noise */
async function measure({ rig, home }, browser, turns) {
  const [times, bytes] = [{}, {}];
  async function time(label, work) {
    await turns.acquire();
    const startedAt = performance.now();
    const result = await work().finally(() => turns.release());
    (times[label] ??= []).push(performance.now() - startedAt);
    return result;
  }
  await timeCalls(rig, home, time);
  const user = { name: 'Keeper', password: PASSWORD };
  await time('adding a user', () => home.api('/users', 'POST', { role: 'admin', ...user }));
  const { headers, url } = await time('logging in', () => rig.request('/api/auth/login', 'POST', user));
  const visit = { time, bytes, url, cookie: headers.get('set-cookie').split(';')[0] };
  await timeReads(rig, home, visit);
  const requests = await timeDashboard(browser, visit);
  await timeWrites(home, time);
  return { times, bytes, requests };
}

async function measureBoth(households) {
  await Promise.all(households.map(({ rig }) => rig.restart()));
  const browser = await chromium.launch({
    executablePath: programs.chromium,
    args: [
      '--no-proxy-server',
      '--disable-gpu',
      '--host-resolver-rules=MAP home.test 127.0.0.1, MAP * ~NOTFOUND',
    ],
  });
  const turns = new Mutex();
  return Promise.all(households.map((each) => measure(each, browser, turns))).finally(() => browser.close());
}

export async function wide() {
  const both = await withHousehold(1, (usual) => withHousehold(10, (large) => measureBoth([usual, large])));
  const pair = (valueOf) => both.map((each) => round(valueOf(each))).join(' and ');
  console.log(
    'A usual household and one of ten times its size: the median, and the first use after a start, ms',
  );
  for (const label of Object.keys(both[0].times).toSorted()) {
    const usualOf = ({ times }) => median(times[label].slice(1)) ?? times[label][0];
    const ratio = round(usualOf(both[1]) / usualOf(both[0]));
    const size = both[1].bytes[label] > 10_240 ? `; ${pair(({ bytes }) => bytes[label] / 1024)} KB` : '';
    show(label, `${pair(usualOf)}, ratio ${ratio}; first ${pair(({ times }) => times[label][0])}${size}`);
  }
  show("the requests of the dashboard's first screen", both.map(({ requests }) => requests).join(' and '));
}
