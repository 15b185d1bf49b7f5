// Compares a program that npx installs with the same program alone, and its start with and without a network.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { NpmRegistry } from '../test/support/npm-registry.js';
import { descendants, memoryOf } from './processes.js';
import { compare, restedMemory } from './report.js';
import { gateway, listen, median, until, withRig } from './rig.js';

const SPECS = ['memory@1.0.0', 'memory@latest'];

/** The reference memory server, in one file, so that a registry on loopback can serve it. */
const bundleServer = () =>
  buildSync({
    entryPoints: ['node_modules/@modelcontextprotocol/server-memory/dist/index.js'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    write: false,
  }).outputFiles[0].text;

async function measure(rig, folder, starts) {
  const { api } = rig;
  const [registry, server] = [new NpmRegistry(), bundleServer()];
  await listen(registry.server);
  registry.publish(
    { name: 'memory', version: '1.0.0', type: 'module', bin: { memory: 'index.js' } },
    { 'index.js': server },
  );
  writeFileSync(join(folder, 'memory.mjs'), server);
  const env = { NPM_CONFIG_REGISTRY: registry.url };

  async function add(name, command, ...args) {
    const earlier = new Set(descendants().map(({ pid }) => pid));
    const { id } = await api('/mcp-services', 'POST', { name, command, args, env });
    await until(async () => (await api(`/mcp-services/${id}`)).health.state === 'up');
    return { id, processes: descendants().filter(({ pid }) => !earlier.has(pid)) };
  }
  async function secondsToStart({ id }) {
    const times = [];
    while (times.length < starts) {
      const askedAt = performance.now();
      const { health } = await api(`/mcp-services/${id}/restart`, 'POST');
      if (health?.state !== 'up') throw new Error('The program did not start');
      times.push((performance.now() - askedAt) / 1000);
    }
    return median(times);
  }

  const alone = (await add('alone', 'node', join(folder, 'memory.mjs'))).processes.filter(
    ({ name }) => name !== 'sh',
  );
  const services = [];
  for (const [index, spec] of SPECS.entries())
    services.push({ spec, ...(await add(`npx${index}`, 'npx', '-y', spec)) });
  await restedMemory(rig);
  for (const { spec, processes } of services) {
    const [ours, base] = [processes, alone].map((some) => memoryOf(some.map(({ pid }) => pid)));
    const what = `${spec}, its ${processes.length} processes`;
    compare(`${what}, resident, MB`, ours.resident, base.resident, 'the lone program');
    compare(`${what}, with shared pages counted once, MB`, ours.once, base.once, 'the lone program');
  }

  for (const service of services) service.online = await secondsToStart(service);
  registry.server.close().closeAllConnections();
  for (const service of services)
    compare(
      `${service.spec}, a start with no network, s`,
      await secondsToStart(service),
      service.online,
      'the network',
    );
}

export async function programs(release) {
  const folder = mkdtempSync(join(tmpdir(), 'switchboard-bench-'));
  try {
    console.log('Programs that npx installs:');
    await withRig(gateway, { nodes: 1 }, (rig) => measure(rig, folder, 9));
    if (!release) return;
    console.log('The same in the release:');
    await withRig(release, { nodes: 1 }, (rig) => measure(rig, folder, 1));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
