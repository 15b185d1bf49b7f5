import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, until } from '../../support/basics.js';
import { Gateway, namesOf, textOf } from '../../support/gateway.js';
import { replicable } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { ScriptedService } from '../../support/scripted-service.js';
import { project, pythonWithout, save, serverScript } from '../../support/scripts.js';

let gateway;
beforeAll(async () => void (gateway = await Gateway.start(await replicable())));

const post = ({ id }, verb) => gateway.api('POST', `/mcp-services/${id}/${verb}`);
const whenListed = ({ id }, name) => gateway.serviceWhere(id, ({ tools }) => namesOf(tools).includes(name));
const whenDown = ({ id }) => gateway.serviceWhere(id, ({ health }) => health.state === 'down');

async function startScript(fields: any = {}) {
  const folder = project({ 'tools.mjs': serverScript('first') });
  const [script, JOURNAL, gate] = ['tools.mjs', 'journal', 'gate'].map((name) => join(folder, name));
  const definition = {
    command: process.execPath,
    args: [script],
    ...fields,
    env: { JOURNAL, ...fields.env },
  };
  const journal = () => readFileSync(JOURNAL, 'utf8').trim().split('\n');
  return { ...(await gateway.nodeWith(definition)), script, gate, journal };
}

describe.each([
  ['a script', {}],
  ['a script for each node', { isSeparate: true }],
])('%s', (_, fields) => {
  test('runs its new code after each save', async () => {
    const { service, script, hear } = await startScript(fields);
    expect(await hear('run')).toContain('first');
    save(script, serverScript('second'));
    await whenListed(service, 'second');
    writeFileSync(script, serverScript('third'));
    await whenListed(service, 'third');
    expect(await hear('run')).toContain('third');
  });

  test('keeps its tools through a broken save, and tells its owner the line but its caller no path', async () => {
    const { service, script, hear } = await startScript(fields);
    save(script, '\nconst = 1;');
    const { health, tools } = await whenDown(service);
    expect(health.cause.message).toMatch(/Correct line 2 of tools\.mjs, and save it: SyntaxError/);
    expect(namesOf(tools)).toEqual(['run', 'first']);
    expect(await hear('run')).toBe(
      `The call to ${service.name} failed. Its script has an error, which the dashboard shows to its owner.`,
    );
    save(script, serverScript('second'));
    await gateway.serviceWhere(service.id, (now) => now.health.state === 'up');
    expect(await hear('run')).toContain('second');
  });

  test('gets a new process from Restart, and keeps its process through Sync', async () => {
    const { service, hear } = await startScript(fields);
    const before = await hear('run');
    await post(service, 'sync');
    expect(await hear('run')).toBe(before);
    await post(service, 'restart');
    expect(await hear('run')).toMatch(new RegExp(`^(?!${before}$)first \\d+$`));
  });
});

test('Sync runs code that was saved just now', async () => {
  const { service, script } = await startScript();
  save(script, serverScript('second'));
  expect(namesOf((await post(service, 'sync')).tools)).toContain('second');
});

test('a save waits for the call in flight, which runs once', async () => {
  const { service, script, gate, journal, hear } = await startScript();
  // This one has no call to wait for, so its restart shows that the save was seen.
  const idle = await gateway.addService({ command: process.execPath, args: [script] });
  const answer = hear('run', { gate });
  await until(() => journal().includes('call first'));
  save(script, serverScript('second'));
  await whenListed(idle, 'second');
  save(gate, '');
  expect(await answer).toContain('first');
  await whenListed(service, 'second');
  expect(journal()).toEqual(['start first', 'call first', 'end first', 'start second']);
});

test('a model hears nothing that a script printed as it failed to start', async () => {
  const { service, script, hear } = await startScript();
  save(script, 'console.log("my diary"); process.exit(1);');
  expect((await whenDown(service)).health.cause.message).toContain('my diary');
  expect(await hear('run')).toBe(
    `The call to ${service.name} failed. Its script has an error, which the dashboard shows to its owner.`,
  );
});

test('a script that rewrites its own code at each start comes to rest, and still follows a save', async () => {
  const { service, script, hear } = await startScript();
  save(script, `${serverScript('second')}\nappendFileSync(process.argv[1], '\\n');`);
  await gateway.child.printed(/changes at each start/);
  const before = await hear('run');
  await post(service, 'sync');
  expect(await hear('run')).toBe(before);
  save(script, serverScript('third'));
  await whenListed(service, 'third');
});

test('a script that is switched off is no longer watched', async () => {
  const { service, script, journal } = await startScript();
  const other = await gateway.addService({ command: process.execPath, args: [script] });
  await post(service, 'disable');
  save(script, serverScript('second'));
  await whenListed(other, 'second');
  expect(journal()).toEqual(['start first']);
  expect((await gateway.request('POST', `/api/mcp-services/${service.id}/restart`)).body.code).toBe(
    'service_disabled',
  );
});

test('a script that was deleted runs on, and is restarted when it is back', async () => {
  const { service, script, hear } = await startScript();
  rmSync(script);
  await post(service, 'sync');
  expect(await hear('run')).toContain('first');
  save(script, serverScript('second'));
  await whenListed(service, 'second');
});

test('Restart gives a remote service a new session, after the call in flight', async () => {
  const remote = await ScriptedService.start();
  const { service, hear } = await gateway.nodeWith({ url: remote.url });
  const sessions = remote.count('initialize');
  const release = remote.hold();
  const answer = hear('echo');
  await until(() => remote.count('tools/call'));
  const restarted = post(service, 'restart');
  await until(async () => JSON.stringify(await gateway.api('GET', '/audit')).includes(`service.restart`));
  release();
  expect(await answer).toContain('echo ran');
  await restarted;
  expect([remote.count('initialize'), remote.count('tools/call')]).toEqual([sessions + 1, 1]);
});

describeWith('postgresql')('with replicas', () => {
  test('Restart reaches the program on each of them', async () => {
    const { service, node } = await startScript();
    const replica = await gateway.startReplica();
    const hear = async () => textOf(await replica.call(node, 'run'));
    const before = await hear();
    await post(service, 'restart');
    await eventually(async () => expect(await hear()).toMatch(new RegExp(`^(?!${before}$)first \\d+$`)));
  });
});

test('what a script prints on either stream is its output, with secrets masked and no message', async () => {
  const { service, hear } = await startScript({ env: { API_KEY: 'open-sesame-1234' } });
  const output = async () => (await gateway.api('GET', `/mcp-services/${service.id}/output`)).lines;
  await hear('run', { print: '42\n{"key":"open-sesame-1234"}\n' });
  await hear('run', { print: 'a warning\n', stream: 'stderr' });
  await until(async () => (await output()).length === 3);
  await hear('run', { print: 'no line break' });
  expect(await output()).toEqual(['42', '{"key":"***"}', 'a warning', 'no line break']);
});

test('a missing module gives the owner the command, and the model a sentence', async () => {
  const folder = project({
    'tools.py': '',
    'tools.mjs': serverScript('first'),
    '.venv/bin/python': `#!/bin/sh\nexec '${process.execPath}' tools.mjs`,
  });
  const python = join(folder, '.venv/bin/python');
  const { service, hear } = await gateway.nodeWith({ command: 'python', args: ['tools.py'], cwd: folder });
  expect(service.interpreter).toBe(python);
  save(python, pythonWithout('dotenv'));
  const { body } = await gateway.request('POST', `/api/mcp-services/${service.id}/restart`);
  expect(body.detail).toContain(`${python} -m pip install python-dotenv`);
  await gateway.child.printed(/pip install python-dotenv/);
  expect(await hear('run')).toBe(
    `The call to ${service.name} failed. Its script lacks the module dotenv, and the Services page tells its owner what to do.`,
  );
});

describe('switchboard start', () => {
  test('remembers the environment that was active, until it is given another script', async () => {
    const folder = project({ 'a.py': '', 'b.py': '', 'active/bin/python': pythonWithout('mcp') });
    const own = await Gateway.start({ VIRTUAL_ENV: join(folder, 'active'), PATH: folder }, [
      join(folder, 'a.py'),
    ]);
    const interpreterOf = async (name) =>
      (await own.api('GET', '/mcp-services')).items.find((each) => each.name === name).interpreter;
    await own.restart([], { VIRTUAL_ENV: undefined });
    expect(await interpreterOf('a')).toBe(join(folder, 'active/bin/python'));
    await own.restart([join(folder, 'b.py')], { VIRTUAL_ENV: undefined });
    expect(await interpreterOf('b')).toBe('python3');
  });

  test("says how to use the folder's mcp_config.json, until it is used", async () => {
    const own = await Gateway.start({}, [], project({ 'mcp_config.json': '{"mcpServers": {}}' }));
    expect(own.child.output).toContain('switchboard start --config mcp_config.json');
    await own.restart(['--config', 'mcp_config.json']);
    await own.restart();
    expect(own.child.output).not.toContain('--config');
  });
});
