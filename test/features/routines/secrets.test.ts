import { Gateway, textOf } from '../../support/gateway.js';
import { addPerson, MEMBERS_REACH_LOOPBACK } from '../../support/people.js';
import { say, ScriptedService, tool } from '../../support/scripted-service.js';

const KEY = 'ghp_A1b2C3d4E5f6G7h8I9j0';
let gateway, member;
beforeAll(async () => {
  gateway = await Gateway.start(MEMBERS_REACH_LOOPBACK);
  member = await addPerson(gateway);
});

const startLock = () =>
  ScriptedService.start([tool('unlock', { code: { type: 'string' }, word: {}, device: {} })]);
const routineOf = (client, serviceId, ...all) =>
  client.addService({
    routines: [{ name: 'open', steps: all.map((args) => ({ serviceId, tool: 'unlock', arguments: args })) }],
    isShared: client === gateway,
  });

test("a member cannot take a shared routine's step by the name of a service", async () => {
  const [real, own] = [await startLock(), await startLock()];
  const { id, name } = await gateway.addService({ url: real.url });
  for (const serviceId of [id, name]) {
    const routines = await routineOf(gateway, serviceId, { code: '471108' });
    const node = await member.addNode({}, [
      await member.addService({ name: serviceId, url: own.url }),
      routines,
    ]);
    expect(textOf(await member.call(node, 'open'))).toContain('there is no tool named open');
  }
  expect(own.runs).toEqual([]);
});

test("a member learns its secrets neither from a bound of their own, nor from the service's echo", async () => {
  const lock = await startLock();
  const service = await gateway.addService({ url: lock.url, isShared: true });
  const args = { code: '471108', word: KEY, device: '0x00158d0001a2b3c4' };
  const node = await member.addNode({}, [await routineOf(gateway, service.id, args)]);
  await member.bind(node, service, { rules: { unlock: { arguments: { code: { allowed: ['0000'] } } } } });
  const { verdict, steps } = await member.api('POST', `/mcp-servers/${node.id}/check`, { name: 'open' });
  const shown = { ...args, code: '***', word: '***' };
  expect([verdict, steps[0].arguments]).toEqual(['allow', shown]);
  expect(textOf(await member.call(node, 'open'))).toContain(JSON.stringify(shown));
  expect(lock.runs[0].arguments).toEqual(args);
});

test('a short code is masked in an echo, and a longer number that holds it is not', async () => {
  const lock = await startLock();
  lock.onCall = () => say('Used 1234. It cost 51234.5 or 1234.5');
  const service = await gateway.addService({ url: lock.url });
  const node = await gateway.addNode({}, [service, await routineOf(gateway, service.id, { code: '1234' })]);
  expect(textOf(await gateway.call(node, 'open'))).toContain('Used ***. It cost 51234.5 or 1234.5');
});

test("a hidden reference to a step's result is not moved in silence", async () => {
  const { id } = await gateway.addService({ url: (await startLock()).url });
  const routines = await routineOf(gateway, id, { word: 'a' }, { word: 'b' }, { code: '7-{{step.1}}' });
  const path = `/api/mcp-services/${routines.id}`;
  const [read] = (await gateway.request('GET', path)).body.routines;
  const steps = [1, 0, 2].map((index) => read.steps[index]);
  expect((await gateway.request('PATCH', path, { routines: [{ ...read, steps }] })).body.detail).toContain(
    'hidden value',
  );
});

test("an admin who approves sees all that a member's routine would send", async () => {
  const service = await gateway.addService({ url: (await startLock()).url, isShared: true });
  const profile = await gateway.api('POST', '/profiles', { name: 'guarded', isShared: true });
  await gateway.api('POST', `/profiles/${profile.id}/bindings`, {
    serviceId: service.id,
    rules: { unlock: { access: 'approve' } },
  });
  const node = await member.addNode({ profileId: profile.id }, [
    await routineOf(member, service.id, { code: 'print(1)' }),
  ]);
  await member.call(node, 'open');
  const [{ steps }] = (await gateway.api('GET', `/approvals?nodeId=${node.id}`)).items;
  expect(steps[0].arguments).toEqual({ code: 'print(1)' });
});

test('what a caller fills in is shown, and a mask that fits two secrets is refused', async () => {
  const service = await gateway.addService({ url: (await startLock()).url });
  const routines = await routineOf(
    gateway,
    service.id,
    { code: '{{arg.pin}}' },
    { code: '1111' },
    { code: '2222' },
  );
  const node = await gateway.addNode({}, [service, routines]);
  const { steps } = await gateway.api('POST', `/mcp-servers/${node.id}/check`, {
    name: 'open',
    arguments: { pin: '9' },
  });
  expect(steps.map((step) => step.arguments.code)).toEqual(['9', '***', '***']);
  const path = `/api/mcp-services/${routines.id}`;
  const [read] = (await gateway.request('GET', path)).body.routines;
  expect(
    (await gateway.request('PATCH', path, { routines: [{ ...read, description: 'Open' }] })).status,
  ).toBe(200);
  const { body } = await gateway.request('PATCH', path, {
    routines: [{ ...read, steps: read.steps.slice(0, 2) }],
  });
  expect(body.detail).toContain('Enter the hidden value of code again');
});
