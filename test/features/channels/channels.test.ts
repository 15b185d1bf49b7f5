import { until } from '../../support/basics.js';
import {
  addChannel,
  addSpeakingChannel,
  announce,
  contextOf,
  deliveryIs,
  messagesOf,
} from '../../support/channels.js';
import { Gateway, textOf } from '../../support/gateway.js';
import { addPerson, MEMBERS_REACH_LOOPBACK, outcomeOf, withKey } from '../../support/people.js';
import { nodeWithShop } from '../../support/shop.js';
import { startWebhook } from '../../support/webhook.js';

let gateway: Gateway;
beforeAll(async () => void (gateway = await Gateway.start(MEMBERS_REACH_LOOPBACK)));

describe('a channel', () => {
  test('shows no secret, and keeps them when it is sent back as it was read', async () => {
    const { id, hook } = await addChannel(gateway, { kind: 'dingtalk', secret: 'signing' });
    const read = await gateway.api('GET', `/channels/${id}`);
    expect(JSON.stringify(read)).not.toMatch(/plainsecret|signing/);
    await gateway.api('PATCH', `/channels/${id}`, { ...read, name: 'Renamed' });
    await gateway.api('POST', `/channels/${id}/test`);
    expect(hook.received[0].url).toMatch(/^\/hook\/plainsecret\?timestamp=\d+&sign=/);
  });

  test('gives its secrets to no other host, and shows them under no other kind', async () => {
    const [speaker, hooked, other] = [
      await addSpeakingChannel(gateway),
      await addChannel(gateway),
      await startWebhook(),
    ];
    const edit = (channel, body) => outcomeOf(gateway, 'PATCH', `/channels/${channel.id}`, body);
    expect(await edit(speaker, { url: other.url })).toBe('secret_moved');
    expect(
      await outcomeOf(gateway, 'POST', `/channels/${speaker.id}/test`, { url: other.url, token: '***' }),
    ).toBe('secret_moved');
    expect(await edit(speaker, { kind: 'serverchan', url: '', token: '***' })).toBe('mask_without_secret');
    expect(await edit(hooked, { kind: 'go-server', token: 't', deviceId: 'a' })).toBe('invalid_input');
    expect(await edit(hooked, { url: `${new URL(other.url).origin}/***` })).toBe('mask_without_secret');
    expect(other.received).toEqual([]);
  });

  test('takes the alerts from the one that had them, and is what /api/alerts reads', async () => {
    const member = await addPerson(gateway);
    await member.api('PUT', '/alerts', { url: (await startWebhook()).url });
    const phone = await addChannel(member, { kind: 'slack', alertAfterSeconds: 30 });
    expect((await member.api('GET', '/channels')).items).toMatchObject([
      { name: 'Webhook', alertAfterSeconds: null },
      { id: phone.id, alertAfterSeconds: 30 },
    ]);
    expect((await member.api('GET', '/alerts')).webhook).toMatchObject({ format: 'slack', afterSeconds: 30 });
    await member.addNode({ channelIds: [phone.id] });
    await member.api('DELETE', '/alerts');
    expect(await member.api('GET', `/channels/${phone.id}`)).toMatchObject({
      alertAfterSeconds: null,
      nodeCount: 1,
    });
  });

  test('leaves its nodes when it is deleted, and what waited for it says so', async () => {
    const channel = await addChannel(gateway);
    channel.hook.status = 500;
    const node = await gateway.addNode({ channelIds: [channel.id] });
    await announce(gateway, node, 'Dinner');
    await gateway.api('DELETE', `/channels/${channel.id}`);
    expect((await gateway.node(node.id)).channelIds).toEqual([]);
    expect(await messagesOf(gateway, node)).toMatchObject([
      { line: 'waiting', deliveries: [{ channelName: channel.name, status: 'dropped' }] },
    ]);
  });

  test('of a member passes the network guard, and they have ten at most', async () => {
    const member = await addPerson(await Gateway.start());
    const channel = await addChannel(member);
    expect(await outcomeOf(member, 'POST', `/channels/${channel.id}/test`)).toBe('network_forbidden');
    const node = await member.addNode({ channelIds: [channel.id] });
    await announce(member, node, 'Hi');
    await until(
      async () => (await messagesOf(member, node))[0].deliveries[0].error?.code === 'network_forbidden',
    );
    expect(channel.hook.received).toEqual([]);
    const add = (name) =>
      outcomeOf(member, 'POST', '/channels', { name, kind: 'json', url: channel.hook.url });
    const outcomes = await Promise.all('abcdefghijkl'.split('').map(add));
    expect(outcomes.filter((each) => each === 'too_many_channels')).toHaveLength(3);
  });
});

describe('a node', () => {
  test("uses only its owner's channels, and takes nothing along to another", async () => {
    const [member, channel] = [await addPerson(gateway), await addChannel(gateway)];
    const theirs = await member.addNode();
    expect(await outcomeOf(gateway, 'PATCH', `/mcp-servers/${theirs.id}`, { channelIds: [channel.id] })).toBe(
      'channel_not_found',
    );

    channel.hook.status = 500;
    const services = [];
    for (const everyday of ['reminders', 'clock'])
      services.push(await gateway.addService({ everyday, isShared: true }));
    const node = await gateway.addNode({ channelIds: [channel.id] }, services);
    await announce(gateway, node, 'Private');
    await gateway.call(node, 'set_reminder', { text: 'Private', inMinutes: 9 });
    await gateway.call(node, 'run_later', { name: 'tell_time', inMinutes: 9 });
    expect((await gateway.api('GET', `/reminders?nodeId=${node.id}`)).total).toBe(2);
    await gateway.api('PATCH', `/mcp-servers/${node.id}`, {
      ...(await gateway.node(node.id)),
      ownerId: member.id,
    });
    expect((await member.node(node.id)).channelIds).toEqual([]);
    expect(textOf(await member.call(node, 'list_reminders'))).toBe('No reminders are still to come.');
    expect([await contextOf(member, node), await messagesOf(gateway, node)]).toEqual([[], []]);
  });

  test('has a key that reads its context and nothing else', async () => {
    const [node, other] = [await gateway.addNode(), await gateway.addNode()];
    await announce(gateway, node, 'The\n<bins>');
    const key = await withKey(gateway, { nodeId: node.id, scope: 'context' });
    expect(await key.api('GET', `/mcp-servers/${node.id}/context`)).toEqual({
      code: 0,
      data: [expect.stringMatching(/: The ‹bins›$/)],
    });
    expect(await outcomeOf(key, 'GET', `/mcp-servers/${other.id}/context`)).toBe('key_out_of_scope');
    expect(await outcomeOf(key, 'GET', `/mcp-servers/${node.id}/tools`)).toBe('key_context_only');
    expect(await outcomeOf(key, 'POST', `/mcp-servers/${node.id}/announce`, { text: 'a' })).toBe(
      'key_context_only',
    );
    expect(await outcomeOf(gateway, 'POST', '/keys', { name: 'a', scope: 'context' })).toBe('invalid_input');
  });
});

describe("an approval's link", () => {
  const RULES = { place_order: { access: 'approve' } };

  test('goes to the alert channel alone, and is in no message or context', async () => {
    const member = await addPerson(gateway);
    const [alerts, own] = [await addChannel(member, { alertAfterSeconds: 600 }), await addChannel(member)];
    const { node, hear } = await nodeWithShop(member, RULES, { channelIds: [own.id] });
    await hear('place_order', { item: 'tea' });
    const [, token] = /approve#(\S+)/.exec(await until(() => alerts.texts()[0]));
    const messages = await member.api('GET', '/messages');
    expect(messages.items).toMatchObject([{ kind: 'approval', text: expect.stringContaining('item: tea') }]);
    expect(JSON.stringify([messages, await contextOf(member, node)]) + gateway.child.output).not.toContain(
      token,
    );
    expect(own.hook.received).toEqual([]);
  });

  test('is not said aloud', async () => {
    const member = await addPerson(gateway);
    const speaker = await addSpeakingChannel(member, { alertAfterSeconds: 600 });
    await (await nodeWithShop(member, RULES)).hear('place_order', { item: 'tea' });
    expect(await until(() => speaker.texts()[0])).toMatch(/asks to run place_order\nitem: tea$/);
  });
});

describe('send_message', () => {
  async function home() {
    const member = await addPerson(gateway);
    const [mum, dad] = [await addChannel(member, { name: 'Mum' }), await addChannel(member, { name: 'Dad' })];
    await addChannel(member, { name: 'Boss' });
    const node = await member.addNode({ channelIds: [mum.id, dad.id] }, [
      await member.addService({ everyday: 'messages' }),
    ]);
    return {
      member,
      node,
      mum,
      dad,
      send: async (args) => textOf(await member.call(node, 'send_message', args)),
    };
  }

  test('reaches a channel of the node by its name, and never guesses or reaches another', async () => {
    const { member, node, mum, dad, send } = await home();
    for (const to of ['Boss', 'Mom'])
      expect(await send({ to, text: 'No' })).toContain('Call again with one of: Mum, Dad.');
    expect(await send({ to: 'ｍｕｍ', text: 'I am home' })).toBe('The message is on its way to Mum.');
    expect(await deliveryIs(member, node, 'sent')).toMatchObject({ line: null });
    expect(mum.hook.received).toMatchObject([{ body: { text: 'I am home', nodeName: node.name, down: [] } }]);
    await send({ text: 'Dinner' });
    expect(await until(() => dad.texts()[0])).toBe('Dinner');
  });

  test('takes a name only with its own marks', async () => {
    const member = await addPerson(gateway);
    const channelIds = [];
    for (const name of ['Mẹ', 'Ba', 'Dũng', 'Dụng']) channelIds.push((await addChannel(member, { name })).id);
    const node = await member.addNode({ channelIds }, [await member.addService({ everyday: 'messages' })]);
    const send = async (to) => textOf(await member.call(node, 'send_message', { to, text: 'Hi' }));
    expect(await send('mẹ')).toBe('The message is on its way to Mẹ.');
    expect(await send('dũng')).toBe('The message is on its way to Dũng.');
    for (const to of ['Bà', 'Dung', 'me']) expect(await send(to)).toContain('Nothing was sent');
  });

  test('has a limit for each hour by default', async () => {
    const { send } = await home();
    for (let count = 0; count < 10; count++) expect(await send({ text: 'Hi' })).toContain('on its way');
    expect(await send({ text: 'Hi' })).toContain('The limit is 10 calls an hour.');
  });

  test('has a cap for each hour without that limit', async () => {
    const member = await addPerson(gateway);
    const { id, hook } = await addChannel(member);
    Object.assign(hook, { status: 429, headers: { 'retry-after': '3600' } });
    const node = await member.addNode({ channelIds: [id] });
    await member.bind(node, await member.addService({ everyday: 'messages' }), { rules: {} });
    const send = async () => textOf(await member.call(node, 'send_message', { text: 'Hi' }));
    for (let count = 0; count < 600; count++) expect(await send()).toContain('on its way');
    expect(await send()).toContain('at most 600 messages in an hour');
  }, 120_000);

  test('says so if the node has no channel', async () => {
    const { hear } = await gateway.nodeWith({ everyday: 'messages' });
    expect(await hear('send_message', { text: 'Hi' })).toContain(
      'Nothing was sent: this speaker has no channel.',
    );
  });
});
