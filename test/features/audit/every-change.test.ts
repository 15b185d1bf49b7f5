// Walks the OpenAPI document: a route that is no GET either leaves one entry, or is known to change nothing.
import { until } from '../../support/basics.js';
import { Browser, startIdentityProvider } from '../../support/identity-provider.js';
import { signInWithoutBrowser, startProtectedService } from '../../support/oauth.js';
import { addPerson, THEIR_PASSWORD } from '../../support/people.js';
import { EMBEDDED } from '../../support/postgres.js';
import { phrasesFor, startProviderFor } from '../../support/provider.js';
import { startShop } from '../../support/shop.js';
import { startWebhook } from '../../support/webhook.js';

/** They read, try something out, or call and chat, which the call log and the conversation keep. */
const CHANGE_NOTHING = [
  'POST /api/alerts/test',
  'POST /api/approval-link',
  'POST /api/auth/invitation',
  'POST /api/auth/oidc/join',
  'POST /api/auth/oidc/link',
  'POST /api/channels/test',
  'POST /api/channels/{id}/test',
  'POST /api/chat-provider/test',
  'POST /api/conversations/{id}/stop',
  'POST /api/conversations/{id}/turns',
  'POST /api/demo/call',
  'POST /api/demo/door',
  'POST /api/drafts',
  'POST /api/drafts/test',
  'POST /api/drafts/try',
  'POST /api/mcp-servers/{id}/apps/{serviceId}/call',
  'POST /api/mcp-servers/{id}/apps/{serviceId}/resources/read',
  'POST /api/mcp-servers/{id}/call',
  'POST /api/mcp-servers/{id}/check',
  'POST /api/mcp-servers/{id}/prompts/get',
  'POST /api/mcp-servers/{id}/resources/read',
  'POST /api/mcp-services/test',
  'POST /api/mcp-services/test/events',
  'POST /api/mcp-services/try',
  'POST /api/select',
  'POST /openai/{id}/v1/chat/completions',
];

/** They are about what was said at home, which the audit log does not keep. */
const OF_WHAT_WAS_SAID = [
  'POST /api/notebooks/contents',
  'POST /api/lists/add',
  'POST /api/lists/tick',
  'DELETE /api/lists/ticked',
  'POST /api/notes',
  'POST /api/notes/memory',
  'PATCH /api/notes/{id}',
  'DELETE /api/notes/{id}',
  'POST /api/mcp-servers/{id}/announce',
  'POST /api/messages/dismiss',
  'POST /api/reminders',
  'POST /api/reminders/calls',
  'PATCH /api/reminders/{id}',
  'DELETE /api/reminders/{id}',
];

const SECRET = 'planted-secret';

test('every route that changes something leaves one entry, which holds no secret', async () => {
  const [gateway, shop, hook, guarded] = await Promise.all([
    // It has one connection, so a route that asks for another inside its transaction hangs only there.
    startIdentityProvider().then((provider) => provider.startGateway(EMBEDDED)),
    startShop(),
    startWebhook(),
    startProtectedService(),
  ]);
  const { paths } = await gateway.api('GET', '/docs/openapi.json');
  const [walked, secrets] = [new Set([...CHANGE_NOTHING, ...OF_WHAT_WAS_SAID]), [SECRET, THEIR_PASSWORD]];

  /** Sends a request, with these ids in its path, and expects the entry that its route declares. */
  async function step(route, ids: string[] = [], body?, client = gateway) {
    const [method, template] = route.split(' ');
    const [before, rest] = [(await gateway.api('GET', '/audit')).total, [...ids]];
    const answer = await client.api(
      method,
      template.replace(/\{\w+\}/g, () => rest.shift()),
      body,
    );
    const { items, total } = await gateway.api('GET', '/audit');
    expect([route, total - before, items[0]]).toMatchObject([
      route,
      1,
      { action: paths[`/api${template}`][method.toLowerCase()]['x-audit'], address: '127.0.0.1' },
    ]);
    expect([route, items[0].userName === null]).toEqual([route, route.includes('approval-link')]);
    walked.add(`${method} /api${template}`);
    return answer;
  }

  const [, code] = await gateway.child.printed(/setup#code=(\w+)/);
  await step('POST /auth/setup', [], { code, password: SECRET });
  await step('POST /auth/login', [], { password: SECRET });
  await step('PUT /auth/password', [], { currentPassword: SECRET, password: `${SECRET}-2` });
  const user = await step('POST /users', [], { name: 'Mei', role: 'member', password: SECRET });
  await step('PATCH /users/{id}', [user.id], { maxNodes: 1 });
  const [, invitation] = (await step('POST /users/{id}/invitation', [user.id])).url.split('code=');
  await step('POST /auth/join', [], { code: invitation, password: SECRET });
  await step('DELETE /users/{id}', [user.id]);
  const [leaver, linker] = [await addPerson(gateway), await addPerson(gateway)];
  await step('POST /auth/logout', [], undefined, leaver);
  await new Browser(gateway, linker.headers.cookie).link('linker');
  await step('DELETE /auth/oidc/link', [], undefined, linker);
  await step(
    'DELETE /auth/logins/{id}',
    [(await linker.api('GET', '/auth/logins')).items[0].id],
    undefined,
    linker,
  );
  const key = await step('POST /keys', [], { name: 'script' });
  await step('DELETE /keys/{id}', [key.id]);
  secrets.push(code, invitation, key.key);

  await step('PATCH /settings', [], { language: 'zh' });
  await step('PUT /alerts', [], { url: `${hook.url}/${SECRET}`, secret: SECRET });
  const channel = await step('POST /channels', [], {
    name: 'phone',
    kind: 'ntfy',
    url: `${hook.url}/${SECRET}`,
    token: SECRET,
  });
  await step('PATCH /channels/{id}', [channel.id], { token: `${SECRET}2` });
  await step('DELETE /channels/{id}', [channel.id]);
  await step('PUT /chat-provider', [], { baseUrl: `${shop.url}?key=${SECRET}`, apiKey: SECRET, model: 'm' });
  await step('DELETE /chat-provider');
  await step('PATCH /config-file/variables', [], { values: { KEY: SECRET } });

  const url = `${shop.url}?key=${SECRET}`;
  const service = await step('POST /mcp-services', [], { name: 'shop', url, headers: { Key: SECRET } });
  await step('PATCH /mcp-services/{id}', [service.id], { description: SECRET });
  (await startProviderFor(gateway)).script = (request) => ({ text: phrasesFor(request) });
  await step('POST /mcp-services/{id}/phrases/write', [service.id]);
  await step('PATCH /mcp-services/{id}/phrases', [service.id], { tool: 'list_orders', phrases: [SECRET] });
  await step('DELETE /mcp-services/{id}/phrases', [service.id]);
  for (const verb of ['disable', 'enable', 'sync', 'restart'])
    await step(`POST /mcp-services/{id}/${verb}`, [service.id]);
  const bridge = await step('POST /mcp-services', [], { name: 'pc', transport: 'bridge' });
  const replaced = await step('POST /mcp-services/{id}/bridge-address', [bridge.id]);
  secrets.push(...[bridge, replaced].map(({ bridgeAddress }) => bridgeAddress.split('=')[1]));
  const filed = await step('POST /mcp-services', [], { name: 'filed', url, source: 'file' });
  await step('PATCH /mcp-services/{id}', [filed.id], { name: 'renamed', description: 'two edits' });
  await step('DELETE /mcp-services/{id}', [filed.id]);
  const drafted = await step('POST /drafts/add', [], { text: url, name: 'drafted' });
  const address = (token) => `ws://127.0.0.1:1/mcp/?token=${SECRET}-${token}`;
  const {
    items: [needy],
  } = await step('POST /mcp-services/import', [], {
    text: JSON.stringify({
      mcpEndpoint: address('pasted'),
      mcpServers: { needy: { url: shop.url, headers: { Key: 'YOUR_API_KEY' } }, more: { url } },
    }),
  });
  await step('POST /mcp-services/{id}/values', [needy.id], { values: { [needy.needs[0].id]: SECRET } });
  const { id: guardedId } = await gateway.addService({ url: guarded.scripted.url, auth: { type: 'oauth' } });
  const answer = await signInWithoutBrowser((await step('POST /mcp-services/{id}/sign-in', [guardedId])).url);
  await step('POST /mcp-services/signed-in', [], answer);
  await step('POST /mcp-services/{id}/sign-out', [guardedId]);
  secrets.push(answer.code, answer.state);

  const profile = await step('POST /profiles', [], { name: 'home' });
  await step('PATCH /profiles/{id}', [profile.id], { isDefault: true });
  const shared = await step('POST /profiles/{id}/bindings', [profile.id], { serviceId: drafted.id });
  await step('PATCH /profiles/{id}/bindings/{bindingId}', [profile.id, shared.id], { tools: [] });
  const { id } = await step('POST /mcp-servers', [], { name: 'kitchen', address: address('own') });
  await step('PATCH /mcp-servers/{id}', [id], { deadlineMs: 300, variables: { room: SECRET } });
  for (const verb of ['enable', 'restart', 'disable']) await step(`POST /mcp-servers/{id}/${verb}`, [id]);
  await step('POST /mcp-servers/import', [], { text: ['a', 'b', 'c'].map(address).join('\n') });
  await step('POST /mcp-servers/bulk', [], { action: 'disable', filter: {} });
  await step('POST /mcp-servers/{id}/bindings/{bindingId}/customise', [id, shared.id]);
  const binding = await step('POST /mcp-servers/{id}/bindings', [id], {
    serviceId: service.id,
    fixedArguments: { token: SECRET },
  });
  await step('PATCH /mcp-servers/{id}/bindings/{bindingId}', [id, binding.id], {
    rules: { '*': { access: 'approve' } },
  });
  await step('PUT /mcp-servers/{id}/credentials/{serviceId}', [id, service.id], { values: { KEY: SECRET } });
  await step('DELETE /mcp-servers/{id}/credentials/{serviceId}', [id, service.id]);

  const { name } = (await gateway.api('GET', `/mcp-servers/${id}/tools`)).origins.find(
    (each) => each.serviceId === service.id && each.originalName === 'place_order',
  );
  for (const route of [
    'approvals/{id}/approve',
    'approvals/{id}/deny',
    'approval-link/approve',
    'approval-link/deny',
  ]) {
    await gateway.call({ id }, name, { item: `${SECRET} ${route}` });
    const [approval] = (await until(() => hook.received.shift())).body.approvals;
    const token = new URL(approval.url).hash.slice(1);
    await step(`POST /${route}`, [approval.id], route.includes('link') ? { token } : undefined);
    secrets.push(token);
  }

  const conversation = await step('POST /conversations', [], { title: SECRET });
  await step('PATCH /conversations/{id}', [conversation.id], { systemPrompt: SECRET });
  await step('DELETE /conversations/{id}', [conversation.id]);
  await step('DELETE /alerts');
  await step('DELETE /mcp-servers/{id}/bindings/{bindingId}', [id, binding.id]);
  await step('DELETE /profiles/{id}/bindings/{bindingId}', [profile.id, shared.id]);
  await step('DELETE /mcp-servers/{id}', [id]);
  await step('DELETE /profiles/{id}', [(await gateway.api('POST', '/profiles', { name: 'unused' })).id]);

  const admin = await addPerson(gateway, 'admin');
  const backup = await step('POST /backup', [], { passphrase: SECRET }, admin);
  const body = new FormData();
  body.set('file', new Blob([JSON.stringify(backup)]));
  body.set('passphrase', SECRET);
  const api = (method, path) => fetch(`${gateway.url}/api${path}`, { method, body, headers: admin.headers });
  await step('POST /backup/restore', [], undefined, { api });
  await step('DELETE /backup/report');

  const unsafe = Object.entries<any>(paths).flatMap(([path, operations]) =>
    Object.keys(operations).flatMap((method) => (method === 'get' ? [] : `${method.toUpperCase()} ${path}`)),
  );
  expect([...walked].toSorted()).toEqual(unsafe.toSorted());
  const log = JSON.stringify(await gateway.api('GET', '/audit?limit=1000'));
  expect(secrets.filter((secret) => log.includes(secret))).toEqual([]);
});
