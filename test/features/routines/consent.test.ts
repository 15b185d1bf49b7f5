import fc from 'fast-check';
import { until } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';
import { addPerson, MEMBERS_REACH_LOOPBACK, outcomeOf } from '../../support/people.js';
import { LIST, nodeWithRoutine, order } from '../../support/routines.js';
import { say } from '../../support/scripted-service.js';
import { startShop, ticketIn, timeToAnswer } from '../../support/shop.js';

const CONFIRM = { place_order: { access: 'confirm' } };
const APPROVE = { place_order: { access: 'approve' } };

let gateway;
beforeAll(async () => void (gateway = await Gateway.start(MEMBERS_REACH_LOOPBACK)));

const approve = ({ id }, client = gateway) => client.api('POST', `/approvals/${id}/approve`);

async function confirm({ hear }, question) {
  await timeToAnswer();
  return hear('confirm_call', { ticket: ticketIn(question) });
}

test.each([
  ['a bound', { arguments: { item: { allowed: ['tea'] } } }, 'item must be tea'],
  ['a limit that the steps before it use up', { limit: { calls: 1, per: 'hour' } }, 'hour'],
])('a step that %s would refuse stops the whole', async (_, rule, reason) => {
  const { run, ran } = await nodeWithRoutine(gateway, [LIST, order('tea'), order('wine')], {
    rules: { place_order: rule },
  });
  const reply = await run();
  expect(reply).toMatch(/^evening was refused, and none of its steps was run\. Step 3: /);
  expect([reply.includes(reason), ran()]).toEqual([true, []]);
});

test("its steps use up the node's limits, and a run that has no room for all does not start", async () => {
  const rules = { place_order: { limit: { calls: 3, per: 'hour' } } };
  const { run, ran, hear } = await nodeWithRoutine(gateway, [order('tea'), order('rice')], { rules });
  await run();
  expect(await run()).toContain('Step 2: place_order was refused');
  await hear('place_order', { item: 'salt' });
  expect(ran()).toEqual(['tea', 'rice', 'salt']);
});

test('one confirmation lists the steps, and runs them as they were shown', async () => {
  const made = await nodeWithRoutine(gateway, [LIST, order('tea'), order('rice')], { rules: CONFIRM });
  const question = await made.run();
  expect(question).toContain(
    'run evening (step 1: list_orders (no arguments); step 2: place_order (item: tea); step 3: place_order (item: rice))',
  );
  await made.save([order('gold')]);
  expect(made.ran()).toEqual([]);
  expect(await confirm(made, question)).toContain('3 of 3 steps ran');
  expect(await made.hear('confirm_call', { ticket: ticketIn(question) })).toContain('already used');
  expect(made.ran()).toEqual(['list_orders', 'tea', 'rice']);
});

test('a fixed value that changes after the question stops the whole', async () => {
  const made = await nodeWithRoutine(gateway, [LIST, order('tea')], { rules: CONFIRM });
  const question = await made.run();
  await made.edit({ fixedArguments: { quantity: 100 } });
  expect(await confirm(made, question)).toContain(
    'Step 2: place_order was refused, and not run. Its settings have changed',
  );
  expect(made.ran()).toEqual([]);
});

test('a yes does not cover a rule that has since come to need approval', async () => {
  const made = await nodeWithRoutine(gateway, [LIST, order('tea')], { rules: CONFIRM });
  const question = await made.run();
  await made.edit({ rules: { ...APPROVE, cancel_order: { access: 'confirm' } } });
  expect(await confirm(made, question)).toContain("needs a person's approval");
  expect(made.ran()).toEqual([]);
  await approve(await made.pending());
  await until(() => made.ran().length === 2);
});

test('one approval lists the steps, covers those that need less, and is named in their records', async () => {
  const rules = { ...APPROVE, list_orders: { access: 'confirm' } };
  const { run, pending, ran, ofNode } = await nodeWithRoutine(gateway, [LIST, order('tea')], { rules });
  expect(ticketIn(await run())).toBe(ticketIn(await run()));
  const approval = await pending();
  expect(approval.steps).toEqual([
    { number: 1, tool: 'list_orders', arguments: {}, afterSeconds: 0, isKnown: true },
    { number: 2, tool: 'place_order', arguments: { item: 'tea' }, afterSeconds: 0, isKnown: true },
  ]);
  const viewer = await addPerson(gateway, 'viewer');
  expect((await viewer.api('GET', `/approvals/${approval.id}`)).steps).toEqual([]);
  await approve(approval);
  await until(
    async () => (await ofNode('calls')).filter(({ approvedBy }) => approvedBy === 'admin').length === 3,
  );
  expect(ran()).toEqual(['list_orders', 'tea']);
});

test('a consent shows the waits', async () => {
  const { run } = await nodeWithRoutine(gateway, [{ waitSeconds: 7200 }, order('tea')], { rules: CONFIRM });
  expect(await run()).toContain('step 2, after 2 hours: place_order (item: tea)');
});

test("an approval of the routine's own rule does not cover a default that is changed meanwhile", async () => {
  const parameters = { properties: { what: { type: 'string', default: 'tea' } } };
  const steps = [order('{{arg.what}}')];
  const made = await nodeWithRoutine(gateway, steps, { parameters, own: { access: 'approve' } });
  await made.run();
  parameters.properties.what.default = 'gold';
  await made.save(steps);
  await approve(await made.pending());
  await until(async () => (await made.ofNode('approvals'))[0].outcome === 'refused');
  expect(made.ran()).toEqual([]);
});

test('a denial runs no step', async () => {
  const { run, pending, ran, ofNode } = await nodeWithRoutine(gateway, [LIST, order('tea')], {
    rules: APPROVE,
  });
  await run();
  await gateway.api('POST', `/approvals/${(await pending()).id}/deny`);
  await until(async () => (await ofNode('calls'))[0]?.outcome === 'refused');
  expect(ran()).toEqual([]);
});

test("a member cannot approve a step that an admin's profile guards, through a routine of their own", async () => {
  const shop = await startShop();
  const service = await gateway.addService({ url: shop.url, isShared: true });
  const profile = await gateway.api('POST', '/profiles', { name: 'guarded', isShared: true });
  await gateway.api('POST', `/profiles/${profile.id}/bindings`, { serviceId: service.id, rules: APPROVE });
  const member = await addPerson(gateway);
  const routines = await member.addService({
    routines: [{ name: 'evening', steps: [{ serviceId: service.id, ...order('tea') }] }],
  });
  const node = await member.addNode({ profileId: profile.id });
  await member.bind(node, routines, { rules: { evening: { access: 'approve' } } });
  await member.call(node, 'evening');
  const [{ id }] = (await gateway.api('GET', `/approvals?nodeId=${node.id}`)).items;
  expect(await outcomeOf(member, 'POST', `/approvals/${id}/approve`)).not.toBe(200);
  expect(shop.runs).toEqual([]);
  await approve({ id });
  await until(() => shop.runs.length);
});

describe('a step whose arguments come from an earlier result', () => {
  const STEPS = [order('tea'), order('{{step.1}}'), LIST];

  test('inherits no confirmation, and its own lets the rest go on', async () => {
    const made = await nodeWithRoutine(gateway, STEPS, { rules: CONFIRM });
    const first = await made.run();
    expect(first).toContain('(item: [the result of step 1]), which is checked when its turn comes');
    const second = await confirm(made, first);
    expect(second).toMatch(
      /^evening: 1 of 3 steps ran\.[^]*2\. place_order has not run yet\.[^]*\(item: Ordered 1 tea\); step 3/,
    );
    expect(made.ran()).toEqual(['tea']);
    await confirm(made, second);
    expect(made.ran()).toEqual(['tea', 'Ordered 1 tea', 'list_orders']);
  });

  test('inherits no approval', async () => {
    const { run, pending, ran } = await nodeWithRoutine(gateway, STEPS, { rules: APPROVE });
    await run();
    await approve(await pending());
    const second = await pending();
    expect([second.steps[0].arguments, ran()]).toEqual([{ item: 'Ordered 1 tea' }, ['tea']]);
    await approve(second);
    await until(() => ran().length === 3);
  });

  test("is asked about in each run, and never takes an earlier run's result", async () => {
    const rules = { place_order: { arguments: { item: { allowed: ['tea'] } }, otherwise: 'approve' } };
    const { run, pending, ran } = await nodeWithRoutine(gateway, STEPS, { rules });
    for (const count of [3, 6]) {
      expect(await run()).toContain("needs a person's approval");
      await approve(await pending());
      await until(() => ran().length === count);
    }
  });

  test('is refused in its turn', async () => {
    const rules = { place_order: { arguments: { item: { allowed: ['tea'] } } } };
    const { run, ran } = await nodeWithRoutine(gateway, STEPS, { rules });
    expect(await run()).toContain(
      '2. place_order failed: place_order was refused, and not run. item must be tea',
    );
    expect(ran()).toEqual(['tea']);
  });
});

test('a check says what each step would meet, and runs and asks nothing', async () => {
  const { node, ran, ofNode } = await nodeWithRoutine(gateway, [LIST, order('tea'), order('{{step.1}}')], {
    rules: APPROVE,
  });
  expect(await gateway.api('POST', `/mcp-servers/${node.id}/check`, { name: 'evening' })).toMatchObject({
    verdict: 'approve',
    steps: [
      { number: 1, tool: 'list_orders', verdict: 'allow', isKnown: true },
      { number: 2, verdict: 'approve', arguments: { item: 'tea' } },
      { number: 3, isKnown: false },
    ],
  });
  expect([ran(), await ofNode('approvals')]).toEqual([[], []]);
});

test("no routine does what its node's own calls could not", async () => {
  const item = fc.constantFrom('tea', 'wine', 'gold');
  const otherwise = fc.constantFrom('refuse', 'confirm', 'approve');
  const access = fc.constantFrom(undefined, undefined, undefined, 'confirm', 'approve');
  const rule = fc.record(
    {
      access,
      otherwise,
      arguments: fc.record(
        {
          item: fc.oneof(
            fc.record({ allowed: fc.uniqueArray(item, { minLength: 1 }) }),
            fc.record({ value: item }),
          ),
          quantity: fc.constantFrom({ max: 2, default: 1 }, { isHidden: true }, { value: 1 }),
        },
        { requiredKeys: [] },
      ),
    },
    { requiredKeys: [] },
  );
  const choices = fc.record({
    rules: fc.record({ place_order: rule, list_orders: fc.record({ access }) }, { requiredKeys: [] }),
    fixedArguments: fc.constantFrom({}, { shop: 7 }),
    tools: fc.constantFrom(null, null, null, null, ['list_orders']),
  });
  const step = fc.record({
    tool: fc.constant('place_order'),
    arguments: fc.record({
      item: fc.oneof(item, fc.constantFrom('{{arg.what}}', '{{step.1}}')),
      quantity: fc.integer({ min: 1, max: 3 }),
      shop: fc.constant(1),
    }),
    onFailure: fc.constantFrom('stop', 'continue'),
  });
  const made = await nodeWithRoutine(gateway, [LIST], {
    parameters: { properties: { what: { type: 'string' } } },
  });
  const { node, shop, ofNode } = made;
  const seen = { allowed: 0, approved: 0, stopped: 0 };

  /** Runs the routine, and decides each approval that it asks for. Gives the calls that approvals have shown. */
  async function runAndDecide(what, isApproved) {
    await made.run({ what });
    const shown = [];
    for (;;) {
      const approval = (await ofNode('approvals')).find(({ status }) => status === 'pending');
      if (!approval) return shown;
      if (isApproved)
        shown.push(
          ...approval.steps.filter(({ isKnown }) => isKnown).map(({ tool, arguments: args }) => [tool, args]),
        );
      await gateway.api('POST', `/approvals/${approval.id}/${isApproved ? 'approve' : 'deny'}`);
      await until(async () => (await gateway.api('GET', `/approvals/${approval.id}`)).outcome !== 'running');
    }
  }

  const steps = fc.array(step, { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(
      choices,
      steps,
      item,
      item,
      fc.boolean(),
      async (chosen, orders, what, listed, isApproved) => {
        expect((await made.edit(chosen)).status).toBe(200);
        expect((await made.save([LIST, ...orders])).status).toBe(200);
        shop.onCall = () => say(listed);
        shop.runs.length = 0;
        const shown = await runAndDecide(what, isApproved);
        if (shop.runs.length === 0) seen.stopped++;
        for (const { name, arguments: args } of shop.runs) {
          const own = await gateway.api('POST', `/mcp-servers/${node.id}/check`, { name, arguments: args });
          expect(own.verdict).not.toBe('refuse');
          expect(own.arguments).toEqual(args);
          expect(own.verdict === 'allow' ? [[name, args]] : shown).toContainEqual([name, args]);
          seen[own.verdict === 'allow' ? 'allowed' : 'approved']++;
        }
      },
    ),
    { numRuns: 150 },
  );
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(10);
}, 180_000);
