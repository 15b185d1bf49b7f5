import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { sandboxed } from '../../src/platform/sandbox/sandbox.js';
import { until } from '../support/basics.js';
import { Gateway, textOf } from '../support/gateway.js';
import { copyPackage } from '../support/package-copy.js';
import { say } from '../support/scripted-service.js';
import { request, startWebApi } from '../support/web-api.js';

const pick = sandboxed<any>('pickFrom', 'answer');
const ENDLESS = `gone${' | [@, @]'.repeat(60)}`;
const outcomeOf = (job) => job.catch((error) => error.code ?? error.message);

test("a job's own error comes back, and so does a result of nothing", async () => {
  expect(await outcomeOf(pick('a', '{}', 'abs(@)'))).toContain('Invalid type');
  expect(await pick('a', '{}', 'gone')).toBeNull();
});

test('a result has a size', async () => {
  const shrink = sandboxed<any>('shrink', 'document');
  expect(await outcomeOf(shrink('a', 'x'.repeat(25 * 2 ** 20)))).toBe('sandbox_result');
});

test("an owner's jobs run in turn, and another owner's job passes them", async () => {
  const ended = [];
  const jobs = [pick('a', '{}', ENDLESS), pick('a', '{}', ENDLESS), pick('a', '1', '@'), pick('b', '2', '@')];
  await Promise.all(jobs.map(async (job) => ended.push(await outcomeOf(job))));
  expect([ended.filter((each) => each !== '2'), ended.indexOf('2') < 2]).toEqual([
    ['sandbox_time', 'sandbox_time', '1'],
    true,
  ]);
});

test('an owner who has too much waiting is refused, and no other is', async () => {
  const large = JSON.stringify('x'.repeat(13 * 2 ** 20));
  const jobs = ['a', 'a', 'a', 'b'].map((owner) => outcomeOf(pick(owner, large, 'type(@)')));
  expect((await Promise.all(jobs)).map((each) => each === 'too_busy')).toEqual([false, false, true, false]);
});

test('a large input gets more time', async () => {
  const large = JSON.stringify('x'.repeat(600_000));
  await expect(pick('a', large, ENDLESS)).rejects.toThrow('limit of 2 s');
});

test('while no sandbox can start, no answer gets past an expression', async () => {
  const root = copyPackage();
  rmSync(join(root, 'dist/sandbox.js'));
  const gateway = await Gateway.start({ TEST_PACKAGE: root });
  const { url } = await startWebApi({ '/a': { shown: 'open', hidden: 'private' } });
  const requests = [
    request('a', '/a', { select: 'shown' }),
    request('b', '/a', { failsWhen: 'hidden' }),
    request('c', '/a'),
  ];
  const node = await gateway.addNode();
  await gateway.bind(node, await gateway.addService({ url, requests }), {
    overrides: { c: { select: 'shown' } },
  });
  for (const name of ['a', 'b', 'c']) {
    const text = textOf(await gateway.api('POST', `/mcp-servers/${node.id}/call?as=endpoint`, { name }));
    expect(text).toContain('could not start the process');
    expect(text).not.toContain('private');
  }
});

(process.platform === 'linux' ? describe : describe.skip)("a gateway's sandbox", () => {
  const read = (pid, file) => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, 'utf8');
    } catch {
      return '';
    }
  };
  const childrenOf = ({
    child: {
      process: { pid },
    },
  }) => read(pid, `task/${pid}/children`).split(' ').filter(Boolean);
  const isRunning = (pid) =>
    /State:\s+[^Z]/.test(read(pid, 'status')) && !/State:\s+Z/.test(read(pid, 'status'));

  test('starts at its first job, gets no secret, is replaced when it dies, and ends with the gateway', async () => {
    const gateway = await Gateway.start({ OTHER_SECRET: 'hidden' });
    const select = (expression) =>
      gateway.api('POST', '/select', { result: say('{"a": 1}'), select: expression });
    expect(childrenOf(gateway)).toEqual([]);
    await select('a');
    const [first] = childrenOf(gateway);
    expect(read(first, 'environ')).toMatch(/^((HOME|NODE_CHANNEL_\w+)=[^\0]*\0)+$/);

    process.kill(Number(first), 'SIGKILL');
    await until(() => childrenOf(gateway).length === 0);
    expect((await select('a')).text).toBe('1');
    const [second] = childrenOf(gateway);
    await gateway.child.kill('SIGKILL');
    await until(() => !isRunning(second));
  });
});
