// How long awkward input on one node holds up the calls of another, beside a control of the same size.
import { compare } from './report.js';
import { gateway, load, startService, until, withRig } from './rig.js';

const MIB = 2 ** 20;
const range = (length, make) => Array.from({ length }, (_, n) => make(n));
const fill = (piece, bytes) => piece.repeat(Math.floor(bytes / piece.length));
const tool = (name, properties = {}) => ({ name, inputSchema: { type: 'object', properties } });
const objectOf = (stem, size) => ({
  type: 'object',
  properties: Object.fromEntries(range(size, (n) => [`${stem}${n}`, { type: 'string' }])),
});

/** Each case prepares, and gives the step that is watched. `isAwkward` is false for its control. */
const cases = {
  async 'an anyOf of two objects with 4,000 properties'(stage, isAwkward) {
    const [a, b] = [objectOf('a', 4000), objectOf('b', 4000)];
    const tools = [tool('wide', isAwkward ? { choice: { anyOf: [a, b] } } : { a, b })];
    return async () => stage.connect([await stage.addService({ tools })]);
  },

  async 'an allOf of 900 parts beside 20,000 required names'(stage, isAwkward) {
    const parts = range(900, () => ({ required: ['a'] }));
    const tools = [
      tool('strict', {
        it: { required: range(20_000, (n) => `p${n}`), [isAwkward ? 'allOf' : 'examples']: parts },
      }),
    ];
    return async () => stage.connect([await stage.addService({ tools })]);
  },

  'a reply of 4 MiB of a:a:…': (stage, isAwkward) =>
    stage.prepareReply(fill(isAwkward ? 'a:' : 'Some words. ', 4 * MIB)),

  'a reply of 30 MiB of rows': (stage, isAwkward) =>
    stage.prepareReply(
      isAwkward ? `[${fill('{"id":1,"on":true},', 24 * MIB)}{}]` : fill('Some words. ', 30 * MIB),
    ),

  async 'a wrong CSV of 8 MB'({ api }, isAwkward) {
    const text = isAwkward ? fill('a,b\n', 6e6) : fill('a', 7.5e6);
    return () => api('/mcp-servers/import?preview=true', 'POST', { text });
  },

  async 'a config of 3,000 services'({ api }, isAwkward) {
    const entries = range(3000, (n) => ({ name: `s${n}`, url: 'http://127.0.0.1:9/mcp' }));
    const text = JSON.stringify({
      mcpServers: entries.slice(0, isAwkward ? undefined : 1),
      other: isAwkward ? [] : entries,
    });
    return () => api('/mcp-services/import?preview=true', 'POST', { text });
  },

  async "another service's change, with 1,000 different selections of 500 tools"(stage, isAwkward) {
    const names = range(500, (n) => `tool${n}`);
    const large = await stage.addService({ tools: names.map((name) => tool(name)) });
    const selectionOf = (n) => names.filter((_, at) => !isAwkward || at > 9 || (n >> at) & 1);
    for (let n = 0; n < 1000; n++) await stage.connect([large], { tools: selectionOf(n) });
    return () => stage.addService({ tools: [tool('unrelated')] });
  },

  async '200 services whose catalogs come after 100 nodes'(stage, isAwkward) {
    const services = [];
    for (let n = 0; n < 200; n++)
      services.push(await stage.addService({ tools: isAwkward ? [] : [tool(`tool${n}`)] }));
    const agents = [];
    for (let n = 0; n < 100; n++) agents.push(await stage.connect([]));
    const bulk = (body) => stage.api('/mcp-servers/bulk', 'POST', { filter: { q: 'staged' }, ...body });
    for (const { id } of services) await bulk({ action: 'bind', serviceId: id });
    const allListed = () => until(() => agents.every(({ tools }) => tools?.length >= services.length));
    if (!isAwkward) await allListed();
    return async () => {
      for (const [n, { id, server }] of services.entries()) {
        server.tools = [tool(`tool${n}`)];
        await stage.api(`/mcp-services/${id}/sync`, 'POST');
      }
      await allListed();
    };
  },
};

function createStage({ api, endpoint }) {
  const servers = [];
  let count = 0;

  async function addService(behaviour) {
    const server = Object.assign(await startService(), behaviour);
    servers.push(server.server);
    const { id } = await api('/mcp-services', 'POST', { name: `staged-${count++}`, url: server.url });
    await api(`/mcp-services/${id}/sync`, 'POST');
    return { id, server };
  }

  async function connect(services, choices) {
    const name = `staged-${count++}`;
    const agent = endpoint.agent(name);
    const { id } = await api('/mcp-servers', 'POST', { name, address: agent.address });
    for (const service of services)
      await api(`/mcp-servers/${id}/bindings`, 'POST', { serviceId: service.id, ...choices });
    await api(`/mcp-servers/${id}/enable`, 'POST');
    await until(() => agent.tools);
    return agent;
  }

  async function prepareReply(text) {
    const result = Buffer.from(JSON.stringify({ content: [{ type: 'text', text }] }));
    const agent = await connect([await addService({ tools: [tool('read')], result })]);
    return async () => {
      const heard = await agent.hear('read', {});
      if (!heard.includes(text.slice(0, 20))) throw new Error(`The reply was ${heard.slice(0, 200)}`);
    };
  }

  return { api, addService, connect, prepareReply, close: () => servers.forEach((each) => each.close()) };
}

/** Resolves with the longest call of a bystander, from the start of the step until a second after its end. */
const longestCall = (prepare, isAwkward) =>
  withRig(gateway, { nodes: 1, env: { SWITCHBOARD_LOG_LEVEL: 'error' } }, async (rig) => {
    const stage = createStage(rig);
    const step = await prepare(stage, isAwkward);
    await load(rig.agents, 2);
    const watch = { isOver: false, longest: 0 };
    const stepping = step().finally(() => setTimeout(() => (watch.isOver = true), 1000));
    while (!watch.isOver) watch.longest = Math.max(watch.longest, ...(await load(rig.agents, 0.1)));
    await stepping.finally(stage.close);
    return watch.longest;
  });

export async function stalls() {
  console.log('The longest call of another node meanwhile, ms');
  for (const [name, prepare] of Object.entries(cases))
    compare(name, await longestCall(prepare, true), await longestCall(prepare, false), 'the control');
}
