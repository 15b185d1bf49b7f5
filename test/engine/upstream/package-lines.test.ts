import { npxCommand } from '../../../src/engine/upstream/drivers/program/packages/npx.js';
import { uvxCommand } from '../../../src/engine/upstream/drivers/program/packages/uvx.js';

const commandOf = (line) => (line.startsWith('uvx') ? uvxCommand : npxCommand)(line.split(' '), '/home');

test.each([
  ['npx -y @a/b@1.2.3 -y c', '@a/b@1.2.3', ['-y', 'c']],
  ['npx --registry http://mirror -q a@>=1', 'a@>=1', []],
  ['npx -p a --package=b@next -- c -- d', 'a, b@next', ['--', 'd']],
  ['uvx a@latest --from b', 'a@latest', ['--from', 'b']],
  ['uvx -p 3.12 --from a[b]==1.0 c d', 'a[b]==1.0', ['d']],
  ['uvx python-mcp', 'python-mcp', []],
])('%s installs %s', (line, name, args) => {
  expect(commandOf(line)).toMatchObject({ name, args });
});

test.each([
  'npx',
  'npx -y',
  'npx -c a',
  'npx --no a',
  'npx --node-options --inspect a',
  'npx .',
  'npx a/b',
  'npx github:a/b',
  'npx a.tgz',
  'npx a@npm:b',
  'npx a@..',
  'npx -p a -p https://example.com/b c',
  'uvx --refresh a',
  'uvx --from git+https://example.com/a b',
  'uvx --from . a',
  'uvx a-1-py3-none-any.whl',
  'uvx python@3.12 a.py',
])('%s is left to its runner', (line) => {
  expect(commandOf(line)).toBeUndefined();
});

test.each([
  ['a@1.2.3', true],
  ['@a/b@1.2.3-rc.1', true],
  ['a', false],
  ['a@1.2', false],
  ['a@^1.2.3', false],
  ['-p a@1.2.3 -p b c', false],
])('whether npx %s is pinned is %s', (line, isPinned) => {
  const program = '/my home/.npm/_npx/0123456789abcdef/node_modules/.bin/a';
  expect(commandOf(`npx ${line}`).isPinnedTo(program)).toBe(isPinned);
});
