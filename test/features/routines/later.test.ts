import { eventually, until } from '../../support/basics.js';
import { addChannel, gatewayWithClock } from '../../support/channels.js';
import { startEndpoint } from '../../support/gateway.js';
import { LIST, nodeWithRoutine, order } from '../../support/routines.js';
import { ticketIn, timeToAnswer } from '../../support/shop.js';

const START = '2030-01-01T10:00Z';
const WAIT = { waitSeconds: 600 };
const QUIET = { isTold: false };

let shared;
beforeAll(async () => void (shared = await gatewayWithClock(START)));

async function home(steps, options = {}, { gateway, setClock } = shared) {
  setClock(START);
  const phone = await addChannel(gateway);
  const made = await nodeWithRoutine(gateway, steps, { ...options, channelIds: [phone.id] });
  const schedule = async (when) =>
    (await gateway.api('POST', '/reminders/calls', { nodeId: made.node.id, name: 'evening', ...when }))
      .content[0].text;
  return { ...made, gateway, setClock, phone, schedule };
}

describe('a long wait', () => {
  test('answers at once, and the rest runs later with the results from before it', async () => {
    const { run, ran, setClock, phone, ofNode, save } = await home([
      order('tea', QUIET),
      WAIT,
      order('{{step.1}}'),
    ]);
    expect(await run()).toBe(
      'evening: 1 of 2 steps ran.\n1. place_order ran.\n3. place_order will run later.\nThe rest goes on in 10 minutes.',
    );
    expect(await ofNode('reminders')).toMatchObject([{ kind: 'call', text: 'evening (from step 3)' }]);
    await save([order('{{arg.what}}')]);
    setClock('2030-01-01T10:11Z');
    expect(await until(() => phone.texts()[0])).toContain('3. place_order ran: Ordered 1 Ordered 1 tea');
    expect(ran()).toEqual(['tea', 'Ordered 1 tea']);
  });

  test('sends nothing if all went well and nothing is told', async () => {
    const { run, setClock, ofNode } = await home([WAIT, order('tea', QUIET)]);
    await run();
    setClock('2030-01-01T10:11Z');
    await until(async () => (await ofNode('calls')).length === 3);
    expect(await ofNode('messages')).toEqual([]);
  });

  test('goes on without the tool of a step that has run', async () => {
    const { run, ran, edit, setClock } = await home([LIST, WAIT, order('tea')]);
    await run();
    await edit({ tools: ['place_order'] });
    setClock('2030-01-01T10:11Z');
    expect(await until(() => ran()[1])).toBe('tea');
  });

  test("a speaker's run ends when its node is disabled, also after a second wait", async () => {
    const { agent, ran, node, gateway, setClock, phone, ofNode } = await home(
      [WAIT, order('tea', QUIET), WAIT, order('rice')],
      { endpoint: await startEndpoint() },
    );
    await eventually(async () => expect(await agent.hear('evening')).toContain('will run later'));
    setClock('2030-01-01T10:11Z');
    await until(async () => (await ofNode('reminders'))[0]?.text === 'evening (from step 4)');
    await gateway.api('POST', `/mcp-servers/${node.id}/disable`);
    setClock('2030-01-01T10:22Z');
    expect(await until(() => phone.texts()[0])).toContain('Its node has been disabled');
    expect(ran()).toEqual(['tea']);
  });

  test('keeps the consent that listed its steps', async () => {
    const { run, hear, ran, setClock, ofNode } = await home([LIST, WAIT, order('tea')], {
      rules: { place_order: { access: 'confirm' } },
    });
    const ticket = ticketIn(await run());
    await timeToAnswer();
    expect(await hear('confirm_call', { ticket })).toContain('The rest goes on in 10 minutes.');
    setClock('2030-01-01T10:11Z');
    await until(() => ran().length === 2);
    expect(await ofNode('approvals')).toEqual([]);
  });

  test("is checked against the hours at which each step would run, and not against the routine's own", async () => {
    const hours = { from: '09:00', to: '10:05' };
    const refused = await home([LIST, WAIT, order('tea')], { rules: { place_order: { hours } } });
    expect(await refused.run()).toContain('none of its steps was run. Step 3');
    const { run, ran, setClock } = await home([LIST, WAIT, order('tea')], {
      own: { hours, limit: { calls: 1, per: 'hour' } },
    });
    await run();
    setClock('2030-01-01T10:11Z');
    await until(() => ran().length === 2);
  });

  test('a rule that is added meanwhile makes the rest wait for approval', async () => {
    const { run, ran, edit, setClock, pending, gateway } = await home([WAIT, order('tea')]);
    await run();
    await edit({ rules: { place_order: { access: 'confirm' } } });
    setClock('2030-01-01T10:11Z');
    const { id } = await pending();
    expect(ran()).toEqual([]);
    await gateway.api('POST', `/approvals/${id}/approve`);
    await until(() => ran().length);
  });

  test('a routine does not start if its rest could not be stored', async () => {
    const { run, ran, ofNode, gateway } = await home([LIST, WAIT, order('tea')]);
    for (let count = 0; count < 20; count++) await run();
    expect(await run()).toMatch(/20/);
    expect(ran()).toHaveLength(20);
    for (const { id } of await ofNode('reminders')) await gateway.api('DELETE', `/reminders/${id}`);
  });

  test('the rest outlasts a crash, and no step runs twice if another crash interrupts it', async () => {
    const own = await gatewayWithClock(START);
    const { run, ran, shop, phone, gateway, setClock } = await home(
      [order('tea'), WAIT, order('rice'), LIST],
      {},
      own,
    );
    async function crash() {
      await gateway.child.kill();
      await gateway.launch();
    }
    await run();
    await crash();
    shop.hold();
    setClock('2030-01-01T10:11Z');
    await until(() => ran().length === 2);
    await crash();
    setClock('2030-01-01T10:18Z');
    expect(await until(() => phone.texts()[0])).toMatch(/evening \(from step 3\).*may not have run/);
    expect(ran()).toEqual(['tea', 'rice']);
  });
});

describe('a schedule', () => {
  const DAILY = { at: '10:20', repeat: 'daily' };

  test('sends each reply to the channel, and follows an edit of the routine', async () => {
    const { schedule, setClock, phone, save } = await home([order('tea')]);
    expect(await schedule(DAILY)).toMatch(/^Not run yet: evening .* It repeats every day\.$/);
    setClock('2030-01-01T10:20Z');
    expect(await until(() => phone.texts()[0])).toBe(
      'evening: 1 of 1 step ran.\n1. place_order ran: Ordered 1 tea',
    );
    await save([order('rice')]);
    setClock('2030-01-02T10:20Z');
    expect(await until(() => phone.texts()[1])).toContain('Ordered 1 rice');
  });

  test('waits for approval at each run where a step needs confirmation', async () => {
    const { schedule, setClock, phone, pending, ran, gateway } = await home([LIST, order('tea')], {
      rules: { place_order: { access: 'confirm' } },
    });
    expect(await schedule(DAILY)).toContain('Each run will wait for approval');
    for (const day of [1, 2]) {
      setClock(`2030-01-0${day}T10:20Z`);
      const { id } = await pending();
      await until(() => phone.texts().at(-1)?.endsWith('waits for approval.'));
      expect(ran()).toHaveLength(2 * day - 2);
      await gateway.api('POST', `/approvals/${id}/approve`);
      await until(() => phone.texts().at(-1).startsWith('evening: 2 of 2 steps ran.'));
    }
  });

  test('a routine that a speaker sets for one time is confirmed then, with the steps that it has', async () => {
    const { hear, node, gateway, setClock, ran, save } = await home([order('tea')], {
      own: { access: 'confirm' },
    });
    await gateway.bind(node, await gateway.addService({ everyday: 'reminders' }));
    const question = await hear('run_later', { name: 'evening', at: '10:20' });
    expect(question).toContain('step 1: place_order (item: tea)');
    await timeToAnswer();
    await hear('confirm_call', { ticket: ticketIn(question) });
    await save([order('gold')]);
    setClock('2030-01-01T10:20Z');
    expect(await until(() => ran()[0])).toBe('tea');
  });
});
