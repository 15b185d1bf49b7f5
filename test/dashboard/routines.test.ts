import { LongNumber } from '../../src/contracts/long-number.js';
import { until } from '../support/basics.js';
import {
  button,
  choose,
  expectPresentable,
  field,
  muteFeed,
  openDashboard,
  openDashboardAs,
  openFoldedTab,
  see,
  visit,
} from '../support/browser.js';
import { Gateway, startEndpoint, textOf } from '../support/gateway.js';
import { addPerson } from '../support/people.js';
import { describeWith } from '../support/programs.js';
import { say, ScriptedService, tool } from '../support/scripted-service.js';

const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true };
const YEAR = new Date().getFullYear() + 1;
const ID = '1917000000000000123';
const text = { type: 'string' };
const TOOLS = [
  tool('lights_off', { room: text }, { required: ['room'] }),
  tool(
    'set_heating',
    { degrees: { type: 'number' }, mode: { enum: ['eco', 'warm'] } },
    { required: ['degrees'] },
  ),
  tool('forecast', { city: text }),
  tool('note', { text, id: { type: 'integer' }, password: text, tags: { type: 'array', items: text } }),
];

describeWith('chromium')('routines in a browser', () => {
  let gateway, page, strays, home, service, node;
  const dialog = (on = page) => on.getByRole('dialog');
  const group = (name, on = page) => on.getByRole('group', { name, exact: true });
  const step = (number, on = page) => group(`Step ${number}`, on);
  const option = (name, on = page) => on.getByRole('option', { name: new RegExp(`^${name}`) });
  const call = (name, args = {}) => ({
    serviceId: service.id,
    tool: name,
    arguments: args,
    onFailure: 'stop',
    isTold: true,
  });
  const night = () => ({
    name: 'night',
    description: 'Good night',
    steps: [
      call('lights_off', { room: 'hall' }),
      call('forecast', { city: 'Hue' }),
      call('note', { text: 'Sky: {{step.2}}' }),
    ],
  });
  const ran = () => home.runs.map(({ name, arguments: args }) => [name, args]);
  const stored = async () =>
    (await gateway.api('GET', `/mcp-servers/${node.id}/bindings`)).items.flatMap(
      (binding) => binding.service.routines ?? [],
    );

  async function give(routines, fields = {}) {
    const holder = await gateway.addService({ routines, ...fields });
    await gateway.bind(node, holder);
    await visit(page, `/nodes/${node.id}?tab=routines`);
    return holder;
  }

  async function setRules(rules) {
    const [binding] = (await gateway.api('GET', `/mcp-servers/${node.id}/bindings`)).items;
    await gateway.api('PATCH', `/mcp-servers/${node.id}/bindings/${binding.id}`, { rules });
  }

  async function addStep(name, on = page) {
    await field(on, 'Add a step').click();
    await option(name, on).click();
  }

  async function insert(number, name, value) {
    await button(step(number), `Insert a value into ${name}`).click();
    await page.getByRole('menuitem', { name: value }).click();
  }

  async function save(on = page) {
    await button(on, 'Save').click();
    await dialog(on).waitFor({ state: 'detached' });
  }

  beforeAll(async () => {
    [gateway, home] = await Promise.all([Gateway.start(), ScriptedService.start(TOOLS)]);
    home.onCall = ({ name }) => say(name === 'forecast' ? 'Rain' : 'Done');
    ({ page, strays } = await openDashboard(gateway, '/nodes'));
    service = await gateway.addService({ name: 'home', url: home.url, isShared: true });
  });

  beforeEach(async () => {
    home.runs.length = 0;
    node = await gateway.addNode({ name: 'Kitchen' }, [service]);
  });

  afterEach(async () => {
    await gateway.api('POST', '/mcp-servers/bulk', { action: 'delete', filter: {} });
    expect(strays).toEqual([]);
  });

  test('three steps take at most 15 actions on a phone, and a speaker runs them', async () => {
    const { agent, node: bedroom } = await gateway.connect(await startEndpoint(), [service], {
      name: 'Bedroom',
    });
    const { page: phone } = await openDashboard(gateway, `/nodes/${bedroom.id}`, PHONE);
    const actions = [
      () => button(phone, 'New routine').tap(),
      () => field(phone, 'Name').fill('Good night'),
      () => field(phone, 'What people say').fill('Good night, or time for bed'),
      ...[
        ['lights_off', 'room *', 'bedroom'],
        ['set_heating', 'degrees *', '17.05'],
        ['forecast', 'city', 'Hue'],
      ].flatMap(([name, label, value]) => [
        () => field(phone, 'Add a step').tap(),
        () => option(name, phone).tap(),
        () => field(phone, label).pressSequentially(value),
      ]),
      () => button(phone, 'Save').tap(),
    ];
    for (const action of actions) await action();
    expect(actions.length).toBeLessThanOrEqual(15);

    await see(group('Good night', phone), 'lights_off → set_heating → forecast');
    const { name } = await until(() =>
      agent.tools?.find(({ description }) => description?.includes('time for bed')),
    );
    expect(await agent.hear(name)).toContain('Rain');
    expect(ran()).toEqual([
      ['lights_off', { room: 'bedroom' }],
      ['set_heating', { degrees: 17.05 }],
      ['forecast', { city: 'Hue' }],
    ]);
    await expectPresentable(phone, 'routines');
  });

  test('a parameter fills a number and a choice, and the routine is tried without running and then run', async () => {
    await visit(page, `/nodes/${node.id}`);
    await openFoldedTab(page, 'Routines');
    await see(page, 'No routines yet');
    await expectPresentable(page, 'routines-empty');
    await button(page, 'New routine').click();
    await field(page, 'Name').fill('warm');
    await dialog().getByText('Parameters (0)').click();
    for (const [index, name] of ['degrees', 'mode'].entries()) {
      await button(page, 'Add a parameter').click();
      await group(`Parameter ${index + 1}`)
        .getByLabel('Name')
        .fill(name);
    }
    await group('Parameter 1').getByLabel('Type').click();
    await option('Number').click();
    await addStep('set_heating');
    await insert(1, 'degrees', 'The parameter degrees');
    await insert(1, 'mode', 'The parameter mode');
    await addStep('note');
    await field(page, 'text').fill('Heating: ');
    await insert(2, 'text', 'The result of step 1');
    await step(2).getByLabel('Tell its result').uncheck();
    await step(2).getByLabel('Go on if it fails').check();
    await expectPresentable(page, 'routine-editor');
    await button(page, 'Save and try').click();

    await see(dialog(), 'really runs its steps');
    await field(page, 'degrees *').fill('21');
    await field(page, 'mode *').fill('eco');
    await button(page, 'Try without running').click();
    await see(dialog(), 'It is checked again when its arguments are known.');
    await expectPresentable(page, 'routine-checked');
    expect(ran()).toEqual([]);
    await button(page, 'Run').click();
    await see(dialog(), 'Succeeded');
    await expectPresentable(page, 'routine-run');
    expect(ran()).toEqual([
      ['set_heating', { degrees: 21, mode: 'eco' }],
      ['note', { text: 'Heating: Done' }],
    ]);
    expect((await stored())[0].steps[1]).toMatchObject({ isTold: false, onFailure: 'continue' });
    await button(page, 'Edit the routine').click();
    expect(await field(page, 'mode').inputValue()).toBe('{{arg.mode}}');
  });

  test('faults show at their steps, and closing asks first', async () => {
    await give([night()]);
    await button(page, 'New routine').click();
    await field(page, 'Name').fill('night');
    await button(page, 'Save').click();
    await see(dialog(), 'The name "night" is taken.');
    await see(dialog(), 'Add at least one step.');
    await field(page, 'Name').fill('nap');
    await addStep('set_heating');
    await addStep('Wait');
    await field(page, 'degrees *').fill('warm');
    await button(page, 'Save').click();
    await see(step(1), 'This must be a number.');
    await see(step(2), 'cannot end with a wait');
    await expectPresentable(page, 'routine-faults');
    await field(page, 'degrees *').fill('18');
    await field(page, 'How long').fill('2');
    await choose(page, 'Unit', 'hours');
    await addStep('note');
    await field(page, 'text').fill('{{credential.key}}');
    await button(page, 'Save').click();
    await see(step(3), 'cannot hold a credential');
    await field(page, 'text').fill('Up');
    await page.keyboard.press('Escape');
    await button(page, 'Keep editing').click();
    await save();
    expect(await stored()).toEqual([
      night(),
      {
        name: 'nap',
        description: '',
        steps: [call('set_heating', { degrees: 18 }), { waitSeconds: 7200 }, call('note', { text: 'Up' })],
      },
    ]);
  });

  test('a reference follows its step, and is never left to mean another', async () => {
    await give([night()]);
    await button(page, 'Edit night').click();
    await button(page, 'Move step 2 up').click();
    expect(await field(page, 'text').inputValue()).toBe('Sky: {{step.1}}');
    await button(page, 'Move step 3 up').click();
    await button(page, 'Move step 2 up').click();
    await see(step(1), 'It uses the result of step 2, which is not a tool that runs before it.');
    await button(page, 'Move step 1 down').click();
    await save();
    expect((await stored())[0].steps.map((each) => each.arguments)).toEqual([
      { city: 'Hue' },
      { text: 'Sky: {{step.1}}' },
      { room: 'hall' },
    ]);

    await button(page, 'Edit night').click();
    await button(page, 'Move step 3 up').click();
    await button(page, 'Remove step 1').click();
    await see(step(2), 'a step that was removed');
    await button(page, 'Save').click();
    await field(page, 'text').fill('Dark');
    await save();
    expect((await stored())[0].steps).toEqual([
      call('lights_off', { room: 'hall' }),
      call('note', { text: 'Dark' }),
    ]);
  });

  test('an edit keeps long numbers, secrets, unknown fields and a step whose tool is gone', async () => {
    const other = await gateway.addService({
      url: (await ScriptedService.start([tool('ring', { times: {}, tune: {} })])).url,
    });
    const args = {
      text: 'Two\nlines',
      id: new LongNumber(ID),
      password: 'open sesame',
    };
    const parameters = {
      type: 'object',
      properties: { mood: { enum: ['calm'], title: 'Mood' } },
      required: [],
    };
    const gone = { ...call('ring', { times: '2', tune: { notes: [null, 7] } }), serviceId: other.id };
    await give([{ name: 'odd', description: 'Odd', parameters, steps: [gone, call('note', args)] }]);
    await see(group('odd'), 'lacks the tool of a step');
    await expectPresentable(page, 'routine-withheld');
    await button(page, 'Edit odd').click();
    await see(step(1), 'does not offer this tool now');
    await expectPresentable(page, 'routine-step-gone');
    await button(page, 'Move step 2 up').click();
    await field(page, 'Name').first().fill('even');
    await save();
    expect(await stored()).toMatchObject([{ name: 'even', parameters, steps: [{ tool: 'note' }, gone] }]);

    await gateway.bind(node, other);
    expect(textOf(await gateway.call(node, 'even'))).toContain('2 of 2');
    expect(ran()).toEqual([['note', { ...args, id: expect.anything() }]]);
    expect((await gateway.request('GET', `/api/mcp-servers/${node.id}/bindings`)).text).toContain(
      `"id":${ID}`,
    );
  });

  test('a tool behind the search is found by its description, and its form is checked', async () => {
    const many = Array.from({ length: 150 }, (_, index) => ({
      ...tool(`switch_${index}`, { a: text, b: text, c: text, d: text, level: { type: 'integer' } }),
      description: `Works lamp ${index}. ${'It has much to say. '.repeat(20)}`,
    }));
    await gateway.bind(node, await gateway.addService({ url: (await ScriptedService.start(many)).url }));
    await gateway.api('PATCH', `/mcp-servers/${node.id}`, { listing: 'fit' });
    const { origins } = await gateway.api('GET', `/mcp-servers/${node.id}/tools`);
    expect(origins.at(-1)).toMatchObject({ name: 'switch_149', isListed: false });
    await visit(page, `/nodes/${node.id}`);
    await button(page, 'New routine').click();
    await field(page, 'Name').fill('lamp');
    await field(page, 'Add a step').click();
    await field(page, 'Add a step').pressSequentially('lamp 149');
    await option('switch_149').click();
    await step(1).getByText('More arguments (2)').click();
    expect(await field(page, 'Add a step').inputValue()).toBe('');
    await field(page, 'level').fill('high');
    await button(page, 'Save').click();
    await see(step(1), 'This must be a number.');
    await field(page, 'level').fill('3');
    await button(page, 'Save and try').click();
    await button(page, 'Run').click();
    await see(dialog(), 'switch_149 ran with {"level":3}');
  });

  test('a change made elsewhere is not overwritten unseen, and what was typed stays', async () => {
    const holder = await give([night()]);
    const { page: asleep } = await openDashboard(gateway, `/nodes/${node.id}?tab=routines`, {
      prepare: muteFeed,
    });
    await button(asleep, 'Edit night').click();
    await field(asleep, 'room *').fill('attic');
    const routines = [
      { ...night(), name: 'morning' },
      { ...night(), description: 'Sleep well' },
    ];
    await gateway.api('PATCH', `/mcp-services/${holder.id}`, { routines });
    await button(asleep, 'Save').click();
    await see(dialog(asleep), 'This was changed elsewhere');
    await save(asleep);
    expect(await stored()).toMatchObject([
      routines[0],
      { description: 'Sleep well', steps: [{ arguments: { room: 'attic' } }, {}, {}] },
    ]);
  });

  test('a new name says what it leaves behind, and one given elsewhere is pointed out', async () => {
    const holder = await give([night()]);
    await button(page, 'Edit night').click();
    await field(page, 'Name').fill('evening');
    await see(dialog(), 'rules for night do not follow it');
    await gateway.api('PATCH', `/mcp-services/${holder.id}`, { routines: [{ ...night(), name: 'dusk' }] });
    await see(dialog(), 'renamed or deleted elsewhere');
    await save();
  });

  test("a list's only item is saved as a model gave it, and reaches the service as a list", async () => {
    await give([{ name: 'tag', steps: [call('note', { tags: 'urgent' })] }]);
    await button(page, 'Edit tag').click();
    await field(page, 'text').fill('Milk');
    await save();
    await gateway.call(node, 'tag');
    expect(ran()).toEqual([['note', { tags: ['urgent'], text: 'Milk' }]]);
  });

  test('the Services page leads to the routines, where an edit and a deletion name the other nodes', async () => {
    const holder = await give([night()], { name: 'Evenings' });
    await gateway.addNode({ name: 'Hall' }, [service, holder]);
    await visit(page, '/services');
    await see(group('Evenings'), 'night');
    await expectPresentable(page, 'routine-service');
    await button(page, 'Edit Evenings').click();
    await see(dialog(), 'Its routines are edited');
    await expectPresentable(page, 'routine-service-form');
    await dialog().getByRole('link', { name: 'Kitchen' }).click();
    await button(page, 'Edit night').click();
    await see(dialog(), 'This also affects 1 other node: Hall.');
    await button(dialog(), 'Close').click();
    await button(page, 'Delete night').click();
    await see(dialog(), 'This also affects 1 other node: Hall.');
    await button(page, 'Delete').click();
    await see(page, 'No routines yet');
  });

  test('a schedule is refused in the past, confirmed where a rule asks, and cancelled at its routine', async () => {
    await setRules({ lights_off: { access: 'confirm' } });
    await give([night()]);
    await button(page, 'Schedule night').click();
    await field(page, 'When').fill(`${YEAR - 2}-03-08T22:00`);
    await button(dialog(), 'Schedule').click();
    await see(dialog(), 'has passed');
    await expectPresentable(page, 'routine-schedule');
    await field(page, 'When').fill(`${YEAR}-03-08T22:00`);
    await button(dialog(), 'Schedule').click();
    await button(page, 'Confirm it').click();
    await see(group('night'), 'Call for later');
    await dialog().waitFor({ state: 'detached' });
    await expectPresentable(page, 'routine-scheduled');
    await page.getByRole('button', { name: /^Cancel night/ }).click();
    await button(page, 'Remove').click();
    await until(async () => (await gateway.api('GET', '/reminders')).total === 0);
    expect(ran()).toEqual([]);
  });

  test('an approval lists the steps, and Activity shows them under their run', async () => {
    await setRules({ lights_off: { access: 'approve' } });
    await give([night()]);
    await gateway.call(node, 'night');
    await visit(page, '/approvals');
    await page.getByRole('button', { name: /1\. lights_off.*2\. forecast.*3\. note/ }).click();
    await see(dialog().getByRole('listitem').first(), 'hall');
    await see(dialog().getByRole('listitem').last(), 'checked again');
    await expectPresentable(page, 'routine-approval');
    await button(page, 'Approve').click();
    await see(dialog(), 'It was started.');

    await visit(page, `/nodes/${node.id}?tab=activity`);
    const steps = page
      .getByRole('listitem')
      .filter({ hasText: /Succeeded\s*night/ })
      .getByRole('listitem');
    await steps.nth(2).waitFor();
    expect(await steps.allTextContents()).toEqual(
      ['1. lights_off', '2. forecast', '3. note'].map((name) => expect.stringContaining(name)),
    );
    await expectPresentable(page, 'routine-activity');
    expect(await button(page, 'Make a routine from these calls').count()).toBe(0);
    await visit(page, `/nodes/${node.id}?tab=activity&q=forecast&service=${service.id}`);
    await see(page, 'Step 2 of night');
  });

  test("a routine starts from the speaker's own successful calls, without what the log has masked", async () => {
    await give([night()]);
    await gateway.call(await gateway.addNode({}, [service]), 'lights_off', { room: 'garage' });
    await gateway.call(node, 'set_heating', { degrees: 16 });
    await gateway.call(node, 'night');
    await gateway.call(node, 'lights_off');
    await gateway.call(node, 'note', { text: 'Bed', password: 'open sesame' });
    await visit(page, '/activity');
    await page.getByRole('listitem').first().getByText('note', { exact: true }).waitFor();
    await button(page, 'Make a routine from these calls').click();
    await see(dialog(), 'New routine for Kitchen');
    await see(step(2), 'The log does not hold all arguments');
    await expectPresentable(page, 'routine-from-calls');
    await field(page, 'Name').fill('bed');
    await save();
    await group('bed').waitFor();
    expect((await stored())[1].steps).toEqual([
      call('set_heating', { degrees: 16 }),
      call('note', { text: 'Bed' }),
    ]);
  });

  test('a member tries a shared routine and makes their own, which an admin cannot start for them', async () => {
    const shared = await give([night()], { isShared: true });
    const member = await addPerson(gateway);
    const theirs = await member.addNode({ name: 'Attic' }, [service, shared]);
    await member.addService({ name: 'Routines of Attic', routines: [] });
    const bare = await member.addNode({ name: 'Shed' }, [service]);
    await visit(page, `/nodes/${bare.id}`);
    await button(page, 'New routine').click();
    await see(dialog(), "Only this node's owner");

    const { page: own, refusals } = await openDashboardAs(member, `/nodes/${theirs.id}?tab=routines`);
    await button(own, 'Try night').waitFor();
    expect(await button(own, 'Edit night').count()).toBe(0);
    await button(own, 'New routine').click();
    await field(own, 'Name').fill('sky');
    await addStep('forecast', own);
    await save(own);
    await button(own, 'Edit sky').waitFor();
    await expectPresentable(own, 'routines-member');
    const { items } = await member.api('GET', `/mcp-servers/${theirs.id}/bindings`);
    expect([items.at(-1).service.name, refusals]).toEqual(['Routines of Attic 2', []]);
  });

  test('a viewer sees the routines, and is offered nothing to do', async () => {
    await give([night()]);
    const viewer = await addPerson(gateway, 'viewer');
    const { page: seen, refusals } = await openDashboardAs(viewer, `/nodes/${node.id}?tab=routines`);
    await see(group('night', seen), 'Good night');
    await expectPresentable(seen, 'routines-viewer');
    const buttons = seen.locator('section').getByRole('button');
    expect([await buttons.count(), refusals]).toEqual([0, []]);
  });

  test('a routine is made in Chinese, with a Chinese name', async () => {
    const { page: chinese } = await openDashboard(gateway, `/nodes/${node.id}`, { locale: 'zh-CN' });
    await button(chinese, '新建例程').click();
    await field(chinese, '名称').fill('晚安');
    for (const name of ['等待', 'forecast']) {
      await field(chinese, '添加步骤').click();
      await option(name, chinese).click();
    }
    await expectPresentable(chinese, 'routine-editor-zh');
    await button(chinese, '保存').click();
    await see(group('晚安', chinese), '等待 1 分钟 → forecast');
    await button(chinese, '定时运行 晚安').waitFor();
    await expectPresentable(chinese, 'routines-zh');
  });
});
