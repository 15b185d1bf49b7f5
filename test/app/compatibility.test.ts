import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { breaksBetween } from '../support/api-breaks.js';
import { eventually, scratchFolder } from '../support/basics.js';
import { Gateway, startEndpoint, switchboard, textOf } from '../support/gateway.js';
import { withHeaders } from '../support/people.js';
import { onBothDatabases } from '../support/postgres.js';
import { startProvider } from '../support/provider.js';
import { ScriptedService, tool } from '../support/scripted-service.js';
import { startWebApi } from '../support/web-api.js';

describe.each(readdirSync('test/fixtures'))('what version %s left', (version) => {
  const fixture = (name) => join('test/fixtures', version, name);
  const json = (name) => JSON.parse(readFileSync(fixture(name), 'utf8'));
  const { nodeKey, secretKey, passphrase } = json('keys.json');

  /** Each secret is shown to be whole by sending its mask to a new host, which then gets the secret. */
  async function expectWhole(gateway) {
    const [endpoint, scripted, provider] = await Promise.all([
      startEndpoint(),
      ScriptedService.start([tool('dim', { room: { type: 'string' } }), 'other']),
      startProvider(),
    ]);
    const [node] = (await gateway.api('GET', '/mcp-servers')).items;
    const [{ serviceId }] = (await gateway.api('GET', `/mcp-servers/${node.id}/bindings`)).items;
    expect(node).toMatchObject({
      name: '厨房',
      description: 'Downstairs',
      deadlineMs: 9000,
      isEnabled: true,
    });
    expect((await gateway.api('GET', '/alerts')).webhook).toMatchObject({ format: 'feishu', secret: '***' });
    expect((await gateway.api('GET', '/settings')).language).toBe('zh');
    await gateway.api('POST', '/auth/login', { password: 'fixture password' });

    const agent = endpoint.agent('fixture-token');
    await gateway.api('PATCH', `/mcp-services/${serviceId}`, { url: scripted.url });
    await gateway.api('PATCH', `/mcp-servers/${node.id}`, { address: endpoint.addressOf('***') });
    await eventually(async () => expect(await agent.hear('light')).toBe('dim ran with {"room":"kitchen"}'));
    expect(scripted.received[0].headers['x-key']).toBe('fixture-secret');
    await gateway.api('PUT', '/chat-provider', { baseUrl: provider.baseUrl, model: 'scripted' });
    expect(
      (
        await gateway.request('GET', `/openai/${node.id}/v1/models`, undefined, {
          authorization: `Bearer ${nodeKey}`,
        })
      ).status,
    ).toBe(200);
    if (version !== '0.1.0') await expectCustomer(gateway);
  }

  /** A member's node on a shared profile, with a rule, a variable and a credential for a web API. */
  async function expectCustomer(gateway) {
    const shop = await startWebApi();
    const login = { name: 'customer', password: 'customer password' };
    const { headers } = await gateway.request('POST', '/api/auth/login', login, {});
    const customer = withHeaders(gateway, { cookie: headers.get('set-cookie').split(';')[0] });
    const { items: nodes } = await customer.api('GET', '/mcp-servers');
    expect(nodes).toMatchObject([{ name: 'Bear', listing: 'fit' }]);
    const [service] = (await gateway.api('GET', '/mcp-services?q=shop')).items;
    await gateway.api('PATCH', `/mcp-services/${service.id}`, { url: shop.url });
    await eventually(async () =>
      expect(textOf(await customer.call(nodes[0], 'order', { item: 'tea' }))).toBe('{"ok":true}'),
    );
    expect(shop.received).toMatchObject([{ url: '/hall/tea', headers: { 'x-key': 'fixture-credential' } }]);
    const check = { name: 'order', arguments: { item: 'cake' } };
    expect((await customer.api('POST', `/mcp-servers/${nodes[0].id}/check`, check)).verdict).toBe('approve');
  }

  test('its embedded database opens whole, and its API is still served', async () => {
    const home = scratchFolder();
    execFileSync('tar', ['-x', '-C', home], {
      input: brotliDecompressSync(readFileSync(fixture('home.tar.br'))),
    });
    const gateway = await Gateway.start({ SWITCHBOARD_HOME: home, SWITCHBOARD_SECRET_KEY: secretKey });
    expect((await gateway.api('GET', '/calls')).items.at(-1)).toMatchObject({ tool: 'light' });
    expect((await gateway.api('GET', '/conversations')).items).toMatchObject([{ title: 'Lights' }]);
    await expectWhole(gateway);
    expect(breaksBetween(json('openapi.json'), await gateway.api('GET', '/docs/openapi.json'))).toEqual([]);
  });

  onBothDatabases('its backup', (environment) => {
    test('restores whole', async () => {
      const env = {
        SWITCHBOARD_HOME: scratchFolder(),
        SWITCHBOARD_BACKUP_PASSPHRASE: passphrase,
        ...(await environment()),
      };
      expect((await switchboard(['restore', fixture('backup.json')], env).finished()).code).toBe(0);
      await expectWhole(await Gateway.start(env));
    });
  });

  test('a break of its API would be noticed', () => {
    const changed = json('openapi.json');
    const { Node } = changed.components.schemas;
    delete changed.paths['/healthz'];
    delete Node.properties.address;
    Node.properties.name.type = 'number';
    Node.properties.newcomer = { type: 'string' };
    changed.paths['/api/keys'].post.requestBody.content['application/json'].schema.required.push('nodeId');
    expect(
      breaksBetween(json('openapi.json'), changed).filter((each) =>
        /healthz|keys|^post \/api\/mcp-servers 201/.test(each),
      ),
    ).toEqual([
      'get /healthz is gone',
      'post /api/keys body.nodeId is now required',
      'post /api/mcp-servers 201.name has another type',
      'post /api/mcp-servers 201.address is gone',
    ]);
  });
});
