// What many nodes cost, and how the API answers while they reconnect.
import { beside, compare, restedMemory, round, show } from './report.js';
import { CALLERS, floor, gateway, median, until, withRig } from './rig.js';

export async function scale(release, nodes, isSecure) {
  console.log(`${round(nodes)} nodes on ${isSecure ? 'wss' : 'ws'}:`);
  const measure = (program, afterwards) =>
    withRig(program, { nodes, isSecure }, async (rig) => {
      const [memory, few] = await Promise.all([
        restedMemory(rig),
        withRig(program, { nodes: CALLERS, isSecure }, restedMemory),
      ]);
      await afterwards?.(rig);
      return { seconds: rig.listedSeconds, memory, each: ((memory - few) * 1024) / (nodes - CALLERS) };
    });
  const floorSeconds = await withRig(floor, { nodes, isSecure }, (rig) => rig.listedSeconds);
  const ours = await measure(gateway, isSecure ? undefined : changeService);
  const released = release && !isSecure ? await measure(release) : undefined;
  compare('first start to all listed, s', ours.seconds, floorSeconds);
  if (released) beside('first start to all listed, s', ours.seconds, released.seconds);
  beside('memory after a rest, MB', ours.memory, released?.memory);
  beside(`memory for each node past ${CALLERS}, KB`, ours.each, released?.each);
}

/** Drops every node, and asks for the node list until all are back. */
const dropAll = (program, nodes) =>
  withRig(program, { nodes }, async ({ agents, api }) => {
    const answers = [];
    const droppedAt = performance.now();
    for (const agent of agents) agent.drop();
    await until(async () => {
      const askedAt = performance.now();
      const { counts } = await api('/mcp-servers?limit=50');
      answers.push(performance.now() - askedAt);
      return counts.connected === nodes && agents.every(({ tools }) => tools);
    });
    return {
      'back in, s': (performance.now() - droppedAt) / 1000,
      'the node list meanwhile, median, ms': median(answers),
      'the node list meanwhile, worst, ms': Math.max(...answers),
    };
  });

export async function reconnect(release, nodes) {
  console.log(`${round(nodes)} nodes, all dropped at once`);
  const [ours, released] = [await dropAll(gateway, nodes), release && (await dropAll(release, nodes))];
  for (const [what, value] of Object.entries(ours)) beside(what, value, released?.[what]);
}

async function changeService({ agents, service, api, findServiceId, allListed }) {
  const relistedAt = [];
  for (const agent of agents) agent.on('listed', () => relistedAt.push(performance.now()));
  service.lists = 0;
  service.tools.push({ ...service.tools[0], name: 'newcomer' });
  await api(`/mcp-services/${await findServiceId()}/sync`, 'POST');
  await until(() => relistedAt.length >= agents.length);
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
