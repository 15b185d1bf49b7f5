// What every measurement needs: an endpoint, an instant service, and the program under test between them.
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import pg from 'pg';
import { z } from 'zod';
import { SimulatedEndpoint } from '../build/simulator/endpoint.js';

const KEY = 'bench';
/** The nodes that call at once in a measurement under load. */
export const CALLERS = 32;

export async function until(check, timeoutMs = 600_000) {
  for (const deadline = Date.now() + timeoutMs; !(await check()); await sleep(50)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${String(check)}`);
  }
}

export async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** An instant service. Its `tools` can be changed, a `result`, as JSON in a Buffer, answers every call, and with `streams` it sends events. */
export async function startService({ isModern } = {}) {
  const inputSchema = {
    type: 'object',
    properties: { text: { type: 'string', description: 'Any text' } },
    required: ['text'],
  };
  const service = {
    lists: 0,
    tools: Array.from({ length: 20 }, (_, n) => ({
      name: `echo${n}`,
      description: 'Repeats a text',
      inputSchema,
    })),
  };
  const results = {
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'instant', version: '1' },
    }),
    ...(isModern && {
      initialize: undefined,
      'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities: { tools: {} } }),
    }),
    'tools/list': () => (service.lists++, { tools: service.tools }),
    'tools/call': (params) => ({ content: [{ type: 'text', text: params.arguments.text }] }),
  };
  service.server = createServer((request, response) => {
    let body = '';
    request
      .on('data', (chunk) => (body += chunk))
      .on('end', () => {
        const { id, method, params } = JSON.parse(body || '{}');
        if (id === undefined) return response.writeHead(method ? 202 : 405).end();
        response.writeHead(200, {
          'content-type': service.streams ? 'text/event-stream' : 'application/json',
        });
        if (method === 'tools/call' && service.result) {
          response.write(`{"jsonrpc":"2.0","id":${id},"result":`);
          response.write(service.result);
          return response.end('}');
        }
        const result = results[method]?.(params) ?? {};
        if (isModern)
          Object.assign(
            result,
            { resultType: 'complete' },
            method !== 'tools/call' && { ttlMs: 0, cacheScope: 'private' },
          );
        const answer = JSON.stringify({ jsonrpc: '2.0', id, result });
        return response.end(service.streams ? `event: message\ndata: ${answer}\n\n` : answer);
      });
  });
  service.url = `http://127.0.0.1:${await listen(service.server)}/mcp`;
  return service;
}

/** The same tools from the official SDK, with its defaults. */
export async function startSdkService() {
  const tools = Array.from({ length: 20 }, (_, n) => `echo${n}`);
  const options = { description: 'Repeats a text', inputSchema: { text: z.string() } };
  const mcp = new McpServer({ name: 'instant', version: '1' });
  for (const name of tools)
    mcp.registerTool(name, options, ({ text }) => ({ content: [{ type: 'text', text }] }));
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  await mcp.connect(transport);
  const server = createServer((request, response) => void transport.handleRequest(request, response));
  return { tools, server, url: `http://127.0.0.1:${await listen(server)}/mcp` };
}

function makeCertificate(folder) {
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const options = [
    '-newkey',
    'ec',
    '-pkeyopt',
    'ec_paramgen_curve:P-256',
    '-nodes',
    '-subj',
    '/CN=bench',
    '-addext',
    'subjectAltName=IP:127.0.0.1',
  ];
  execFileSync('openssl', ['req', '-x509', ...options, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  return { key: readFileSync(key), cert: readFileSync(cert) };
}

/** Each gives the arguments to Node for a config file and a free port. */
export const floor = (config) => [resolve('bench/floor.js'), config];
export const gatewayIn = (checkout) => (config, port) => [
  resolve(checkout, 'bin/switchboard.js'),
  'start',
  '--config',
  config,
  '--port',
  `${port}`,
];
export const gateway = gatewayIn('.');

/** Gives `work` the variables for a database of its own on that server. */
export async function onNewDatabase(serverUrl, work) {
  const [server, url] = [new pg.Pool({ connectionString: serverUrl }), new URL(serverUrl)];
  const name = `switchboard_bench_${randomUUID().slice(0, 8)}`;
  url.pathname = name;
  await server.query(`CREATE DATABASE ${name}`);
  try {
    return await work({
      DATABASE_URL: url.href,
      SWITCHBOARD_SECRET_KEY: 'a key for the benchmark and nothing else',
    });
  } finally {
    await server.query(`DROP DATABASE ${name} WITH (FORCE)`);
    await server.end();
  }
}

async function freePort() {
  const spare = createServer();
  return listen(spare).finally(() => spare.close());
}

function launch(args, cwd, env) {
  const child = spawn(process.execPath, args, { cwd, env, stdio: ['ignore', 'ignore', 'inherit'] });
  const proc = (file) => readFileSync(`/proc/${child.pid}/${file}`, 'utf8');
  return {
    child,
    exited: once(child, 'exit'),
    memoryMb: () => Number(/VmRSS:\s+(\d+)/.exec(proc('status'))[1]) / 1024,
    peakMb: () => Number(/VmHWM:\s+(\d+)/.exec(proc('status'))[1]) / 1024,
    writtenKb: () => Number(/^write_bytes: (\d+)/m.exec(proc('io'))[1]) / 1024,
    cpuMs: () =>
      proc('stat')
        .split(') ')[1]
        .split(' ')
        .slice(11, 13)
        .reduce((sum, ticks) => sum + ticks * 10, 0),
  };
}

/** Starts a program with this many nodes, waits until all have listed their tools, and hands the rig to `measure`. */
export async function withRig(program, { nodes, isSecure, env, serve = startService }, measure) {
  const folder = mkdtempSync(join(tmpdir(), 'switchboard-bench-'));
  const endpoint = await SimulatedEndpoint.start('cloud', 0, isSecure ? makeCertificate(folder) : undefined);
  const service = await serve();
  const agents = Array.from({ length: nodes }, (_, n) => endpoint.agent(`node-${n}`));
  const port = await freePort();
  const config = join(folder, 'xiaozhi.config.json');
  writeFileSync(
    config,
    JSON.stringify({
      mcpEndpoint: agents.map(({ address }) => address),
      mcpServers: { instant: { type: 'streamable-http', url: service.url } },
    }),
  );

  const startedAt = performance.now();
  const environment = {
    PATH: process.env.PATH,
    HOME: folder,
    SWITCHBOARD_API_KEY: KEY,
    ...(isSecure && { NODE_EXTRA_CA_CERTS: join(folder, 'cert.pem') }),
    ...env,
  };
  const started = [];
  function start(onPort) {
    started.push(launch(program(config, onPort), folder, environment));
    return started.at(-1);
  }
  const { child, memoryMb, peakMb, cpuMs, writtenKb } = start(port);
  async function startAnother() {
    const own = await freePort();
    const another = start(own);
    await until(() =>
      fetch(`http://127.0.0.1:${own}/readyz`).then(
        ({ ok }) => ok,
        () => false,
      ),
    );
    return another;
  }
  /** Stops the program, and gives the one that has taken its place once all nodes have their tools again. */
  async function restart() {
    started.at(-1).child.kill();
    await started.at(-1).exited;
    await until(() => agents.every(({ tools }) => !tools));
    const next = start(port);
    await until(() => agents.every(({ tools }) => tools));
    return next;
  }
  const request = (path, method, body, headers) =>
    fetch(`http://127.0.0.1:${port}${path}`, {
      method,
      body: JSON.stringify(body),
      headers: { authorization: `Bearer ${KEY}`, 'content-type': 'application/json', ...headers },
    });
  const api = async (path, method, body) => (await request(`/api${path}`, method, body)).json();
  const allListed = () =>
    until(
      () =>
        child.exitCode !== null ||
        child.signalCode ||
        agents.every(({ tools }) => tools?.length >= service.tools.length),
    );
  try {
    await allListed();
    const figures = await measure({
      endpoint,
      agents,
      service,
      allListed,
      request,
      api,
      findServiceId: async () => (await api('/mcp-services?q=instant')).items[0].id,
      listedSeconds: (performance.now() - startedAt) / 1000,
      pid: child.pid,
      memoryMb,
      peakMb,
      cpuMs,
      writtenKb,
      startAnother,
      restart,
    });
    const [fault] = agents.flatMap(({ faults }) => faults);
    if (fault) throw new Error(`The endpoint could not take ${fault}`);
    return figures;
  } finally {
    for (const each of started) each.child.kill('SIGKILL');
    await Promise.all(started.map(({ exited }) => exited));
    await endpoint.close();
    service.server.close().closeAllConnections();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Each agent calls, checks the reply and calls again, for this long. Resolves with the time of every call. */
export async function load(agents, seconds) {
  const times = [];
  const end = performance.now() + seconds * 1000;
  await Promise.all(
    agents.map(async (agent) => {
      const names = agent.tools.map(({ name }) => name).filter((name) => name.includes('echo'));
      for (let started = performance.now(); started < end; started = performance.now()) {
        const text = `第 ${times.length} 句 ${started}`;
        const heard = await agent.hear(names[times.length % names.length], { text });
        if (heard !== text) throw new Error(`Expected "${text}", and heard "${heard}"`);
        times.push(performance.now() - started);
      }
    }),
  );
  return times;
}

export async function timed(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Gives the median CPU of a call, in µs, for each group of callers, which is known by a tool that it has. The groups take turns. */
export async function cpuPerCall(agents, cpuMs, names) {
  const having = (name) => agents.filter(({ tools }) => tools?.some((tool) => tool.name === name));
  await until(() => names.every((name) => having(name).length === CALLERS));
  const samples = names.map(() => []);
  for (let pass = 0; pass < 4; pass++) {
    for (const [index, name] of names.entries()) {
      const before = cpuMs();
      const { length } = await load(having(name), 5);
      if (pass) samples[index].push(((cpuMs() - before) * 1000) / length);
    }
  }
  return samples.map(median);
}
