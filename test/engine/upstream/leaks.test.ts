import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { atEnd, eventually, scratchFolder, until } from '../../support/basics.js';
import { Gateway, textOf } from '../../support/gateway.js';
import { Child } from '../../support/processes.js';
import { childrenOf, isRunning, STDIO_SERVER } from '../../support/real-services.js';
import { say, ScriptedService } from '../../support/scripted-service.js';

let gateway;

beforeAll(async () => {
  gateway = await Gateway.start();
});

test('event streams that a service leaves open after their answers are closed', async () => {
  const scripted = await ScriptedService.start();
  const results = { 'tools/call': say('Done'), 'tools/list': { tools: scripted.tools } };
  const streams = { opened: 0, closed: 0 };
  scripted.intercept = ({ id, method }, response) => {
    if (!results[method]) return false;
    streams.opened++;
    response.on('close', () => streams.closed++).writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(`data: ${JSON.stringify({ jsonrpc: '2.0', id, result: results[method] })}\n\n`);
    return true;
  };
  const node = await gateway.addNode({}, [await gateway.addService({ url: scripted.url })]);
  for (let n = 0; n < 10; n++) expect(textOf(await gateway.call(node, 'echo'))).toBe('Done');
  await eventually(() => expect(streams).toEqual({ opened: 11, closed: 11 }));
  expect([textOf(await gateway.call(node, 'echo')), scripted.count('initialize')]).toEqual(['Done', 1]);
});

test('kill -9 leaves none of its programs behind, and ends no other process', async () => {
  const own = await Gateway.start();
  const STARTS_FILE = join(scratchFolder(), 'starts');
  const stranger = new Child(process.execPath, [STDIO_SERVER, 'stubborn']);
  await own.addService({
    command: process.execPath,
    args: [STDIO_SERVER, 'wrapper'],
    env: { STARTS_FILE },
  });
  const programs = readFileSync(STARTS_FILE, 'utf8').trim().split('\n').map(Number);
  atEnd(() => programs.filter(isRunning).forEach((pid) => process.kill(pid, 'SIGKILL')));
  const ours = [...programs, ...childrenOf(own, 'switchboard-watchdog')];
  expect(ours.map(isRunning)).toEqual([true, true, true]);

  await own.child.kill('SIGKILL');
  await until(() => !ours.some(isRunning));
  expect(isRunning(stranger.process.pid)).toBe(true);
});

test('a program that is stopped takes its watchdog with it', async () => {
  const { id } = await gateway.addService({ command: process.execPath, args: [STDIO_SERVER] });
  expect(childrenOf(gateway, 'switchboard-watchdog')).toHaveLength(1);
  await gateway.api('POST', `/mcp-services/${id}/disable`);
  await eventually(() => expect(childrenOf(gateway, 'switchboard-watchdog')).toEqual([]));
});
