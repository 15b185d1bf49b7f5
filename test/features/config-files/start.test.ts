import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, scratchFolder } from '../../support/basics.js';
import { Gateway, namesOf, startEndpoint } from '../../support/gateway.js';
import { ScriptedService } from '../../support/scripted-service.js';

describe('start --config', () => {
  test('follows the file and the variable from start to start, and keeps what the user changed', async () => {
    const endpoint = await startEndpoint();
    const [kitchen, study, hall, moved, garage] = ['kitchen', 'study', 'hall', 'moved', 'garage'].map(
      (token) => endpoint.agent(token),
    );
    const [notes, lights] = await Promise.all([
      ScriptedService.start(['note']),
      ScriptedService.start(['dim']),
    ]);
    const file = join(scratchFolder(), 'config.json');
    const write = (agents, mcpServers) =>
      writeFileSync(file, JSON.stringify({ mcpEndpoint: agents.map(({ address }) => address), mcpServers }));
    const nodes = async () => (await gateway.api('GET', '/mcp-servers')).items;
    const summary = async () =>
      (await nodes()).map(({ name, isEnabled }) => `${name} ${isEnabled ? 'on' : 'off'}`);
    const sees = (agent, names) => eventually(() => expect(namesOf(agent.tools)).toEqual(names));

    write([kitchen, study, hall], { notes: { url: notes.url, headers: { 'X-Key': 'k' } } });
    const gateway = await Gateway.start({}, ['--config', file]);
    await sees(kitchen, ['note']);
    expect(await kitchen.hear('note')).toBe('note ran with {}');

    const [first, second, third] = await nodes();
    await gateway.api('PATCH', `/mcp-servers/${first.id}`, { name: 'Kitchen' });
    const [binding] = (await gateway.api('GET', `/mcp-servers/${first.id}/bindings`)).items;
    await gateway.api('DELETE', `/mcp-servers/${first.id}/bindings/${binding.id}`);
    await gateway.api('POST', `/mcp-servers/${second.id}/disable`);
    await gateway.api('DELETE', `/mcp-servers/${third.id}`);

    // The path is remembered. One address is replaced, a service is added, and the variable brings a node.
    write([moved, study, hall], { notes: { url: notes.url }, lights: { url: lights.url } });
    await gateway.restart([], { MCP_ENDPOINT: garage.address });
    expect(await summary()).toEqual(['Kitchen on', 'agent-2 off', 'agent-1 on']);
    await sees(moved, ['dim']);
    await sees(garage, ['note', 'dim']);

    // An address is saved half typed, and then whole again.
    write([{ address: endpoint.addressOf('') }, study, hall], { lights: { url: lights.url } });
    await sees(garage, ['dim']);
    write([kitchen, study, hall], { lights: { url: lights.url } });
    await sees(kitchen, ['dim']);
    expect(await summary()).toEqual(['Kitchen on', 'agent-2 off', 'agent-1 on']);

    // An address is removed, and the variable is absent.
    write([study, hall], { lights: { url: lights.url } });
    await gateway.restart(['--config', file]);
    expect(await summary()).toEqual(['Kitchen off', 'agent-2 off', 'agent-1 on']);
    await sees(garage, ['dim']);
  });
});
