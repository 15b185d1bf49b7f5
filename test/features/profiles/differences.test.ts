import { pick, toMerged } from 'es-toolkit/object';
import fc from 'fast-check';
import { unique } from '../../support/basics.js';
import { Gateway, namesOf, textOf } from '../../support/gateway.js';
import { addPerson, MEMBERS_REACH_LOOPBACK, outcomeOf } from '../../support/people.js';
import { ScriptedService, tool } from '../../support/scripted-service.js';
import { startShop } from '../../support/shop.js';

const APPROVE = { place_order: { access: 'approve' } };
const atMost = (max) => ({ place_order: { arguments: { quantity: { max } } } });

let gateway;
beforeAll(async () => {
  gateway = await Gateway.start(MEMBERS_REACH_LOOPBACK);
});

const toolsOf = async ({ id }) => namesOf((await gateway.api('GET', `/mcp-servers/${id}/tools`)).tools);
const bindingOf = async ({ id }, as = gateway) =>
  (await as.api('GET', `/mcp-servers/${id}/bindings`)).items[0];
const move = ({ id }, profile, as = gateway) =>
  as.api('PATCH', `/mcp-servers/${id}`, { profileId: profile?.id ?? null });
const check = ({ id }, args = {}, name = 'place_order') =>
  gateway.api('POST', `/mcp-servers/${id}/check`, { name, arguments: { item: 'tea', quantity: 1, ...args } });
const verdictOf = async (node, args?, name?) => (await check(node, args, name)).verdict;

async function shopService(fields = {}) {
  const shop = await startShop();
  return { shop, service: await gateway.addService({ url: shop.url, ...fields }) };
}

async function profileWith(service, choices = {}, fields = {}, as = gateway) {
  const profile = await as.api('POST', '/profiles', { name: unique('profile'), ...fields });
  const { id } = await as.api('POST', `/profiles/${profile.id}/bindings`, {
    serviceId: service.id,
    ...choices,
  });
  const path = `/profiles/${profile.id}/bindings/${id}`;
  return { ...profile, edit: (body) => as.api('PATCH', path, body), drop: () => as.api('DELETE', path) };
}

/** A node that follows the profile and is customised. `edit` resolves with the status, or the code of a refusal. */
async function customised(profile, as = gateway) {
  const node = await as.addNode({ profileId: profile.id });
  const path = `/mcp-servers/${node.id}/bindings`;
  const { id } = await as.api('POST', `${path}/${(await bindingOf(node, as)).id}/customise`);
  return { ...node, edit: (body, by = as) => outcomeOf(by, 'PATCH', `${path}/${id}`, body) };
}

describe("where a node's own binding meets its profile's", () => {
  async function joined(own, shared) {
    const { service } = await shopService();
    const node = await gateway.addNode();
    await gateway.bind(node, service, own);
    await move(node, await profileWith(service, shared));
    return node;
  }

  test('the strictest verdict wins, and the node has one binding', async () => {
    const node = await joined({ rules: APPROVE }, { rules: { place_order: { access: 'confirm' } } });
    expect(await verdictOf(node)).toBe('approve');
    expect((await gateway.api('GET', `/mcp-servers/${node.id}/bindings`)).items).toMatchObject([
      { source: 'customised', rules: APPROVE },
    ]);
  });

  test('selections and bounds intersect', async () => {
    const items = (...allowed) => ({ place_order: { arguments: { item: { allowed } } } });
    const node = await joined(
      { tools: ['place_order', 'list_orders'], rules: items('tea', 'rice') },
      { tools: ['place_order', 'cancel_order'], rules: items('tea', 'wine') },
    );
    expect(await toolsOf(node)).toEqual(['place_order']);
    expect(await Promise.all(['tea', 'rice', 'wine'].map((item) => verdictOf(node, { item })))).toEqual([
      'allow',
      'refuse',
      'refuse',
    ]);
  });

  test('two limits both hold', async () => {
    const limited = (calls, per) => ({ rules: { '*': { limit: { calls, per } } } });
    const node = await joined(limited(1, 'hour'), limited(5, 'day'));
    expect((await bindingOf(node)).rules['*']).toEqual({
      limit: { calls: 5, per: 'day' },
      also: [{ limit: { calls: 1, per: 'hour' } }],
    });
    await gateway.call(node, 'list_orders');
    expect(textOf(await gateway.call(node, 'list_orders'))).toContain('one call an hour');
  });

  test.each([
    [{ fixedArguments: { shop: 1 } }, { fixedArguments: { shop: 2 } }, 2],
    [{ rules: { '*': { arguments: { shop: { value: 1 } } } } }, { fixedArguments: { shop: 2 } }, 2],
    [
      { fixedArguments: { shop: 1 } },
      { rules: { place_order: { arguments: { shop: { isHidden: true } } } } },
      undefined,
    ],
    [{ fixedArguments: { shop: 1 } }, {}, 1],
  ])("the node's %j and the profile's %j send the shop %s", async (own, shared, shop) => {
    expect((await check(await joined(own, shared), { shop: 9 })).arguments.shop).toBe(shop);
  });

  test('a preview says whose fixed value would be replaced', async () => {
    const { service } = await shopService();
    const nodes = [await gateway.addNode(), await gateway.addNode()];
    await gateway.bind(nodes[0], service, { fixedArguments: { shop: 1 } });
    await gateway.bind(nodes[1], service, { rules: APPROVE });
    const { id: profileId } = await profileWith(service, {
      rules: { '*': { arguments: { shop: { value: 2 } } } },
    });
    const body = { action: 'set-profile', ids: nodes.map(({ id }) => id), profileId };
    const { items } = await gateway.api('POST', '/mcp-servers/bulk?preview=true', body);
    expect(items.map(({ losesChoices }) => losesChoices)).toEqual([true, false]);
  });
});

describe('a node keeps the restrictions that it had', () => {
  test.each<any>([
    ['the profile drops the service', ({ profile }) => profile.drop()],
    ['it leaves the profile', ({ node }) => move(node)],
    ['the profile is deleted', ({ profile }) => gateway.api('DELETE', `/profiles/${profile.id}?nodeCount=1`)],
    [
      "the profile's owner is demoted",
      ({ admin }) => gateway.api('PATCH', `/users/${admin.id}`, { role: 'member' }),
    ],
    ["the profile's owner is deleted", ({ admin }) => gateway.api('DELETE', `/users/${admin.id}`)],
  ])('when %s', async (_, change) => {
    const [{ service }, admin] = await Promise.all([shopService(), addPerson(gateway, 'admin')]);
    const profile = await profileWith(service, { tools: ['place_order'], rules: APPROVE }, {}, admin);
    const node = await gateway.addNode({}, [service]);
    await move(node, profile);
    await change({ node, profile, admin });
    expect([await verdictOf(node), await toolsOf(node)]).toEqual(['approve', ['place_order']]);
    expect(await bindingOf(node)).toMatchObject({ source: 'own', rules: APPROVE });
  });

  test('when it moves to a laxer profile, until it is told to follow that', async () => {
    const { service } = await shopService();
    const node = await gateway.addNode({
      profileId: (await profileWith(service, { tools: ['place_order'], rules: APPROVE })).id,
    });
    await move(node, await profileWith(service));
    expect([await verdictOf(node), await verdictOf(node, {}, 'list_orders')]).toEqual(['approve', 'allow']);
    await gateway.api('POST', '/mcp-servers/bulk', { action: 'follow-profile', ids: [node.id] });
    expect([await verdictOf(node), (await bindingOf(node)).source]).toEqual(['allow', 'profile']);
  });

  test('when it moves to a profile that was made after a fixed parameter was renamed', async () => {
    const { service, shop } = await shopService();
    const fixed = { fixedArguments: { shop: 1 } };
    const node = await gateway.addNode({ profileId: (await profileWith(service, fixed)).id });
    shop.tools[0] = tool('place_order', { store: { type: 'integer' } });
    await gateway.api('POST', `/mcp-services/${service.id}/sync`);
    await move(node, await profileWith(service, fixed));
    expect(await toolsOf(node)).toEqual(['list_orders', 'cancel_order']);
  });

  test("and a customised one takes its new profile's room and later kinds", async () => {
    const { service } = await shopService();
    const inRoom = (room, ...more) => ({
      devices: { allowed: ['light', ...more], otherwise: 'refuse', room },
    });
    const [node, next] = [
      await customised(await profileWith(service, inRoom('Attic'))),
      await profileWith(service, inRoom('Hall')),
    ];
    await move(node, next);
    await next.edit(inRoom('Hall', 'switch'));
    expect(await bindingOf(node)).toMatchObject(inRoom('Hall', 'switch'));
  });

  test('and gets no binding of its own from a move to a stricter one', async () => {
    const { service } = await shopService();
    const node = await gateway.addNode({ profileId: (await profileWith(service, { rules: atMost(3) })).id });
    await move(node, await profileWith(service, { rules: atMost(2) }));
    expect((await bindingOf(node)).source).toBe('profile');
  });
});

describe('a customised node follows its profile', () => {
  test('when that unticks a tool, ticks another, or switches the service off', async () => {
    const { service } = await shopService();
    const profile = await profileWith(service, { tools: ['place_order', 'list_orders'] });
    const node = await customised(profile);
    await node.edit({ tools: ['place_order'], rules: APPROVE });
    await profile.edit({ tools: ['list_orders', 'cancel_order'] });
    expect(await toolsOf(node)).toEqual(['cancel_order']);
    await profile.edit({ isActive: false });
    expect([await toolsOf(node), await node.edit({ isActive: true })]).toEqual([[], 'off_in_profile']);
  });

  test('in the parts of a rule that it has not changed', async () => {
    const { service } = await shopService();
    const profile = await profileWith(service, { rules: atMost(3) });
    const node = await customised(profile);
    await node.edit({ rules: atMost(9) });
    expect(await verdictOf(node, { quantity: 9 })).toBe('allow');
    await profile.edit({ rules: { place_order: { ...atMost(3).place_order, access: 'confirm' } } });
    expect([await verdictOf(node, { quantity: 9 }), await verdictOf(node, { quantity: 10 })]).toEqual([
      'confirm',
      'refuse',
    ]);
  });

  test('again, when that tightens what the node was freed from', async () => {
    const { service } = await shopService();
    const profile = await profileWith(service, {
      tools: ['place_order'],
      rules: { '*': { access: 'confirm' } },
    });
    const node = await customised(profile);
    await node.edit({ tools: ['place_order', 'list_orders'], rules: {} });
    expect(await verdictOf(node, {}, 'list_orders')).toBe('allow');
    await profile.edit({ tools: ['place_order', 'list_orders'], rules: { '*': { access: 'approve' } } });
    await profile.edit({ tools: ['place_order'] });
    expect([await toolsOf(node), await verdictOf(node)]).toEqual([['place_order'], 'approve']);
  });

  test('and what it has unticked stays so', async () => {
    const profile = await profileWith((await shopService()).service);
    const node = await customised(profile);
    await node.edit({ tools: ['list_orders', 'cancel_order'] });
    await profile.edit({ tools: ['list_orders', 'cancel_order'] });
    await node.edit({ tools: ['list_orders'] });
    await profile.edit({ tools: null });
    expect(await toolsOf(node)).toEqual(['list_orders']);
  });

  test('in what that fixes later, also for a tool that only the node has', async () => {
    const { service, shop } = await shopService();
    const profile = await profileWith(service, { tools: ['list_orders'] });
    const node = await customised(profile);
    await node.edit({ tools: ['list_orders', 'place_order'], rules: { list_orders: { access: 'allow' } } });
    await profile.edit({ fixedArguments: { shop: 1 } });
    shop.tools[0] = tool('place_order', { store: { type: 'integer' } });
    await gateway.api('POST', `/mcp-services/${service.id}/sync`);
    expect(await toolsOf(node)).toEqual(['list_orders']);
  });

  const onShop = (bound, tool = 'place_order') => ({ [tool]: { arguments: { shop: bound } } });
  test.each([
    [onShop({ isHidden: true, default: 1 }), { rules: onShop({ isHidden: true, default: 2 }) }],
    [onShop({ isHidden: true }), { rules: onShop({ isHidden: true, default: 2 }) }],
    [onShop({ isHidden: true }, '*'), { fixedArguments: { shop: 2 } }],
  ])('except where an admin gives the parameter that %j hides the value of %j', async (rules, edit) => {
    const [{ service }, member] = await Promise.all([shopService(), addPerson(gateway)]);
    const node = await customised(await profileWith(service, { rules }, { isShared: true }), member);
    expect([await node.edit(edit), await node.edit(edit, gateway)]).toEqual(['loosens_profile', 200]);
    expect((await check(node, { shop: 9 })).arguments.shop).toBe(2);
    expect(await node.edit(JSON.parse(JSON.stringify(edit).replace('2', '3')))).toBe('loosens_profile');
  });

  test('in the kinds of device, when it has only its own room', async () => {
    const { service } = await shopService();
    const profile = await profileWith(service);
    const node = await customised(profile);
    await node.edit({ devices: { allowed: ['light', 'fan'], otherwise: 'refuse', room: 'Hall' } });
    await profile.edit({ devices: { allowed: ['light', 'switch'], otherwise: 'approve', room: 'Attic' } });
    expect((await bindingOf(node)).devices).toEqual({
      allowed: ['light', 'switch'],
      otherwise: 'approve',
      room: 'Hall',
    });
  });

  test('when that has looked at a new tool, unless a rule of its own is left without a tool', async () => {
    const { service, shop } = await shopService();
    const profile = await profileWith(service, { rules: { '*': { limit: { calls: 9, per: 'day' } } } });
    const [plain, guarded] = [await customised(profile), await customised(profile)];
    await plain.edit({ fixedArguments: { id: 1 } });
    await guarded.edit({ rules: { ...(await bindingOf(guarded)).rules, ...APPROVE } });
    shop.tools[0].name = 'buy';
    await gateway.api('POST', `/mcp-services/${service.id}/sync`);
    await profile.edit({ reviewedTools: namesOf(shop.tools) });
    expect([await verdictOf(plain, {}, 'buy'), await verdictOf(guarded, {}, 'buy')]).toEqual([
      'allow',
      'refuse',
    ]);
    await profile.edit({ renamedTools: { place_order: 'buy' } });
    expect(await verdictOf(guarded, {}, 'buy')).toBe('approve');
  });
});

describe('a member on a shared profile', () => {
  async function membersNode(choices, serviceFields?) {
    const [{ service }, member] = await Promise.all([shopService(serviceFields), addPerson(gateway)]);
    const profile = await profileWith(service, choices, { isShared: true });
    return { member, profile, node: await customised(profile, member) };
  }

  test.each<any>([
    { rules: {} },
    { rules: atMost(4) },
    { rules: { place_order: { ...atMost(3).place_order, otherwise: 'confirm' } } },
    { tools: null },
    { tools: ['place_order', 'cancel_order'] },
    { fixedArguments: { shop: 2 } },
    { rules: { place_order: { arguments: { quantity: { max: 3 }, shop: { value: 2 } } } } },
    { devices: null },
    { devices: { allowed: ['light', 'lock'] } },
  ])('may not loosen it with %j, and an admin may', async (edit) => {
    const { node } = await membersNode({
      tools: ['place_order'],
      rules: atMost(3),
      fixedArguments: { shop: 1 },
    });
    expect([await node.edit(edit), await node.edit(edit, gateway)]).toEqual(['loosens_profile', 200]);
  });

  test('may not stretch what an admin has allowed', async () => {
    const { node } = await membersNode({ rules: atMost(3) });
    await node.edit({ rules: atMost(5) }, gateway);
    expect([await node.edit({ rules: atMost(6) }), await node.edit({ rules: atMost(4) })]).toEqual([
      'loosens_profile',
      200,
    ]);
  });

  test.each([
    ['their own rule', {}, true],
    ["the profile's rule too", { rules: APPROVE }, false],
  ])('decides an approval that %s asks for: %j, %s', async (_, choices, mayDecide) => {
    const { node, member } = await membersNode(choices);
    expect(await node.edit({ rules: APPROVE })).toBe(200);
    await member.call(node, 'place_order', { item: 'tea' });
    const [{ ownerId }] = (await gateway.api('GET', `/approvals?nodeId=${node.id}`)).items;
    expect(ownerId).toBe(mayDecide ? member.id : 'admin');
  });

  test('keeps their own hours in their own time zone', async () => {
    await gateway.api('PATCH', '/settings', { timeZone: 'UTC' });
    const { node, member } = await membersNode({});
    await member.api('PATCH', '/settings', { timeZone: 'Etc/GMT-12' });
    const hourIn = (hours) => `${`${(new Date().getUTCHours() + hours) % 24}`.padStart(2, '0')}:00`;
    await node.edit({ rules: { '*': { hours: { from: hourIn(11), to: hourIn(14) } } } });
    expect(await verdictOf(node)).toBe('allow');
  });

  test('does not get a service that is not shared by leaving', async () => {
    const { node, member } = await membersNode({});
    await move(node, null, member);
    expect([await bindingOf(node), await toolsOf(node)]).toEqual([undefined, []]);
  });

  test("never reads the profile's code, also not after leaving", async () => {
    const { node, member } = await membersNode({ fixedArguments: { pin: '4711' } }, { isShared: true });
    expect(await node.edit({ rules: APPROVE, fixedArguments: { pin: '***' } })).toBe(200);
    expect(await node.edit({ expected: { fixedArguments: { pin: '4711' } } })).toBe('edit_conflict');
    await move(node, null, member);
    expect(await bindingOf(node, member)).toMatchObject({
      source: 'own',
      fixedArguments: { pin: '{{var.pin}}' },
    });
  });

  test.each<any>([
    { fixedArguments: { pin: 4711 } },
    { rules: { place_order: { also: [{ arguments: { pin: { value: 4711 } } }] } } },
    { rules: { place_order: { arguments: { pin: { value: 4711 } } } } },
    { rules: { '*': { arguments: { pin: { isHidden: true, default: 4711 } } } } },
  ])('cannot find the code of %j by edits, bounds or calls', async (choices) => {
    const { url } = await ScriptedService.start([tool('place_order', { pin: { type: 'integer' } })]);
    const [service, member] = await Promise.all([gateway.addService({ url }), addPerson(gateway)]);
    const profile = await profileWith(service, choices, { isShared: true });
    const answersTo = async (pin) => {
      const node = await customised(profile, member);
      const verdict = async (args) =>
        (await member.api('POST', `/mcp-servers/${node.id}/check`, { name: 'place_order', arguments: args }))
          .verdict;
      const call = async () => [await verdict({}), await verdict({ pin })];
      const bounded = { arguments: { pin: { max: pin } } };
      const [answers, { rules }] = [[await call()], await bindingOf(node, member)];
      for (const edit of [
        { rules: toMerged(rules, { '*': bounded }) },
        { rules: toMerged(rules, { place_order: bounded }) },
        { fixedArguments: { pin } },
      ])
        answers.push(await node.edit(edit), await call());
      return answers;
    };
    expect(await answersTo(4711)).toEqual(await answersTo(4710));
  });

  test('can bound a code that the profile only gives a default', async () => {
    const { url } = await ScriptedService.start([tool('place_order', { country_code: { type: 'string' } })]);
    const [service, member] = await Promise.all([gateway.addService({ url }), addPerson(gateway)]);
    const onCode = (bound) => ({ rules: { '*': { arguments: { country_code: bound } } } });
    const profile = await profileWith(service, onCode({ default: 'DE' }), { isShared: true });
    const node = await customised(profile, member);
    await node.edit(onCode({ default: '***', allowed: ['DE'] }));
    const verdicts = [{}, { country_code: 'DE' }, { country_code: 'US' }].map((args) =>
      verdictOf(node, args),
    );
    expect(await Promise.all(verdicts)).toEqual(['allow', 'allow', 'refuse']);
  });

  test('may fix a parameter that the profile hides on another tool', async () => {
    const { url } = await ScriptedService.start(['order', 'list'].map((name) => tool(name, { shop: {} })));
    const [service, member] = await Promise.all([gateway.addService({ url }), addPerson(gateway)]);
    const rules = { order: { arguments: { shop: { isHidden: true } } } };
    const node = await customised(await profileWith(service, { rules }, { isShared: true }), member);
    expect(await node.edit({ rules: { ...rules, list: { arguments: { shop: { value: 2 } } } } })).toBe(200);
  });

  test('keeps a placeholder that stands for a code after leaving', async () => {
    const fixedArguments = { room_code: '{{var.room}}' };
    const { node, member } = await membersNode({ fixedArguments }, { isShared: true });
    await move(node, null, member);
    expect(await bindingOf(node, member)).toMatchObject({ source: 'own', fixedArguments });
  });
});

describe('a tool keeps its name', () => {
  const ownerOfName = async ({ id }, name) =>
    (await gateway.api('GET', `/mcp-servers/${id}/tools`)).origins.find((each) => each.name === name)
      .serviceId;
  const serviceWith = async (...tools) => {
    const scripted = await ScriptedService.start(tools);
    return { scripted, ...(await gateway.addService({ url: scripted.url })) };
  };

  test('when its node joins an older profile that has a tool of that name', async () => {
    const [older, own] = [await serviceWith('order'), await serviceWith('order')];
    const profile = await profileWith(older);
    const node = await gateway.addNode({}, [own]);
    await move(node, profile);
    expect(await ownerOfName(node, 'order')).toBe(own.id);
  });

  test.each<any>([
    [
      'is unbound',
      ({ node, first }) =>
        gateway.api('POST', '/mcp-servers/bulk', { action: 'unbind', ids: [node.id], serviceId: first.id }),
    ],
    ['is deleted', ({ first }) => gateway.api('DELETE', `/mcp-services/${first.id}`)],
    [
      'stops listing its tool',
      ({ first }) => {
        first.scripted.tools = [];
        return gateway.api('POST', `/mcp-services/${first.id}/sync`);
      },
    ],
  ])('when the service that had the plain name %s, until the owner gives it that', async (_, change) => {
    const [first, second] = [await serviceWith('order'), await serviceWith('order')];
    const node = await gateway.addNode({}, [first, second]);
    const [, name] = await toolsOf(node);
    await change({ node, first });
    expect(await toolsOf(node)).toEqual([name]);

    const { id } = (await gateway.api('GET', `/mcp-servers/${node.id}/bindings`)).items.at(-1);
    await gateway.api('PATCH', `/mcp-servers/${node.id}/bindings/${id}`, {
      overrides: { order: { name: 'order' } },
    });
    expect(await toolsOf(node)).toEqual(['order']);
  });

  test('when an earlier service gets a tool of that name', async () => {
    const [first, second] = [await serviceWith('list'), await serviceWith('order')];
    const node = await gateway.addNode({}, [first, second]);
    first.scripted.tools.push(tool('order'));
    await gateway.api('POST', `/mcp-services/${first.id}/sync`);
    expect(await ownerOfName(node, 'order')).toBe(second.id);
    expect(await ownerOfName(await gateway.addNode({}, [first, second]), 'order')).toBe(first.id);
  });

  test('through any bindings, changes at the services, and a profile that is made from the node', async () => {
    const steps = fc.tuple(fc.constantFrom('bind', 'bind', 'tool', 'tool', 'profile'), fc.nat(2));
    const run = async (hasOrder, sequence) => {
      const services = await Promise.all(
        hasOrder.map((has) => serviceWith('list', ...(has ? ['order'] : []))),
      );
      const node = await gateway.addNode({}, services.slice(0, 2));
      const path = `/mcp-servers/${node.id}`;
      const namesNow = async () =>
        Object.fromEntries(
          (await gateway.api('GET', `${path}/tools`)).origins.map((each) => [
            each.serviceId + each.originalName,
            each.name,
          ]),
        );
      const actions = {
        async bind(service) {
          const { items } = await gateway.api('GET', `${path}/bindings`);
          const bound = items.find(({ serviceId }) => serviceId === service.id);
          if (!bound) return gateway.bind(node, service);
          const holder =
            bound.source === 'own' ? path : `/profiles/${(await gateway.api('GET', path)).profileId}`;
          return gateway.api('DELETE', `${holder}/bindings/${bound.id}`);
        },
        tool({ id, scripted }) {
          scripted.tools = scripted.tools.length > 1 ? [tool('list')] : [tool('list'), tool('order')];
          return gateway.api('POST', `/mcp-services/${id}/sync`);
        },
        profile: () => gateway.api('POST', '/profiles', { name: unique('profile'), fromNodeId: node.id }),
      };
      for (const [action, index] of sequence) {
        const before = await namesNow();
        await actions[action](services[index]);
        const after = await namesNow();
        expect(pick(after, Object.keys(before))).toEqual(pick(before, Object.keys(after)));
      }
    };
    const starts = fc.array(fc.boolean(), { minLength: 3, maxLength: 3 });
    await fc.assert(fc.asyncProperty(starts, fc.array(steps, { minLength: 8, maxLength: 10 }), run), {
      numRuns: 20,
    });
  });
});
