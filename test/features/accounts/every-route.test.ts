// Every route of the OpenAPI document, asked about the things of a member called Olga by people who are not Olga.
import { until } from '../../support/basics.js';
import { Gateway, startEndpoint } from '../../support/gateway.js';
import { addPerson, MEMBERS_REACH_LOOPBACK, withKey } from '../../support/people.js';
import { PROVIDER_KEY, startProvider } from '../../support/provider.js';
import { startShop } from '../../support/shop.js';
import { startWebhook } from '../../support/webhook.js';

/** What a member, a viewer, a member's read-only key and the key of a member's node get. */
const OPEN = ['passes', 'passes', 'passes', 'passes'];
const NEEDS_A_LINK = ['absent', 'absent', 'absent', 'absent'];
const OWN_ACCOUNT = ['passes', 'passes', 'refused', 'refused'];
const ENDS_HER_LOGIN = ['absent', 'absent', 'refused', 'refused'];
const FOR_ADMINS = ['refused', 'refused', 'refused', 'refused'];
const FOR_STAFF = ['refused', 'passes', 'refused', 'refused'];
const LISTS = ['passes', 'passes', 'passes', 'refused'];
const LISTS_PRIVATE = ['passes', 'refused', 'passes', 'refused'];
const MAKES = ['passes', 'refused', 'refused', 'refused'];
const READS_HERS = ['absent', 'passes', 'absent', 'refused'];
const READS_HER_PRIVATE = ['absent', 'refused', 'absent', 'refused'];
const CHANGES_HERS = ['absent', 'refused', 'refused', 'refused'];

const ORDER = { name: 'place_order', arguments: { item: 'said-at-home' } };
const NO_URL = { url: 'http://127.0.0.1:1/' };
const PROVIDER = { baseUrl: 'http://127.0.0.1:1/v1', model: 'm' };
const CODE = { code: 'none', password: 'long enough' };
const CURL = { text: `curl ${NO_URL.url}` };

/** The expectation, and what to send: a body, or a query as a string. `{name}` stands for the id of her thing. */
const ROUTES: Record<string, [string[], any?]> = {
  'GET /healthz': [OPEN],
  'GET /readyz': [OPEN],
  'GET /metrics': [FOR_STAFF],
  'POST /api/demo/call': [FOR_ADMINS],
  'POST /api/demo/door': [FOR_ADMINS],

  'GET /api/auth': [OPEN],
  'POST /api/auth/setup': [OPEN, CODE],
  'POST /api/auth/invitation': [OPEN, { code: 'none' }],
  'POST /api/auth/join': [OPEN, CODE],
  'POST /api/auth/login': [OPEN, { name: 'nobody', password: 'none' }],
  'POST /api/auth/logout': [OWN_ACCOUNT],
  'PUT /api/auth/password': [OWN_ACCOUNT, { currentPassword: 'wrong', password: 'long enough' }],
  'GET /api/auth/logins': [OWN_ACCOUNT],
  'DELETE /api/auth/logins/{id}': [ENDS_HER_LOGIN],
  'GET /api/auth/oidc': [OPEN],
  'GET /api/auth/oidc/callback': [OPEN],
  'POST /api/auth/oidc/join': [OPEN, { code: 'none' }],
  'POST /api/auth/oidc/link': [OWN_ACCOUNT],
  'DELETE /api/auth/oidc/link': [OWN_ACCOUNT],
  'GET /api/keys': [LISTS_PRIVATE],
  'POST /api/keys': [CHANGES_HERS, { name: 'new', nodeId: '{node}' }],
  'DELETE /api/keys/{id}': [CHANGES_HERS],
  'GET /api/users': [FOR_ADMINS],
  'POST /api/users': [FOR_ADMINS, { name: 'new', role: 'admin' }],
  'GET /api/users/{id}': [FOR_ADMINS],
  'PATCH /api/users/{id}': [FOR_ADMINS, { maxNodes: 5 }],
  'DELETE /api/users/{id}': [FOR_ADMINS],
  'POST /api/users/{id}/invitation': [FOR_ADMINS],

  'GET /api/mcp-servers': [LISTS, 'ownerId={user}'],
  'POST /api/mcp-servers': [CHANGES_HERS, { name: 'new', profileId: '{profile}' }],
  'GET /api/mcp-servers/names': [LISTS],
  'POST /api/mcp-servers/bulk': [MAKES, { action: 'enable', filter: {} }],
  'POST /api/mcp-servers/import': [MAKES, { text: 'ws://127.0.0.1:1/mcp/?token=imported' }],
  'GET /api/mcp-servers/{id}': [READS_HERS],
  'PATCH /api/mcp-servers/{id}': [CHANGES_HERS, { description: 'changed' }],
  'DELETE /api/mcp-servers/{id}': [CHANGES_HERS],
  'POST /api/mcp-servers/{id}/enable': [CHANGES_HERS],
  'POST /api/mcp-servers/{id}/disable': [CHANGES_HERS],
  'POST /api/mcp-servers/{id}/restart': [CHANGES_HERS],
  'GET /api/mcp-servers/{id}/history': [READS_HERS],
  'GET /api/mcp-servers/{id}/audit': [READS_HERS],
  'GET /api/mcp-servers/{id}/diagnosis': [READS_HERS],
  'GET /api/attention': [LISTS],
  'GET /api/mcp-servers/{id}/tools': [READS_HERS],
  'POST /api/mcp-servers/{id}/call': [CHANGES_HERS, ORDER],
  'POST /api/mcp-servers/{id}/check': [READS_HERS, { name: 'list_orders' }],
  'GET /api/mcp-servers/{id}/library': [READS_HERS],
  'POST /api/mcp-servers/{id}/prompts/get': [CHANGES_HERS, { name: 'none' }],
  'POST /api/mcp-servers/{id}/resources/read': [CHANGES_HERS, { uri: 'ui://none' }],
  'GET /api/mcp-servers/{id}/bindings': [READS_HERS],
  'POST /api/mcp-servers/{id}/bindings': [CHANGES_HERS, { serviceId: '{service}' }],
  'PATCH /api/mcp-servers/{id}/bindings/{bindingId}': [CHANGES_HERS, { isActive: true }],
  'DELETE /api/mcp-servers/{id}/bindings/{bindingId}': [CHANGES_HERS],
  'POST /api/mcp-servers/{id}/bindings/{bindingId}/customise': [CHANGES_HERS],
  'GET /api/mcp-servers/{id}/credentials/{serviceId}': [READS_HERS],
  'PUT /api/mcp-servers/{id}/credentials/{serviceId}': [CHANGES_HERS, { values: { PIN: '1' } }],
  'DELETE /api/mcp-servers/{id}/credentials/{serviceId}': [CHANGES_HERS],
  'POST /api/mcp-servers/{id}/apps/{serviceId}/call': [CHANGES_HERS, ORDER],
  'GET /api/mcp-servers/{id}/apps/{serviceId}/resources': [CHANGES_HERS],
  'POST /api/mcp-servers/{id}/apps/{serviceId}/resources/read': [CHANGES_HERS, { uri: 'ui://none' }],
  'POST /openai/{id}/v1/chat/completions': [CHANGES_HERS, { messages: [{ role: 'user', content: 'Hi' }] }],
  'GET /openai/{id}/v1/models': [CHANGES_HERS],

  'GET /api/notebooks': [LISTS_PRIVATE, 'first={notebook}'],
  'POST /api/notebooks/contents': [LISTS_PRIVATE, { ownerId: '{user}' }],
  'GET /api/lists': [READS_HER_PRIVATE, 'notebook={notebook}'],
  'POST /api/lists/add': [CHANGES_HERS, { notebook: '{notebook}', items: ['new'] }],
  'POST /api/lists/tick': [CHANGES_HERS, { notebook: '{notebook}', items: ['said-at-home'] }],
  'DELETE /api/lists/ticked': [CHANGES_HERS, 'notebook={notebook}'],
  'GET /api/notes': [READS_HER_PRIVATE, 'notebook={notebook}'],
  'POST /api/notes': [CHANGES_HERS, { notebook: '{notebook}', text: 'new' }],
  'GET /api/notes/memory': [READS_HER_PRIVATE, 'notebook={notebook}'],
  'POST /api/notes/memory': [CHANGES_HERS, { notebook: '{notebook}' }],
  'PATCH /api/notes/{id}': [CHANGES_HERS, { notebook: '{notebook}', text: 'changed' }],
  'DELETE /api/notes/{id}': [CHANGES_HERS, 'notebook={notebook}'],

  'GET /api/mcp-services': [LISTS],
  'POST /api/mcp-services': [MAKES, { name: 'new', ...NO_URL }],
  'POST /api/mcp-services/import': [MAKES, { text: JSON.stringify({ mcpServers: { pasted: NO_URL } }) }],
  'POST /api/mcp-services/test': [CHANGES_HERS, { id: '{service}' }],
  'POST /api/mcp-services/test/events': [CHANGES_HERS, { id: '{service}' }],
  'POST /api/mcp-services/try': [CHANGES_HERS, { id: '{service}', tool: 'list_orders' }],
  'POST /api/mcp-services/signed-in': [MAKES, { state: 'none', code: 'none' }],
  'GET /api/mcp-services/{id}': [READS_HERS],
  'PATCH /api/mcp-services/{id}': [CHANGES_HERS, { description: 'changed' }],
  'DELETE /api/mcp-services/{id}': [CHANGES_HERS],
  'POST /api/mcp-services/{id}/values': [CHANGES_HERS, { values: {} }],
  'GET /api/mcp-services/{id}/output': [CHANGES_HERS],
  'POST /api/mcp-services/{id}/sync': [CHANGES_HERS],
  'POST /api/mcp-services/{id}/bridge-address': [CHANGES_HERS],
  'POST /api/mcp-services/{id}/restart': [CHANGES_HERS],
  'POST /api/mcp-services/{id}/enable': [CHANGES_HERS],
  'POST /api/mcp-services/{id}/disable': [CHANGES_HERS],
  'POST /api/mcp-services/{id}/sign-in': [CHANGES_HERS],
  'POST /api/mcp-services/{id}/sign-out': [CHANGES_HERS],
  'GET /api/mcp-services/{id}/apps': [READS_HERS],
  'GET /api/mcp-services/{id}/apps/template': [CHANGES_HERS, 'uri=ui://none'],
  'GET /api/mcp-services/{id}/phrases': [READS_HERS],
  'PATCH /api/mcp-services/{id}/phrases': [CHANGES_HERS, { tool: 'list_orders', phrases: ['changed'] }],
  'DELETE /api/mcp-services/{id}/phrases': [CHANGES_HERS],
  'POST /api/mcp-services/{id}/phrases/write': [CHANGES_HERS],
  'GET /api/discover': [MAKES],
  'POST /api/drafts': [MAKES, CURL],
  'POST /api/drafts/test': [MAKES, CURL],
  'POST /api/drafts/try': [MAKES, { ...CURL, tool: 'none' }],
  'POST /api/drafts/add': [MAKES, { text: NO_URL.url, name: 'drafted' }],
  'POST /api/select': [MAKES, { result: { content: [] } }],
  'GET /api/config-file': [FOR_ADMINS],
  'PATCH /api/config-file/variables': [FOR_ADMINS, { values: {} }],

  'GET /api/backup': [FOR_ADMINS],
  'POST /api/backup': [FOR_ADMINS, { passphrase: 'long enough' }],
  'POST /api/backup/restore': [FOR_ADMINS],
  'DELETE /api/backup/report': [FOR_ADMINS],

  'GET /api/profiles': [LISTS],
  'POST /api/profiles': [CHANGES_HERS, { name: 'new', fromNodeId: '{spareNode}' }],
  'GET /api/profiles/{id}': [READS_HERS],
  'PATCH /api/profiles/{id}': [CHANGES_HERS, { description: 'changed' }],
  'DELETE /api/profiles/{id}': [CHANGES_HERS],
  'GET /api/profiles/{id}/bindings': [READS_HERS],
  'POST /api/profiles/{id}/bindings': [CHANGES_HERS, { serviceId: '{service}' }],
  'PATCH /api/profiles/{id}/bindings/{bindingId}': [CHANGES_HERS, { isActive: true }],
  'DELETE /api/profiles/{id}/bindings/{bindingId}': [CHANGES_HERS],

  'GET /api/calls': [LISTS, 'nodeId={node}'],
  'GET /api/stats': [LISTS],
  'GET /api/audit': [FOR_ADMINS],
  'GET /api/heartbeats': [LISTS, 'ids={node}'],
  'GET /api/approvals': [LISTS, 'nodeId={node}'],
  'GET /api/approvals/{id}': [READS_HERS],
  'POST /api/approvals/{id}/approve': [CHANGES_HERS],
  'POST /api/approvals/{id}/deny': [CHANGES_HERS],
  'POST /api/approval-link': [NEEDS_A_LINK, { token: 'none' }],
  'POST /api/approval-link/approve': [NEEDS_A_LINK, { token: 'none' }],
  'POST /api/approval-link/deny': [NEEDS_A_LINK, { token: 'none' }],

  'GET /api/conversations': [LISTS_PRIVATE],
  'POST /api/conversations': [CHANGES_HERS, { nodeId: '{node}' }],
  'GET /api/conversations/{id}': [READS_HER_PRIVATE],
  'PATCH /api/conversations/{id}': [CHANGES_HERS, { asSpeaker: true }],
  // As in 0.1, deleting one that does not exist is no error.
  'DELETE /api/conversations/{id}': [MAKES],
  'POST /api/conversations/{id}/stop': [CHANGES_HERS],
  'POST /api/conversations/{id}/turns': [CHANGES_HERS, { text: 'Hi' }],
  'GET /api/chat-provider': [LISTS_PRIVATE],
  'PUT /api/chat-provider': [FOR_ADMINS, PROVIDER],
  'DELETE /api/chat-provider': [FOR_ADMINS],
  'POST /api/chat-provider/test': [FOR_ADMINS, PROVIDER],

  'GET /api/settings': [LISTS],
  'GET /api/settings/network': [FOR_ADMINS],
  'PATCH /api/settings': [MAKES, { language: 'zh' }],
  'GET /api/alerts': [LISTS_PRIVATE],
  'PUT /api/alerts': [MAKES, NO_URL],
  'DELETE /api/alerts': [MAKES],
  'POST /api/alerts/test': [MAKES, NO_URL],

  'GET /api/channels/kinds': [LISTS_PRIVATE],
  'GET /api/channels': [LISTS_PRIVATE, 'ownerId={user}'],
  'POST /api/channels': [MAKES, { name: 'new', kind: 'json', ...NO_URL }],
  'POST /api/channels/test': [MAKES, { kind: 'json', ...NO_URL }],
  'GET /api/channels/{id}': [READS_HER_PRIVATE],
  'PATCH /api/channels/{id}': [CHANGES_HERS, { name: 'changed' }],
  'DELETE /api/channels/{id}': [CHANGES_HERS],
  'POST /api/channels/{id}/test': [CHANGES_HERS],
  'GET /api/messages': [LISTS_PRIVATE, 'nodeId={node}'],
  'POST /api/messages/dismiss': [MAKES, { ids: ['{message}'] }],
  'POST /api/mcp-servers/{id}/announce': [CHANGES_HERS, { text: 'Hi' }],
  'GET /api/mcp-servers/{id}/context': [READS_HER_PRIVATE],
  'GET /api/reminders': [LISTS_PRIVATE, 'nodeId={node}'],
  'POST /api/reminders': [CHANGES_HERS, { nodeId: '{node}', text: 'new', inMinutes: 99 }],
  'POST /api/reminders/calls': [CHANGES_HERS, { nodeId: '{node}', ...ORDER, inMinutes: 99 }],
  'PATCH /api/reminders/{id}': [CHANGES_HERS, { text: 'changed' }],
  'DELETE /api/reminders/{id}': [CHANGES_HERS],
};

const KINDS = {
  keys: 'key',
  logins: 'login',
  users: 'user',
  'mcp-servers': 'node',
  openai: 'node',
  'mcp-services': 'service',
  profiles: 'profile',
  approvals: 'approval',
  conversations: 'conversation',
  notes: 'note',
  channels: 'channel',
  reminders: 'reminder',
};
/** Her note and her reminder are the gateway's first. Their ids are no secrets, and so not among `ids`. */
const FIRST_ID = 1;
const REFUSALS = /^(role_forbidden|key_read_only|key_out_of_scope)$/;
const ABSENCES =
  /^(node|service|profile|binding|key|login|user|approval|conversation|notebook|channel|reminder)_not_found$/;

let gateway, olga, ids, shop, strangers;

beforeAll(async () => {
  const started = await Promise.all([Gateway.start(MEMBERS_REACH_LOOPBACK), startShop(), startEndpoint()]);
  const [endpoint, hook, provider] = [started[2], await startWebhook(), await startProvider()];
  [gateway, shop] = started;
  await gateway.api('PUT', '/chat-provider', { baseUrl: provider.baseUrl, apiKey: PROVIDER_KEY, model: 'm' });
  await gateway.api('PATCH', '/settings', { membersMayChat: true, storeBodies: true });

  olga = await addPerson(gateway, 'member', { name: 'olga' });
  const service = await olga.addService({
    name: 'olgas shop',
    url: shop.url,
    headers: { Key: 'top-secret' },
  });
  const node = await olga.addNode({ name: 'olgas speaker', deadlineMs: 500 });
  const profile = await olga.api('POST', '/profiles', { name: 'olgas profile' });
  const spareNode = await olga.addNode({ name: 'olgas spare' }, [
    await olga.addService({ everyday: 'lists' }),
  ]);
  await olga.call(spareNode, 'add_to_list', { items: ['said-at-home'] });
  await olga.call(spareNode, 'save_note', { text: 'said-at-home' });
  const things = {
    notebook: (await olga.api('GET', '/notebooks')).items[0],
    user: olga,
    login: (await olga.api('GET', '/auth/logins')).items[0],
    node,
    service,
    profile,
    spareNode,
    nodeBinding: await olga.bind(node, service, { rules: { cancel_order: { access: 'approve' } } }),
    profileBinding: await olga.api('POST', `/profiles/${profile.id}/bindings`, { serviceId: service.id }),
    key: await olga.api('POST', '/keys', { name: 'olgas key' }),
    conversation: await olga.api('POST', '/conversations', { nodeId: node.id }),
    message: await olga.api('POST', `/mcp-servers/${node.id}/announce`, { text: 'said-at-home' }),
    channel: await olga.api('POST', '/channels', {
      name: 'olgas phone',
      kind: 'json',
      url: `${hook.url}/top-secret`,
    }),
    approval: undefined,
  };
  await olga.api('POST', '/reminders', { nodeId: node.id, text: 'said-at-home', inMinutes: 99 });
  await olga.api('POST', `/conversations/${things.conversation.id}/turns`, { text: 'olgas said-at-home' });
  await olga.api('PUT', `/mcp-servers/${node.id}/credentials/${service.id}`, {
    values: { PIN: 'top-secret' },
  });
  await olga.api('PUT', '/alerts', { url: `${hook.url}/olgas`, afterSeconds: 3600 });
  // Last, since a change of its tools would make it connect again.
  await olga.api('PATCH', `/mcp-servers/${node.id}`, { address: endpoint.agent('hers').address });
  await olga.api('POST', `/mcp-servers/${node.id}/enable`);
  await olga.nodeWhere(node.id, ({ lastListedAt }) => lastListedAt);
  await olga.call(node, ORDER.name, ORDER.arguments);
  await olga.call(node, 'cancel_order', { id: 1, why: 'said-at-home' });
  [things.approval] = (await olga.api('GET', '/approvals')).items;
  await until(async () => (await olga.api('GET', '/stats')).busiestNodes.length);
  ids = Object.fromEntries(Object.entries(things).map(([kind, { id }]) => [kind, id]));

  const max = await addPerson(gateway);
  const own = await max.addNode({ address: endpoint.addressOf('max') });
  const keys = [
    await withKey(max, { isReadOnly: true }),
    await withKey(max, { nodeId: own.id, mayChat: true }),
  ];
  strangers = [max, await addPerson(gateway, 'viewer'), ...keys];
});

/** Whatever takes something away comes after what needs it. */
const ORDERED = Object.keys(ROUTES).toSorted((a, b) => rankOf(a) - rankOf(b));

function rankOf(route) {
  if (route.endsWith('/logout')) return 1001;
  if (route.startsWith('DELETE /api/users')) return 1000;
  if (/lists|notes|reminders/.test(route)) return 0;
  return route.startsWith('DELETE') ? 999 - route.length : 0;
}

async function ask(client, route, things = ids) {
  const [method, template] = route.split(' ');
  const kind = KINDS[/([\w-]+)\/\{id\}/.exec(template)?.[1]];
  const [, given] = ROUTES[route];
  const isQuery = typeof given === 'string';
  const names = { id: kind, serviceId: 'service', bindingId: `${kind}Binding` };
  const fill = (text) => text?.replace(/\{(\w+)\}/g, (_, name) => things[names[name] ?? name] ?? FIRST_ID);
  const { status, text } = await client.request(
    method,
    fill(isQuery ? `${template}?${given}` : template),
    isQuery ? undefined : fill(JSON.stringify(given)),
  );
  // Also from OpenAI's envelope, and from a stream.
  const code = (status >= 400 || route.endsWith('/events') ? /"code":"(\w+)"/.exec(text)?.[1] : '') ?? '';
  const outcome =
    (REFUSALS.test(code) && 'refused') ||
    (ABSENCES.test(code) && 'absent') ||
    // A request that is not understood would prove nothing.
    (code === 'invalid_input' || [401, 500].includes(status) ? text : 'passes');
  return { outcome, text };
}

const herThings = () =>
  Promise.all(
    [
      '/mcp-servers',
      '/mcp-services',
      '/profiles',
      '/keys',
      '/approvals',
      '/conversations',
      '/alerts',
      '/channels',
      '/reminders',
      `/messages?nodeId=${ids.node}`,
      '/settings',
      '/calls',
      `/lists?notebook=${ids.notebook}`,
      `/notes?notebook=${ids.notebook}`,
      `/mcp-servers/${ids.node}/bindings`,
      `/mcp-servers/${ids.node}/credentials/${ids.service}`,
      `/mcp-services/${ids.service}/phrases`,
      `/profiles/${ids.profile}/bindings`,
    ].map((path) => olga.api('GET', path)),
  );

test('every route has an expectation', async () => {
  const { paths } = await gateway.api('GET', '/docs/openapi.json');
  const routes = Object.entries<any>(paths).flatMap(([path, operations]) =>
    Object.keys(operations).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(routes.toSorted()).toEqual(Object.keys(ROUTES).toSorted());
});

test.each([
  ["a member's read-only key", 2],
  ["the key of a member's node", 3],
  ['a member', 0],
  ['a viewer', 1],
])('%s gets what is expected, learns nothing private, and changes nothing', async (_, column) => {
  const before = await herThings();
  const nobodys = Object.fromEntries(Object.keys(ids).map((kind) => [kind, crypto.randomUUID()]));
  const secret = new RegExp(
    ['said-at-home', 'top-secret', ...(column === 1 ? [] : ['olga', ...Object.values(ids)])].join('|'),
  );
  const [outcomes, leaks] = [{}, []];
  for (const route of ORDERED) {
    const { outcome, text } = await ask(strangers[column], route);
    outcomes[route] = outcome;
    if (secret.test(text)) leaks.push([route, text]);
    if (outcome === 'absent' && text !== (await ask(strangers[column], route, nobodys)).text)
      leaks.push([route, 'differs from the answer about a thing that does not exist']);
  }
  expect(outcomes).toEqual(Object.fromEntries(ORDERED.map((route) => [route, ROUTES[route][0][column]])));
  expect(leaks).toEqual([]);
  expect([await herThings(), shop.runs.length]).toEqual([before, 1]);
});

test('another admin passes everywhere, so each of these requests is a sound one', async () => {
  const admin = await addPerson(gateway, 'admin');
  const stopped = [];
  for (const route of ORDERED.filter((each) => ![NEEDS_A_LINK, ENDS_HER_LOGIN].includes(ROUTES[each][0]))) {
    const { outcome } = await ask(admin, route);
    if (outcome !== 'passes') stopped.push([route, outcome]);
  }
  expect(stopped).toEqual([
    ['POST /api/mcp-services/{id}/sign-in', expect.stringContaining('does not use an OAuth sign-in')],
    ['POST /api/backup/restore', expect.stringContaining('multipart/form-data')],
  ]);
});
