import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import '../../../src/app/drivers.js';
import { registerDriver } from '../../../src/engine/upstream/driver.js';
import { ServiceClient } from '../../../src/engine/upstream/service-client.js';
import { scratchFolder, until } from '../../support/basics.js';
import { fakeDriver } from '../../support/fake-driver.js';
import { Gateway, switchboard, textOf } from '../../support/gateway.js';
import { addPerson } from '../../support/people.js';

const TEST_PACKAGE = 'test/engine/upstream/with-fake-kind';
const safe = { fake: 'safe', pin: 'pin-2468' };

describe('a kind of service that the engine does not import', () => {
  const file = join(scratchFolder(), 'config.json');
  let gateway;
  const hear = async (node, name, args?) => textOf(await gateway.call(node, name, args));

  beforeAll(async () => {
    writeFileSync(file, JSON.stringify({ mcpServers: { declared: safe } }));
    gateway = await Gateway.start({ TEST_PACKAGE }, ['--config', file]);
  });

  test('has its fields in the API, where its secret is masked and survives an edit', async () => {
    const { service, node } = await gateway.nodeWith(safe);
    expect(service).toMatchObject({ transport: 'fake', fake: 'safe', pin: '***', health: { state: 'up' } });
    await gateway.api('PATCH', `/mcp-services/${service.id}`, { pin: '***', timeoutMs: 9000 });
    expect(await hear(node, 'open', { pin: safe.pin })).toBe('open');
  });

  test('has its fields validated', async () => {
    const { body } = await gateway.request('POST', '/api/mcp-services', { name: 'bad', fake: 5 });
    expect(body).toMatchObject({ status: 400, field: 'fake' });
  });

  test("is told the node that calls and that node's owner", async () => {
    const service = await gateway.addService({ ...safe, isShared: true });
    const member = await addPerson(gateway);
    const node = await gateway.addNode({ ownerId: member.id }, [service]);
    expect(JSON.parse(await hear(node, 'who'))).toEqual([node.id, member.id]);
    const tried = await gateway.api('POST', '/mcp-services/try', { ...safe, tool: 'who' });
    expect(JSON.parse(textOf(tried))).toEqual([null, service.ownerId]);
  });

  test("reaches a feature's provider", async () => {
    expect(await hear((await gateway.nodeWith(safe)).node, 'provider')).toBe('true');
  });

  test('refuses a call by throwing a Problem', async () => {
    const result = await gateway.call((await gateway.nodeWith(safe)).node, 'refuse');
    expect(result.isError).toBe(true);
    expect(textOf(result)).toMatch(/jammed/);
    expect(textOf(result)).not.toMatch(/may have run/);
  });

  test('is read from a config file, and an edit is written back to it', async () => {
    const [{ id }] = (await gateway.api('GET', '/mcp-services?q=declared')).items;
    await gateway.serviceWhere(id, ({ toolCount }) => toolCount);
    expect(await hear(await gateway.addNode({}, [{ id }]), 'open', { pin: safe.pin })).toBe('open');
    await gateway.api('PATCH', `/mcp-services/${id}`, { pin: 'pin-1357' });
    expect(JSON.parse(readFileSync(file, 'utf8')).mcpServers.declared).toEqual({ ...safe, pin: 'pin-1357' });
    const { output } = await switchboard(['check', file, '--json'], { TEST_PACKAGE }).finished();
    expect(JSON.parse(output)).toMatchObject({ services: [{ transport: 'fake', pin: '***' }], warnings: [] });
  });

  test('moves to another gateway in a backup, with its secret', async () => {
    const { node } = await gateway.nodeWith(safe);
    const backup = join(scratchFolder(), 'backup');
    const env = { TEST_PACKAGE, SWITCHBOARD_BACKUP_PASSPHRASE: 'a long passphrase' };
    const home = { ...env, SWITCHBOARD_HOME: scratchFolder() };
    expect(await switchboard(['backup', backup], { ...gateway.env, ...env }).finished()).toMatchObject({
      code: 0,
    });
    expect(await switchboard(['restore', backup], home).finished()).toMatchObject({ code: 0 });
    const restored = await Gateway.start(home);
    expect(textOf(await restored.call(node, 'open', { pin: safe.pin }))).toBe('open');
  });
});

test('a gateway that lacks the kind of a stored service says so, and does not start', async () => {
  const gateway = await Gateway.start({ TEST_PACKAGE });
  await gateway.nodeWith(safe);
  await gateway.stop();
  const { code, errors } = await switchboard(['start'], { ...gateway.env, TEST_PACKAGE: '' }).finished();
  expect(code).toBe(1);
  expect(errors).toMatch(/^A service has the transport "fake", .* upgrade this one\.$/m);
});

test.each([
  [{ transports: ['stdio'] }, 'stdio'],
  [{ fields: { url: z.number().optional() } }, 'url'],
])('a driver cannot take a name that another kind has: %#', (fields, name) => {
  expect(() => registerDriver({ ...fakeDriver({}), ...fields } as any)).toThrow(`"${name}"`);
});

test('a client that cannot retire by itself is closed after its last call', async () => {
  let finish;
  let isClosed = false;
  const client = new ServiceClient(() => ({
    readCatalog: async () => ({ tools: [] }),
    callTool: () => new Promise((resolve) => (finish = resolve)),
    close: async () => void (isClosed = true),
  }));
  const call = client.callTool({} as any, {}, {} as any);
  client.retire();
  await client.readCatalog();
  expect(isClosed).toBe(false);
  finish({ content: [] });
  await call;
  await until(() => isClosed);
});
