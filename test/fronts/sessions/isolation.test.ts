import { createServer } from 'node:net';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { EndpointSocket } from '../../../src/fronts/sessions/endpoint-socket.js';
import { log } from '../../../src/platform/logging/log.js';
import { Settings } from '../../../src/platform/settings/settings.js';
import { serve, until } from '../../support/basics.js';
import { Gateway, namesOf, startEndpoint } from '../../support/gateway.js';
import { ScriptedService } from '../../support/scripted-service.js';

log.level = 'silent';

let gateway;

beforeAll(async () => {
  gateway = await Gateway.start({
    SWITCHBOARD_CONNECT_TIMEOUT_MS: '600000',
    SWITCHBOARD_SETTLE_MS: '1000',
    NODE_OPTIONS: `--import=${pathToFileURL(resolve('test/support/faults.js')).href}`,
  });
});

test('a host whose dials hang holds up no node of another', async () => {
  let hanging = 0;
  const { port } = await serve(createServer(() => hanging++));
  const text = Array.from({ length: 70 }, (_, n) => `ws://127.0.0.1:${port}/${n}`).join('\n');
  await gateway.api('POST', '/mcp-servers/import', { text });
  await gateway.api('POST', '/mcp-servers/bulk', { action: 'enable', filter: {} });
  await until(() => hanging === 64);
  const { agent } = await gateway.connect(await startEndpoint());
  expect([agent.connections, hanging]).toEqual([1, 64]);
});

test('changes that never stop put a restart off, but not for ever', async () => {
  const { agent, node } = await gateway.connect(await startEndpoint());
  const service = await gateway.addService({ url: (await ScriptedService.start()).url });
  await gateway.bind(node, service);
  let edits = 0;
  await until(async () => {
    await gateway.api('PATCH', `/mcp-services/${service.id}`, { description: `${++edits}` });
    return namesOf(agent.tools)?.length;
  });
  expect([namesOf(agent.tools), agent.connections]).toEqual([['echo'], 2]);
});

test.each(['onOpen', 'onFrame'])('what %s throws ends its own socket, with a cause', async (handler) => {
  const { address } = (await startEndpoint()).agent('token');
  const fail = () => JSON.parse('broken');
  const socket = new EndpointSocket({ address }, new Settings({}), {
    onOpen() {},
    onFrame() {},
    [handler]: fail,
  });
  expect((await socket.closed).code).toBe('internal_error');
});

test('an error that nothing catches is logged, and the sockets stay', async () => {
  const { agent } = await gateway.connect(await startEndpoint());
  gateway.child.process.kill('SIGUSR2');
  await gateway.child.printed(/Thrown on purpose.*A background task failed/);
  expect([await agent.line.request('ping'), agent.connections]).toEqual([{}, 1]);
});
