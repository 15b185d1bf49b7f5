import fc from 'fast-check';
import { readBackup, writeBackup } from '../../../src/features/backup/backup-file.js';
import { StartupError } from '../../../src/platform/errors/problem.js';
import { Sealer } from '../../../src/platform/secrets/sealer.js';
import { attempt } from '../../support/arbitraries.js';

const tables = {
  nodes: [{ id: 'a', name: '厨房' }],
  services: [],
  bindings: [],
  declared_addresses: [],
  tokens: [],
  properties: [],
};
const backup = { configuration: { migration: '0001_initial', tables }, envFiles: {} };
const text = writeBackup(backup, new Sealer('key'), 'passphrase');

test.each([
  ['a cut-off file', text.slice(0, -100), 'cut off'],
  ['a newer version', text.replace('"version": 1', '"version": 2'), 'newer Switchboard'],
  ['a config file', '{"mcpServers": {}}', 'not a Switchboard backup'],
])('%s is explained in one sentence', (_, file, words) => {
  const error = attempt(() => readBackup(file));
  expect(error).toBeInstanceOf(StartupError);
  expect(error.message).toContain(words);
  expect(error.message).toMatch(/^[^\n]+\.$/);
});

test('a backup that is cut or changed anywhere is refused before its passphrase is tried, unless what it holds is intact', () => {
  const content = (file) => (({ salt, data }) => salt + data)(JSON.parse(file));
  expect(readBackup(text)('passphrase')).toMatchObject({ configuration: { tables } });
  fc.assert(
    fc.property(
      fc.nat(text.length),
      fc.oneof(fc.nat(3), fc.constant(text.length)),
      fc.string({ maxLength: 2 }),
      (at, removed, added) => {
        const changed = text.slice(0, at) + added + text.slice(at + removed);
        expect(
          attempt(() => readBackup(changed)) instanceof StartupError || content(changed) === content(text),
        ).toBe(true);
      },
    ),
    { numRuns: 2000 },
  );
});
