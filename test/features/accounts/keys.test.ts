import { once } from 'node:events';
import { addPerson, outcomeOf, withKey } from '../../support/people.js';
import { Gateway } from '../../support/gateway.js';
import { newDatabase, query } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { startProviderFor } from '../../support/provider.js';

let gateway, node;

beforeAll(async () => {
  gateway = await Gateway.start();
  node = await gateway.addNode();
});

/** Resolves when the stream and the live feed that these headers have opened are both ended by the gateway. */
async function expectStreamsToEnd(at, { id }, headers) {
  const stream = await (await at.beginHostSession({ id }, headers))();
  const closed = once((await at.listen(headers)).socket, 'close');
  expect(stream.status).toBe(200);
  await expect(stream.text()).rejects.toThrow('terminated');
  expect((await closed)[0]).toBe(4401);
}

test("a node's key chats only if it was made to", async () => {
  const provider = await startProviderFor(gateway);
  const chatWith = async (fields) =>
    (await withKey(gateway, { nodeId: node.id, ...fields })).request(
      'POST',
      `/openai/${node.id}/v1/chat/completions`,
      {
        messages: [{ role: 'user', content: 'Hello' }],
      },
    );

  expect(await chatWith({ name: 'host' })).toMatchObject({
    status: 403,
    body: { error: { code: 'key_may_not_chat' } },
  });
  expect(provider.requests).toEqual([]);
  expect((await chatWith({ name: 'app', mayChat: true })).body.choices[0].message.content).toBe('OK');
  expect((await gateway.api('GET', '/keys')).items.slice(-2)).toMatchObject([
    { name: 'host', mayChat: false },
    { name: 'app', mayChat: true },
  ]);
});

test('a key for all nodes is not made if it is meant not to chat, since it could', async () => {
  const { body } = await gateway.request('POST', '/api/keys', { name: 'all', mayChat: false });
  expect(body).toMatchObject({ status: 400, field: 'mayChat' });
});

test('streams end when their key expires', async () => {
  const { headers } = await withKey(gateway, { expiresAt: new Date(Date.now() + 4000).toISOString() });
  await expectStreamsToEnd(gateway, node, headers);
}, 30_000);

describeWith('postgresql')('a login', () => {
  test('ends its streams when it expires, and makes keys that outlive it', async () => {
    const DATABASE_URL = await newDatabase();
    const own = await Gateway.start({ DATABASE_URL });
    const member = await addPerson(own);
    const theirs = await member.addNode();
    expect((await member.api('POST', '/keys', { name: 'lasting' })).expiresAt).toBeNull();
    await query(DATABASE_URL, `UPDATE tokens SET "expiresAt" = now() + interval '4 s' WHERE kind = 'login'`);
    await expectStreamsToEnd(own, theirs, member.headers);
  }, 45_000);
});

test("a member's key sees only their own nodes after they are made a viewer", async () => {
  const member = await addPerson(gateway);
  const [own, key] = [await member.addNode(), await withKey(member)];
  await gateway.api('PATCH', `/users/${member.id}`, { role: 'viewer' });
  expect((await key.api('GET', '/mcp-servers')).items.map(({ id }) => id)).toEqual([own.id]);
  expect(await outcomeOf(key, 'GET', `/mcp-servers/${node.id}`)).toBe('node_not_found');
  expect(await outcomeOf(key, 'DELETE', `/mcp-servers/${own.id}`)).toBe('role_forbidden');
  expect((await key.request('GET', '/metrics')).status).toBe(403);
  expect(await outcomeOf(member, 'GET', `/mcp-servers/${node.id}`)).toBe(200);

  await gateway.api('PATCH', `/users/${member.id}`, { role: 'member' });
  expect(await outcomeOf(key, 'DELETE', `/mcp-servers/${own.id}`)).toBe(204);
});

test.each([
  ['member', ['admin']],
  ['member', ['viewer', 'admin']],
  ['admin', ['viewer', 'member']],
  ['admin', ['member', 'admin']],
])('the keys of a %s who becomes %j end, except those for one of their own nodes', async (first, later) => {
  const person = await addPerson(gateway, first);
  const own = await person.addNode();
  const [key, nodeKey] = [await withKey(person), await withKey(person, { nodeId: own.id })];
  for (const role of later) await gateway.api('PATCH', `/users/${person.id}`, { role });
  expect(await outcomeOf(key, 'GET', '/mcp-servers')).toBe('login_required');
  expect(await outcomeOf(nodeKey, 'GET', `/mcp-servers/${own.id}/tools`)).toBe(200);
});
