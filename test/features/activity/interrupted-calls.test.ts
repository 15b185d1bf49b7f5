import { eventually, until } from '../../support/basics.js';
import { Gateway, startEndpoint } from '../../support/gateway.js';
import { TELLS_OF_LONG_CALLS, untilStored } from '../../support/long-calls.js';
import { onBothDatabases, query, replicable } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';
import { ScriptedService } from '../../support/scripted-service.js';

const callsAt = (gateway) => gateway.api('GET', '/calls');
const figuresAt = async (gateway) => (await gateway.api('GET', '/stats')).series.filter(({ calls }) => calls);

/** Begins a call, and resolves when it is stored. */
async function beginLongCall(gateway) {
  const scripted = await ScriptedService.start();
  const { hear } = await gateway.nodeWith({ url: scripted.url });
  const release = scripted.hold();
  const reply = hear('echo', { room: 'attic', password: 'hunter2' }).catch(() => {});
  await untilStored(gateway);
  return () => (release(), reply);
}

onBothDatabases('a long call', (environment) => {
  test('is logged as interrupted after a crash, once, while one that had ended keeps its outcome', async () => {
    const gateway = await Gateway.start({ ...(await environment()), ...TELLS_OF_LONG_CALLS });
    const end = await beginLongCall(gateway);
    expect(await callsAt(gateway)).toMatchObject({ total: 0, running: [{ tool: 'echo' }] });
    await end();
    expect(await callsAt(gateway)).toMatchObject({ items: [{ outcome: 'ok' }], running: [] });
    await gateway.child.kill();
    await gateway.launch();
    expect((await callsAt(gateway)).items).toMatchObject([{ outcome: 'ok' }]);

    await gateway.api('PATCH', '/settings', { language: 'zh' });
    await beginLongCall(gateway);
    await gateway.child.kill();
    await gateway.launch();
    await gateway.restart();
    expect((await callsAt(gateway)).items).toMatchObject([
      {
        outcome: 'interrupted',
        cause: expect.stringContaining('可能已执行'),
        arguments: '{"room":"attic","password":"***"}',
        result: null,
      },
      { outcome: 'ok' },
    ]);
    expect((await gateway.api('GET', '/calls?outcome=interrupted')).total).toBe(1);
  });
});

test('a call that outlasts a stop is logged as interrupted', async () => {
  const [gateway, scripted] = await Promise.all([Gateway.start(), ScriptedService.start()]);
  const { agent } = await gateway.connect(await startEndpoint(), [
    await gateway.addService({ url: scripted.url }),
  ]);
  scripted.hold();
  agent.call('echo').catch(() => {});
  await until(() => scripted.runs.length);
  await gateway.restart();
  expect((await callsAt(gateway)).items).toMatchObject([
    { outcome: 'interrupted', cause: expect.stringContaining('Interrupted, may have run') },
  ]);
});

describeWith('postgresql')('with replicas', () => {
  test("one's start leaves another's call running, a frozen one's is marked, and its true end replaces the mark", async () => {
    const env = await replicable();
    const first = await Gateway.start({ ...env, ...TELLS_OF_LONG_CALLS });
    const end = await beginLongCall(first);
    const second = await first.startReplica();
    await until(async () => (await callsAt(second)).running.length);
    expect((await callsAt(second)).total).toBe(0);

    await second.api('PATCH', '/settings', { storeBodies: false });
    await eventually(async () =>
      expect(JSON.stringify(await query(env.DATABASE_URL, 'SELECT record FROM running_calls'))).toMatch(
        /"arguments":null/,
      ),
    );
    first.child.process.kill('SIGSTOP');
    await eventually(
      async () => expect((await callsAt(second)).items).toMatchObject([{ outcome: 'interrupted' }]),
      60_000,
    );
    expect(await figuresAt(second)).toMatchObject([{ calls: 1, failures: 1 }]);

    first.child.process.kill('SIGCONT');
    await end();
    await eventually(async () => expect((await callsAt(second)).items).toMatchObject([{ outcome: 'ok' }]));
    expect(await figuresAt(second)).toMatchObject([{ calls: 1, failures: 0 }]);
  });
});
