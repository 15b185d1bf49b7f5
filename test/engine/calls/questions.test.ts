import { setTimeout as sleep } from 'node:timers/promises';
import { inputRequired } from '@modelcontextprotocol/server';
import OpenAI from 'openai';
import { QUESTION_META } from '../../../src/contracts/question.js';
import { until } from '../../support/basics.js';
import { addChannel, addSpeakingChannel, contextOf, messagesOf } from '../../support/channels.js';
import { Gateway, namesOf, startEndpoint, textOf } from '../../support/gateway.js';
import { startProviderFor } from '../../support/provider.js';
import { scriptOf, startEverything, startModern } from '../../support/real-services.js';
import { say } from '../../support/scripted-service.js';
import { ticketIn, timeToAnswer } from '../../support/shop.js';

const FORM = 'trigger-elicitation-request';
const ACCOUNT = {
  message: 'Which account?',
  requestedSchema: {
    type: 'object',
    properties: {
      account: { type: 'string', enum: ['savings', 'current'] },
      amount: { type: 'integer', default: 10 },
    },
    required: ['account'],
  },
} as any;

let gateway, everything, bank, release;
const paid = [];

beforeAll(async () => {
  gateway = await Gateway.start();
  const { url } = await startModern((server) => {
    const ask = (requestState) =>
      inputRequired({ inputRequests: { q: inputRequired.elicit(ACCOUNT) }, requestState });
    function pay({ mcpReq: { inputResponses } }) {
      if (!inputResponses) return ask('first');
      paid.push(inputResponses.q);
      return { ...say(JSON.stringify(inputResponses.q)), structuredContent: { isPaid: true } };
    }
    server.registerTool('pay', {}, pay);
    server.registerTool('pay_slowly', {}, async (context) => {
      if (!context.mcpReq.inputResponses) await new Promise((resolve) => (release = resolve));
      return pay(context);
    });
    server.registerTool('pay_at_last', {}, async (context) => {
      if (context.mcpReq.inputResponses) await new Promise((resolve) => (release = resolve));
      return pay(context);
    });
    server.registerTool('pay_twice', {}, (context) =>
      context.mcpReq.requestState() === 'first' ? ask('second') : pay(context),
    );
  });
  bank = await gateway.addService({ url });
  everything = {
    http: await gateway.addService({ url: (await startEverything()).url }),
    sse: await gateway.addService({ url: (await startEverything('sse')).url }),
    stdio: await gateway.addService({ command: process.execPath, args: [scriptOf('everything')] }),
  };
  for (const { id } of Object.values<any>(everything))
    await gateway.serviceWhere(id, ({ tools }) => namesOf(tools).includes(FORM));
});
beforeEach(() => {
  paid.length = 0;
  release = undefined;
});

const speaker = async (service, kind = 'cloud', fields = {}) =>
  gateway.connect(await startEndpoint(kind), [service], { dialect: kind, ...fields });

async function answer(agent, question, given, device?) {
  await timeToAnswer();
  return agent.hear('continue_call', { ticket: ticketIn(question), answer: given }, device);
}

describe('server-everything', () => {
  test.each(['http', 'sse', 'stdio'])("gets a speaker's answer over %s, with its defaults", async (way) => {
    const { agent } = await speaker(everything[way]);
    const question = await agent.hear(FORM);
    expect(question).toContain('- name (string; required): Your full, legal name');
    expect(question).toContain('hero-1 = Superman | hero-2 = Green Lantern');
    const result = await answer(agent, question, {
      name: 'Lan',
      check: 'true',
      titledSingleSelectEnum: 'wonder woman',
    });
    expect(JSON.parse(result.split('Raw result: ')[1]).content).toMatchObject({
      name: 'Lan',
      check: true,
      integer: 42,
      titledSingleSelectEnum: 'hero-3',
    });
  });

  test('two nodes that ask at once over HTTP each get their own question', async () => {
    const agents = [(await speaker(everything.http)).agent, (await speaker(everything.http)).agent];
    const questions = await Promise.all(agents.map((agent) => agent.hear(FORM)));
    const results = await Promise.all(
      [1, 0].map((n) => answer(agents[n], questions[n], { name: `person ${n}` })),
    );
    expect(results.map((text) => /Name: (.*)/.exec(text)[1])).toEqual(['person 1', 'person 0']);
  });

  test("a program's question is declined while another call is running there", async () => {
    const [first, second] = [
      (await speaker(everything.stdio)).agent,
      (await speaker(everything.stdio)).agent,
    ];
    const question = await first.hear(FORM);
    expect(await second.hear(FORM)).toContain('User declined');
    expect(await answer(first, question, { name: 'Lan' })).toContain('Name: Lan');
  });

  test("a task's question is answered too", async () => {
    const { agent } = await speaker(everything.http, 'cloud', { deadlineMs: 25_000 });
    const question = await agent.hear('simulate-research-query', { topic: 'python', ambiguous: true });
    expect(await answer(agent, question, { interpretation: 'snake' })).toContain('**Clarification**: snake');
  });

  test.each([false, true])(
    'a link goes to the channels that do not speak (as an error: %s)',
    async (errorPath) => {
      const [phone, room] = [await addChannel(gateway), await addSpeakingChannel(gateway)];
      const { agent, node } = await speaker(everything.http, 'cloud', { channelIds: [phone.id, room.id] });
      const url = 'https://bank.example/sign-in?code=7';
      const heard = [
        await agent.hear('trigger-url-elicitation', { url, message: `Sign in at ${url}`, errorPath }),
      ];
      expect(heard[0]).toContain('has been sent to the owner');
      if (!errorPath) heard.push(await answer(agent, heard[0], {}));
      expect(heard.at(-1)).toContain(errorPath ? 'Call again when that is done' : 'User completed');
      const sent = errorPath ? 'https://modelcontextprotocol.io' : url;
      expect(await until(() => phone.texts()[0])).toContain(sent);
      expect((await messagesOf(gateway, node))[0].text).toContain(sent);
      expect(
        [...heard, await until(() => room.texts()[0]), ...(await contextOf(gateway, node))].join(),
      ).not.toContain('https:');
    },
  );
});

describe('a service on MCP 2026-07-28', () => {
  test('an answer that is early or invalid keeps the ticket, and only a valid one is sent', async () => {
    const { agent, node } = await speaker(bank);
    const question = await agent.hear('pay');
    const ticket = ticketIn(question);
    expect(question).toMatch(
      /^pay has not finished, and asks the user: Which account\?\n- account \(string; required; savings \| current\)/,
    );
    const early = await agent.hear('continue_call', { ticket, answer: { account: 'savings' } });
    expect([early.split('\n')[0], ticketIn(early)]).toEqual([
      'The answer was not sent, because the user has not answered yet.',
      ticket,
    ]);
    const invalid = await answer(agent, question, { account: 'gold', pin: 1 });
    expect([invalid.split('\n')[0], ticketIn(invalid)]).toEqual([
      'The answer was not sent. Missing, unknown or wrong: pin, account.',
      ticket,
    ]);
    expect(ticketIn(await agent.hear('pay'))).toBe(ticket);
    await agent.hear('continue_call', { ticket, answer: '{"account":"Savings"}' });
    expect(paid).toEqual([{ action: 'accept', content: { account: 'savings', amount: 10 } }]);
    expect(await agent.hear('continue_call', { ticket, answer: { account: 'current' } })).toContain(
      'unknown or has expired',
    );
    const ended = () => gateway.api('GET', `/calls?nodeId=${node.id}&tool=pay&outcome=ok`);
    expect(await until(async () => (await ended()).items[0])).toMatchObject({ adaptations: ['asked'] });
  });

  test('a second question has a ticket and a wait of its own', async () => {
    const { agent } = await speaker(bank);
    const first = await agent.hear('pay_twice');
    const second = await answer(agent, first, { account: 'savings' });
    expect(ticketIn(second)).not.toBe(ticketIn(first));
    expect(
      await agent.hear('continue_call', { ticket: ticketIn(second), answer: { account: 'savings' } }),
    ).toContain('not answered yet');
    await answer(agent, second, { account: 'current' });
    expect(paid).toMatchObject([{ content: { account: 'current' } }]);
  });

  test('an answer is not sent once the node has lost the tool', async () => {
    const node = await gateway.addNode();
    const binding = await gateway.bind(node, bank);
    const agent = { hear: async (name, args?) => textOf(await gateway.call(node, name, args)) };
    const question = await agent.hear('pay');
    await gateway.api('DELETE', `/mcp-servers/${node.id}/bindings/${binding.id}`);
    await answer(agent, question, { account: 'savings' });
    expect(paid).toEqual([{ action: 'cancel' }]);
  });

  test('a repeat gets the result of an answer that was late, and does not run the tool again', async () => {
    const { agent, node } = await speaker(bank, 'cloud', { deadlineMs: 1000 });
    expect(await answer(agent, await agent.hear('pay_at_last'), { account: 'savings' })).toContain(
      'still running',
    );
    (await until(() => release))();
    expect(await until(async () => (await contextOf(gateway, node))[0])).toContain(
      'call of pay_at_last has ended',
    );
    expect(await agent.hear('pay_at_last')).toContain('This was not run again');
  });

  test('a user may decline at once', async () => {
    const { agent } = await speaker(bank);
    const ticket = ticketIn(await agent.hear('pay'));
    expect(await agent.hear('continue_call', { ticket, decline: true })).toContain(
      "The service's question got no answer",
    );
    expect(paid).toEqual([{ action: 'decline' }]);
  });

  test('no other device, front or node can read or answer it', async () => {
    const { agent, node } = await speaker(bank, 'relay');
    const question = await agent.hear('pay', {}, 'kitchen');
    const args = { ticket: ticketIn(question), answer: { account: 'savings' } };
    await timeToAnswer();
    const others = [
      await agent.hear('continue_call', args, 'bedroom'),
      textOf(await gateway.call(node, 'continue_call', args)),
      await (await speaker(bank)).agent.hear('continue_call', args),
    ];
    for (const text of others) expect(text).toContain('unknown or has expired');
    await agent.hear('continue_call', args, 'kitchen');
    expect(paid).toHaveLength(1);
  });

  test('the wait for an answer to a late question begins when it is fetched', async () => {
    const { agent, node } = await speaker(bank, 'cloud', { deadlineMs: 1000 });
    const late = ticketIn(await agent.hear('pay_slowly'));
    (await until(() => release))();
    await sleep(3500);
    expect(await contextOf(gateway, node)).toEqual([]);
    const ticket = ticketIn(await agent.hear('continue_call', { ticket: late }));
    expect(await agent.hear('continue_call', { ticket, answer: { account: 'savings' } })).toContain(
      'not answered yet',
    );
  });

  test.each(['cloud', 'standard'])(
    'the API gets the schema, and then the whole result (%s)',
    async (dialect) => {
      const node = await gateway.addNode({ dialect }, [bank]);
      const { isError, _meta } = await gateway.call(node, 'pay');
      const { tool, ticket, ...rest } = _meta[QUESTION_META];
      expect([isError, rest]).toEqual([true, { message: ACCOUNT.message, schema: ACCOUNT.requestedSchema }]);
      await timeToAnswer();
      const result = await gateway.call(node, tool, { ticket, answer: { account: 'current' } });
      expect(result.structuredContent).toEqual({ isPaid: true });
    },
  );

  test('a client of /openai answers in its next turn, and another conversation cannot', async () => {
    const provider = await startProviderFor(gateway);
    const node = await gateway.addNode({}, [bank]);
    const { key } = await gateway.api('POST', '/keys', { name: 'chat' });
    const { chat } = new OpenAI({
      baseURL: `${gateway.url}/openai/${node.id}/v1`,
      apiKey: key,
      maxRetries: 0,
    });
    // This model answers every question at once, and says what its last call gave.
    provider.script = ({ messages, tools }) => {
      const results = messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
      if (results.length === 0) return { calls: [['pay', {}]] };
      const mayAnswer = results.length === 1 && tools.some((tool) => tool.function.name === 'continue_call');
      const args = { ticket: ticketIn(results[0]), answer: { account: 'savings' } };
      return mayAnswer ? { calls: [['continue_call', args]] } : { text: results.at(-1) };
    };
    const turn = async (...said) =>
      (
        await chat.completions.create({
          model: 'm',
          messages: said.map((content) => ({ role: 'user', content })),
        })
      ).choices[0].message.content;
    expect(await turn('Pay the bill')).toContain('not answered yet');
    expect(await turn('Hello', 'Pay')).toContain('not answered yet');
    expect(paid).toEqual([]);
    expect(await turn('Pay the bill', 'From savings')).toContain('"account":"savings"');
    expect(paid).toHaveLength(1);
  });

  test("a step's question pauses its routine, and one that is declined stops it", async () => {
    const steps = [1, 2, 3].map(() => ({ serviceId: bank.id, tool: 'pay' }));
    const node = await gateway.addNode({}, [
      bank,
      await gateway.addService({ routines: [{ name: 'bills', steps }] }),
    ]);
    const agent = { hear: async (name, args?) => textOf(await gateway.call(node, name, args)) };
    const second = await answer(agent, await agent.hear('bills'), { account: 'savings' });
    expect(await agent.hear('continue_call', { ticket: ticketIn(second), decline: true })).toMatch(
      /^bills: 1 of 3 steps ran\. Failed: pay\. Left out: pay\./,
    );
    expect(paid.map(({ action }) => action)).toEqual(['accept', 'decline']);
  });

  test('an approved call has nobody to ask, and says so', async () => {
    const node = await gateway.addNode();
    await gateway.bind(node, bank, { rules: { pay: { access: 'approve' } } });
    const ticket = ticketIn(textOf(await gateway.call(node, 'pay')));
    const [{ id }] = (await gateway.api('GET', `/approvals?nodeId=${node.id}`)).items;
    await gateway.api('POST', `/approvals/${id}/approve`);
    expect(textOf(await gateway.call(node, 'continue_call', { ticket }))).toContain(
      'question got no answer: Which account?',
    );
    expect(paid).toEqual([{ action: 'decline' }]);
  });

  test('a gateway that stops cancels its open questions', async () => {
    const own = await Gateway.start();
    const { url } = await gateway.api('GET', `/mcp-services/${bank.id}`);
    await own.call(await own.addNode({}, [await own.addService({ url })]), 'pay');
    await own.stop();
    expect(paid).toEqual([{ action: 'cancel' }]);
  });
});
