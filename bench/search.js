// The search for tools: how much it finds, and how its cost grows. It runs in this process, on the built modules.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { translator } from '../build/contracts/language.js';
import { BUILT_INS } from '../build/engine/calls/built-ins/index.js';
import { NO_CHOICES } from '../build/engine/state/records.js';
import { searchTools } from '../build/engine/toolset/search.js';
import { compileToolset } from '../build/engine/toolset/toolset.js';
import { compare, show } from './report.js';
import { median } from './rig.js';

const BUDGET = { tokens: 8000, tools: Infinity };
const ROUNDS = 5;

export const readJson = (folder, name) => JSON.parse(readFileSync(join(folder, name), 'utf8').trim());
const linesOf = (text) => text.split('\n').flatMap((line) => line.replace(/^\s*\d+\./, '').trim() || []);

export const serviceOf = ({ name, description }, tools, id) => ({
  id: String(id),
  name,
  description: description ?? '',
  isEnabled: true,
  owner: { isSuspended: false },
  definition: {},
  catalog: { tools },
});

/** @param isSelected by a tool's index in its service */
export const toolsetOf = (services, isSelected = () => true) =>
  compileToolset(
    services.map((service) => ({
      service,
      ...NO_CHOICES,
      tools: service.catalog.tools.filter((_, index) => isSelected(index)).map(({ name }) => name),
      fixedNames: [],
    })),
    'voice',
    translator('en'),
    BUILT_INS,
    BUDGET,
  );

/** @param folder holds `tools.json` and `all_annotations.json` of LiveMCPBench */
export function search(folder) {
  if (!folder) return console.log('Search: skipped. Name a folder with --tool-search.');
  const services = readJson(folder, 'tools.json').map((server, index) =>
    serviceOf(
      server,
      Object.values(server.tools).flatMap(({ tools }) => tools),
      index,
    ),
  );
  const tasks = readJson(folder, 'all_annotations.json').map(
    ({ 'Annotator Metadata': { Steps, Tools } }) => ({
      steps: linesOf(Steps),
      tools: [...new Set(linesOf(Tools))],
    }),
  );
  recall(services, tasks);
  growth(services, tasks.flatMap(({ steps }) => steps).slice(0, 100));
}

function recall(services, tasks) {
  const toolset = toolsetOf(services);
  const { offered, tools, tokens } = toolset;
  console.log(`Search, ${offered.length} tools and ${tasks.length} tasks`);
  show('the fitted list', `${tools.length} tools in ${tokens} tokens`);
  const known = new Set(offered.map(({ original }) => original.name));
  const results = tasks.map((task) => ({
    wanted: task.tools.filter((name) => known.has(name)),
    found: task.steps.map((step) => searchTools(toolset, step).map(({ original }) => original.name)),
  }));
  const total = results.flatMap(({ wanted }) => wanted).length;
  for (const k of [5, 20]) {
    const hits = results.flatMap(({ wanted, found }) =>
      wanted.filter((name) => found.some((names) => names.slice(0, k).includes(name))),
    );
    show(`recall at ${k}`, `${(hits.length / total).toFixed(3)}, or ${hits.length} of ${total}`);
  }
}

function growth(services, queries) {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const heapKb = () => (collect(), process.memoryUsage().heapUsed / 1024);
  const timed = (work) => {
    const startedAt = performance.now();
    work();
    return performance.now() - startedAt;
  };
  const all = services.flatMap((service) => service.catalog.tools);

  /** On fresh copies of tools taken evenly from the catalog, twenty to a service. Each node leaves out other tools. */
  function measure(count, nodes) {
    const tools = Array.from({ length: count }, (_, n) =>
      structuredClone(all[Math.floor((n * all.length) / count)]),
    );
    const copies = Array.from({ length: count / 20 }, (_, n) =>
      serviceOf(
        services[n % services.length],
        tools.slice(n * 20, n * 20 + 20).map((tool, k) => ({ ...tool, name: `${tool.name}_${k}` })),
        n,
      ),
    );
    const toolsets = Array.from({ length: nodes }, (_, node) =>
      toolsetOf(copies, (index) => index > 6 || !(node & (1 << index))),
    );
    const before = heapKb();
    const index = timed(() => searchTools(toolsets[0], ''));
    for (const toolset of toolsets) searchTools(toolset, queries[0]);
    const memory = heapKb() - before;
    const each =
      timed(() => queries.forEach((query, n) => searchTools(toolsets[n % nodes], query))) / queries.length;
    return { 'indexing, ms': index, 'memory of the index, KB': memory, 'a search, ms': each };
  }
  function typical(count, nodes) {
    const rounds = Array.from({ length: ROUNDS }, () => measure(count, nodes));
    return Object.keys(rounds[0]).map((key) => [key, median(rounds.map((round) => round[key]))]);
  }

  const [small, large, shared] = [typical(200, 1), typical(2000, 1), typical(2000, 100)];
  console.log('Search, 2,000 tools');
  large.forEach(([what, value], n) => compare(what, value, small[n][1], 'a 200-tool node'));
  console.log('Search, 2,000 tools on 100 nodes that each select differently');
  shared.forEach(([what, value], n) => compare(what, value, large[n][1], 'one node'));
}
