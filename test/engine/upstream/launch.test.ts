import { commandLine } from '../../../src/engine/upstream/drivers/program/launch.js';

test.each([
  ['linux', 'cmd', ['/c', 'npx', '-y', 'a'], ['npx', '-y', 'a']],
  ['linux', 'npx.cmd', ['a'], ['npx', 'a']],
  ['linux', 'ssh', ['nas', '~/server'], ['ssh', 'nas', '~/server']],
  ['win32', 'cmd', ['/c', 'npx'], ['cmd', '/c', 'npx']],
  ['linux', 'uvx a --dir "My Music"', [], ['uvx', 'a', '--dir', 'My Music']],
  ['win32', 'C:\\Program Files\\a.exe', [], ['C:\\Program Files\\a.exe']],
])('on %s, %s %j is launched as %j', (platform: any, command, args, words) => {
  expect(commandLine({ command, args }, platform)).toEqual(words);
});
