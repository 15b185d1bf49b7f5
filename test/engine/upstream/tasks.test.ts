import { eventually } from '../../support/basics.js';
import { Gateway, startEndpoint } from '../../support/gateway.js';
import { startEverything } from '../../support/real-services.js';
import { ScriptedService, tool } from '../../support/scripted-service.js';

let gateway;

beforeAll(async () => {
  gateway = await Gateway.start();
});

test("the reference server's tool that requires a task gives its report, through a ticket", async () => {
  const service = await gateway.addService({ url: (await startEverything()).url });
  const { agent } = await gateway.connect(await startEndpoint(), [service], { deadlineMs: 1000 });
  const [, ticket] = /ticket "?(\w+)/.exec(await agent.hear('simulate-research-query', { topic: 'tides' }));
  await eventually(async () =>
    expect(await agent.hear('continue_call', { ticket })).toContain('Research Report: tides'),
  );
});

test.each([
  ['fails', { status: 'failed', statusMessage: 'Out of paper' }, /Out of paper.*may have run/, 0],
  ['never ends', { status: 'working' }, /within 1 seconds.*may have run/, 1],
])('a task that %s says so, and is started once', async (_, state, text, cancellations) => {
  const scripted = await ScriptedService.start([
    { ...tool('print'), execution: { taskSupport: 'required' } },
  ]);
  const task = { taskId: 't1', status: 'working', pollInterval: 50 };
  scripted.onCall = () => ({ task });
  scripted.intercept = ({ id, method }, response) => {
    const outcome = {
      'tasks/get': { result: { ...task, ...state } },
      'tasks/result': { error: { code: -1, message: 'None' } },
    }[method];
    return outcome && scripted.reply({ jsonrpc: '2.0', id, ...outcome }, response);
  };
  const { hear } = await gateway.nodeWith({ url: scripted.url, timeoutMs: 1000 });
  expect(await hear('print')).toMatch(text);
  expect([scripted.runs.length, scripted.count('tasks/cancel')]).toEqual([1, cancellations]);
});
