// What a profile costs a large fleet, beside the same nodes with a binding each.
import { compare, restedMemory, round, show } from './report.js';
import { gateway, until, withRig } from './rig.js';

export function profiles(nodes) {
  console.log(`${round(nodes)} nodes on one profile, each with a variable`);
  return withRig(gateway, { nodes }, async (rig) => {
    const { agents, service, api, request, cpuMs } = rig;
    const allHave = (name, isWanted = true) =>
      until(() => agents.every(({ tools }) => tools?.some((tool) => tool.name === name) === isWanted));
    async function cpuOf(change, name) {
      const before = cpuMs();
      await change();
      await allHave(name);
      return cpuMs() - before;
    }
    /** The heap, since the resident size varies by more than is measured here. */
    async function heapKb() {
      await restedMemory(rig);
      return /^nodejs_heap_size_used_bytes (.+)/m.exec(await (await request('/metrics')).text())[1] / 1024;
    }

    const serviceId = await rig.findServiceId();
    service.tools.push({ ...service.tools[0], name: 'newcomer' });
    const changedService = await cpuOf(() => api(`/mcp-services/${serviceId}/sync`, 'POST'), 'newcomer');
    const heapBefore = await heapKb();

    const { id } = await api('/profiles', 'POST', { name: 'toys' });
    const binding = await api(`/profiles/${id}/bindings`, 'POST', {
      serviceId,
      rules: { echo0: { arguments: { text: { default: '{{var.room}}' } } } },
    });
    await api('/mcp-servers/bulk', 'POST', { action: 'unbind', filter: {}, serviceId });
    await allHave('echo0', false);
    const rows = agents.map(({ address }, n) => `agent-${n + 1},${address},toys,Room ${n}`);
    await api('/mcp-servers/import?variableColumns=4', 'POST', {
      text: ['name,address,profile,room', ...rows].join('\n'),
    });
    await allHave('echo0');
    const edit = () =>
      api(`/profiles/${id}/bindings/${binding.id}`, 'PATCH', { overrides: { echo1: { name: 'renamed' } } });
    compare(
      'one edit of the profile, CPU until all have the new list, ms',
      await cpuOf(edit, 'renamed'),
      changedService,
      'a changed service',
    );
    const heard = await agents.at(-1).hear('echo0', {});
    if (heard !== `Room ${nodes - 1}`) throw new Error(`The last node heard "${heard}"`);
    show(
      'heap for each node, beyond a node with its own binding, KB',
      round(((await heapKb()) - heapBefore) / nodes),
    );
  });
}
