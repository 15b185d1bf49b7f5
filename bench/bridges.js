// Compares a call through a bridge with one over HTTP, and measures what a bridge's socket costs.
import { range } from 'es-toolkit/math';
import { WebSocket } from 'ws';
import { compare, restedMemory, round, show } from './report.js';
import { CALLERS, cpuPerCall, gateway, until, withRig } from './rig.js';

const [BRIDGES, SOCKETS_EACH] = [250, 4];

/** Answers as a program behind `mcp_pipe.py` does. */
function dial(address, name, tools) {
  const results = {
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name, version: '1' },
    }),
    ping: () => ({}),
    'tools/list': () => ({ tools }),
    'tools/call': (params) => ({ content: [{ type: 'text', text: params.arguments.text }] }),
  };
  const socket = new WebSocket(address).on('message', (frame) => {
    const { id, method, params } = JSON.parse(frame);
    if (id !== undefined)
      socket.send(`${JSON.stringify({ jsonrpc: '2.0', id, result: results[method](params) })}\n`);
  });
}

export function bridges() {
  return withRig(gateway, { nodes: CALLERS * 2 }, async (rig) => {
    const { agents, service, api, findServiceId, cpuMs } = rig;
    const add = (name) => api('/mcp-services', 'POST', { name, transport: 'bridge' });
    const { id, bridgeAddress } = await add('bridge');
    dial(
      bridgeAddress,
      'instant',
      service.tools.map((tool) => ({ ...tool, name: `piped_${tool.name}` })),
    );
    const ids = (await api(`/mcp-servers?limit=${CALLERS}`)).items.map((node) => node.id);
    const bulk = (action, serviceId) => api('/mcp-servers/bulk', 'POST', { action, ids, serviceId });
    await bulk('unbind', await findServiceId());
    await bulk('bind', id);
    const [piped, overHttp] = await cpuPerCall(agents, cpuMs, ['piped_echo0', 'echo0']);
    console.log('A bridge');
    compare('CPU per call, µs', piped, overHttp, 'a call over HTTP');

    const before = await restedMemory(rig);
    for (const n of range(BRIDGES)) {
      const made = await add(`many ${n}`);
      for (const each of range(SOCKETS_EACH))
        dial(made.bridgeAddress, `server${each}`, [service.tools[each]]);
    }
    await until(async () =>
      (await api('/mcp-services?q=many&limit=1000')).items.every(
        ({ toolCount }) => toolCount === SOCKETS_EACH,
      ),
    );
    const each = (((await restedMemory(rig)) - before) * 1024) / (BRIDGES * SOCKETS_EACH);
    show(`memory for each socket of ${BRIDGES} bridges with ${SOCKETS_EACH} each, KB`, round(each));
  });
}
