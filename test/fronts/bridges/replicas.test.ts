import { eventually, until } from '../../support/basics.js';
import { nodeWithBridge, startBridge } from '../../support/bridge.js';
import { Gateway } from '../../support/gateway.js';
import { replicable } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { ticketIn, timeToAnswer } from '../../support/shop.js';

const QUESTION = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
const TOOLS = {
  echo: ({ text }) => text,
  wipe: async (_, program) => (await program.ask(QUESTION)).action,
  wait: () => new Promise(() => {}),
};

describeWith('postgresql')('a bridge on another replica', () => {
  async function start() {
    const caller = await Gateway.start(await replicable());
    const holder = await caller.startReplica();
    const made = await nodeWithBridge(caller);
    const at = ({ url }) => made.address.replace(/:\d+/, `:${new URL(url).port}`);
    const [program] = startBridge(at(holder), [{ name: 'script', tools: TOOLS }]).programs;
    await made.offers(...Object.keys(TOOLS));
    await eventually(async () => expect(await made.hear('echo', { text: 'hi' })).toBe('hi'));
    return { ...made, caller, holder, program, at };
  }

  test('takes large calls and questions, also from a replica that joins later', async () => {
    const { hear, caller, service, program } = await start();
    const text = '晴 😀 "quoted"\n'.repeat(20_000);
    expect(await hear('echo', { text })).toBe(text);
    const ticket = ticketIn(await hear('wipe'));
    await timeToAnswer();
    expect(await hear('continue_call', { ticket, answer: {} })).toBe('accept');
    const { health } = await caller.api('GET', `/mcp-services/${service.id}`);
    expect(await hear('echo', { text: 'late' }, await caller.startReplica())).toBe('late');
    expect([(await caller.api('GET', `/mcp-services/${service.id}`)).health, program.closes]).toEqual([
      health,
      0,
    ]);
  });

  test('makes one service with a socket on this one, and loses its socket with its token', async () => {
    const { caller, service, offers, at, program } = await start();
    startBridge(at(caller), [{ name: 'other', tools: { echo: () => 'other' } }]);
    await offers(...Object.keys(TOOLS), 'other_echo');
    await caller.api('POST', `/mcp-services/${service.id}/bridge-address`);
    expect(await until(() => program.refusal)).toBe(401);
  });

  test('that dies during a call leaves a reply which says that the tool may have run', async () => {
    const { hear, holder, program, isDown } = await start();
    const reply = hear('wait');
    await until(() => program.runs.some(({ name }) => name === 'wait'));
    await holder.child.kill();
    expect(await reply).toContain('The tool may have run');
    await isDown();
    expect(await hear('echo', { text: 'hi' })).toContain('Its computer is off');
  });
});
