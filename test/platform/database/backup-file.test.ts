import fc from 'fast-check';
import { readBackup, writeBackup } from '../../../src/platform/database/backup-file.js';
import { Problem } from '../../../src/platform/errors/problem.js';
import { Sealer } from '../../../src/platform/secrets/sealer.js';

const tables = {
  nodes: [{ id: 'a', name: '厨房' }],
  services: [],
  bindings: [],
  declared_addresses: [],
  tokens: [],
  properties: [],
};
const backup = { configuration: { migration: '0001_initial', tables }, envFiles: {} };
const text = await writeBackup(backup, new Sealer('key'), 'passphrase');
const ASKED = new Error('The passphrase was asked for');
const errorOf = (file) =>
  readBackup(file, { passphrase: () => Promise.reject(ASKED) } as any).catch((error) => error);

test.each([
  ['a cut-off file', text.slice(0, -100), 'cut off'],
  ['a newer version', text.replace('"version": 1', '"version": 2'), 'newer Switchboard'],
  ['a config file', '{"mcpServers": {}}', 'not a Switchboard backup'],
])('%s is explained in one line', async (_, file, words) => {
  const error = await errorOf(file);
  expect(error).toBeInstanceOf(Problem);
  expect(error.message).toContain(words);
  expect(error.message).toMatch(/^[^\n]+\.$/);
});

test('a backup that is cut or changed anywhere is refused before its passphrase is tried, unless what it holds is intact', async () => {
  const content = (file) => (({ salt, data }) => salt + data)(JSON.parse(file));
  expect(await readBackup(text, { passphrase: async () => 'passphrase' } as any)).toMatchObject({
    configuration: { tables },
  });
  await fc.assert(
    fc.asyncProperty(
      fc.nat(text.length),
      fc.oneof(fc.nat(3), fc.constant(text.length)),
      fc.string({ maxLength: 2 }),
      async (at, removed, added) => {
        const changed = text.slice(0, at) + added + text.slice(at + removed);
        const error = await errorOf(changed);
        expect(error instanceof Problem || (error === ASKED && content(changed) === content(text))).toBe(
          true,
        );
      },
    ),
    { numRuns: 2000 },
  );
});
