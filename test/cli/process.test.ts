import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { scratchFolder, serve, unique, until } from '../support/basics.js';
import { Gateway, startEndpoint, switchboard } from '../support/gateway.js';
import { dump, EMBEDDED, newDatabase, query } from '../support/postgres.js';
import { describeWith } from '../support/programs.js';
import { ScriptedService } from '../support/scripted-service.js';

/** Resolves with the one sentence that a refused start prints. */
async function refusal(env, args = []) {
  const { code, output, errors } = await switchboard(['start', ...args], env).finished();
  expect({ code, output }).toEqual({ code: 1, output: '' });
  expect(errors).toMatch(/^[^\n]+\.\n$/);
  return errors;
}

describe('starting', () => {
  test('a first start makes its home; a second process and a wrong key are refused and change nothing', async () => {
    const gateway = await Gateway.start({ SWITCHBOARD_HOME: join(scratchFolder(), '新 home') });
    const keyFile = join(gateway.home, 'secret.key');
    expect(statSync(keyFile).mode & 0o077).toBe(0);
    const node = await gateway.addNode();

    expect(await refusal(gateway.env)).toContain('Another Switchboard is using');
    gateway.child.process.kill('SIGSTOP');
    expect(await refusal(gateway.env)).toContain('Another Switchboard is using');
    gateway.child.process.kill('SIGCONT');
    expect(await gateway.stop()).toBe(0);

    expect(await refusal({ ...gateway.env, SWITCHBOARD_SECRET_KEY: 'k'.repeat(32) })).toContain(
      'secret key is not the one',
    );
    const key = readFileSync(keyFile, 'utf8');
    renameSync(keyFile, `${keyFile}.away`);
    expect(await refusal(gateway.env)).toContain('secret key is not the one');
    expect(existsSync(keyFile)).toBe(false);
    await gateway.launch([], { SWITCHBOARD_SECRET_KEY: key });
    expect(await gateway.node(node.id)).toEqual(node);
  });

  test('a port in use is refused before a database is made', async () => {
    const { port } = await serve(createServer());
    const home = scratchFolder();
    expect(await refusal({ SWITCHBOARD_HOME: home }, ['--port', `${port}`])).toContain(
      `Port ${port} is already in use`,
    );
    expect(readdirSync(home).filter((name) => name !== 'lock')).toEqual([]);
  });

  test('all faults in the settings are named together', async () => {
    expect(
      await refusal({
        SWITCHBOARD_PORT: 'eighty',
        SWITCHBOARD_SECRET_KEY: 'short',
        DATABASE_URL: 'mysql://a:hidden@b',
      }),
    ).toBe(
      'SWITCHBOARD_PORT must be a whole number from 0 to 65535; DATABASE_URL must start with postgres://; SWITCHBOARD_SECRET_KEY must have 32 or more characters.\n',
    );
  });
});

describeWith('postgresql')('on a Postgres server', () => {
  test('a database from a newer version is refused and left as it is', async () => {
    const DATABASE_URL = await newDatabase();
    const gateway = await Gateway.start({ DATABASE_URL });
    await gateway.addNode({ name: 'kitchen' });
    await gateway.stop();
    await query(
      DATABASE_URL,
      `INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('x', 'x', '9999_future')`,
    );

    const before = dump(DATABASE_URL);
    expect(before).toContain('kitchen');
    expect(await refusal(gateway.env)).toContain('newer Switchboard');
    expect(dump(DATABASE_URL)).toBe(before);
  });
});

describe('running', () => {
  test('SIGTERM lets a call finish and closes the socket properly, despite a closed stdout and connections that a browser keeps open', async () => {
    const [gateway, endpoint, scripted] = await Promise.all([
      Gateway.start(EMBEDDED),
      startEndpoint(),
      ScriptedService.start(),
    ]);
    gateway.child.process.stdout.destroy();
    const service = await gateway.addService({ url: scripted.url });
    const busy = (await gateway.connect(endpoint, [service])).agent;
    const idle = (await gateway.connect(endpoint, [service])).agent;
    const { hostname, port } = new URL(gateway.url);
    const spare = connect(Number(port), hostname).on('error', () => {});
    await once(spare, 'connect');
    await gateway.listen();
    const release = scripted.hold();
    const call = busy.hear('echo');
    await until(() => scripted.runs.length);

    const exited = gateway.stop();
    await until(() => idle.lines.length === 0);
    release();
    expect(await call).toBe('echo ran with {}');
    expect(await exited).toBe(0);
    expect([busy.closeCodes, idle.closeCodes]).toEqual([[1000], [1000]]);
    expect(scripted.received.at(-1).verb).toBe('DELETE');
  });

  test('kill -9 in the middle of edits, with stdout closed, loses none that was acknowledged', async () => {
    const gateway = await Gateway.start(EMBEDDED);
    const acknowledged = { 'mcp-servers': [], 'mcp-services': [], keys: [] };
    const fields = { 'mcp-services': { url: 'http://127.0.0.1:9/mcp', source: 'file' } };
    for (let round = 1; round <= 2; round++) {
      gateway.child.process.stdout.destroy();
      const editors = Object.entries(acknowledged).map(async ([route, names]) => {
        for (;;)
          names.push(
            (await gateway.api('POST', `/${route}`, { name: unique(route), ...fields[route] })).name,
          );
      });
      const ended = Promise.allSettled(editors);
      await until(() => acknowledged['mcp-services'].length >= round * 4);
      await gateway.child.kill('SIGKILL');
      await ended;

      await gateway.launch();
      expect((await gateway.api('GET', '/config-file')).error).toBeNull();
      for (const [route, names] of Object.entries(acknowledged)) {
        const { items } = await gateway.api('GET', `/${route}?limit=10000`);
        expect(items.filter(({ isMissing }) => !isMissing).map(({ name }) => name)).toEqual(
          expect.arrayContaining(names),
        );
      }
    }
  });

  test('a flood of log lines is thinned out and counted', async () => {
    const gateway = await Gateway.start();
    const { agent } = await gateway.connect(await startEndpoint());
    await Promise.all(Array.from({ length: 5000 }, () => agent.line.request('tools/list')));
    const listed = () => gateway.logs.filter(({ msg }) => msg.startsWith('Listed')).length;
    await until(() => listed() + gateway.logs.reduce((sum, { omitted = 0 }) => sum + omitted, 0) === 5001);
    expect(listed()).toBeLessThan(2500);
  });

  test('the demo shows a few calls, and leaves nothing behind', async () => {
    const TMPDIR = scratchFolder();
    const demo = switchboard(['demo', '--port', '0'], { TMPDIR });
    await demo.printed(/running at/);
    expect(demo.output).toContain('kitchen: 80%');
    expect(await demo.kill('SIGINT')).toBe(0);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });
});
