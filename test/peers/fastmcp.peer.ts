import { resolve } from 'node:path';
import { freePort } from '../support/basics.js';
import { Gateway, startEndpoint } from '../support/gateway.js';
import { Child } from '../support/processes.js';
import { ticketIn, timeToAnswer } from '../support/shop.js';

const SCRIPT = resolve('test/peers/fastmcp-bank.py');
const env = { FASTMCP_CHECK_FOR_UPDATES: 'off' };

let gateway;
beforeAll(async () => void (gateway = await Gateway.start()));

async function speaker(way) {
  let definition: any = { command: process.env.SCRIPTS_PYTHON, args: [SCRIPT], env };
  if (way === 'http') {
    const port = await freePort();
    await new Child(process.env.SCRIPTS_PYTHON, [SCRIPT, `${port}`], { env }).printed(/Uvicorn running/);
    definition = { url: `http://127.0.0.1:${port}/mcp` };
  }
  const service = await gateway.addService(definition);
  return (await gateway.connect(await startEndpoint(), [service], { deadlineMs: 25_000 })).agent;
}

test.each([
  ['pay', 'stdio'],
  ['pay', 'http'],
  ['transfer', 'stdio'],
  ['transfer', 'http'],
])("%s gets a speaker's answer over %s", async (tool, way) => {
  const agent = await speaker(way);
  // Over HTTP the newest version is tried first, in which this tool cannot ask.
  if (tool === 'pay' && way === 'http') expect(await agent.hear(tool)).toContain('so make the call again');
  const question = await agent.hear(tool);
  expect(question).toContain('Which account?');
  await timeToAnswer();
  const answer = { ticket: ticketIn(question), answer: { value: 'savings' } };
  expect(await agent.hear('continue_call', answer)).toBe('Paid from savings');
});
