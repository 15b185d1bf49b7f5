import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { eventually, freePort, runAll, scratchFolder, serve, until } from './basics.js';

/** A check that does `first` on its first try, and holds on its second. */
function holdsAfter(first) {
  let tries = 0;
  return () => (++tries === 1 ? first() : 'second try');
}

describe('until', () => {
  test.each([
    ['a false outcome', () => false],
    ['a failed expectation', () => expect(1).toBe(2)],
    ['a missing file', () => readFileSync(join(scratchFolder(), 'missing'))],
    ['a fetch that is refused', async () => fetch(`http://127.0.0.1:${await freePort()}`)],
    [
      'a fetch whose body is cut off',
      async () => {
        const { port, close } = await serve(createServer((_, response) => response.write('half')));
        const response = await fetch(`http://127.0.0.1:${port}`);
        await close();
        return response.text();
      },
    ],
  ])('tries again after %s', async (_, first) => {
    expect(await until(holdsAfter(first))).toBe('second try');
  });

  test.each([
    ['TypeError', 'the test', () => [].at(0).name],
    ['ReferenceError', 'the test', () => Promise.reject(new ReferenceError('x is not defined'))],
    ['SyntaxError', 'the test', () => JSON.parse('{')],
    ['RangeError', 'the test', () => 'x'.repeat(-1)],
    ['TypeError', "Node's core", () => readFileSync(undefined)],
    ['RangeError', "Node's core", () => Buffer.alloc(1).readUInt8(1)],
    ['TypeError', 'a fetch of what is no URL', () => fetch('no URL')],
  ])('lets a %s from %s through at once', async (name, _, first) => {
    await expect(until(holdsAfter(first))).rejects.toMatchObject({ name });
  });

  test('rejects at its time-out with the last error, or with the check that never held', async () => {
    await expect(until(() => Promise.reject(new Error('Still away')), 50)).rejects.toThrow('Still away');
    await expect(until(() => 0, 50)).rejects.toThrow(/^Never became true: \(\) ?=> ?0$/);
  });
});

test('eventually lets a programming error through too', async () => {
  await expect(eventually(holdsAfter(() => JSON.parse('{')))).rejects.toMatchObject({ name: 'SyntaxError' });
});

test('a cleanup that fails lets the others run, and is reported', async () => {
  const ran = [];
  const list = [() => JSON.parse('{'), () => Promise.reject(new Error('Second')), () => ran.push('last')];
  await expect(runAll(list)).rejects.toThrow('JSON');
  expect([ran, list]).toEqual([['last'], []]);
});
