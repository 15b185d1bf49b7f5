import { readFileSync } from 'node:fs';
import { minVersion, satisfies } from 'semver';
import { faultsIn } from '../../scripts/check-bundled.js';

const packages = {
  'apps/gateway': { dependencies: { zod: '^4' } },
  'node_modules/zod': { version: '4.0.0' },
  'node_modules/react': { version: '19.0.0', dev: true },
  'node_modules/a/node_modules/zod': { version: '3.0.0', dev: true },
};
const ZOD = '== zod 4.0.0 (MIT) ==';

test.each([
  [[ZOD], []],
  [[ZOD, '## react - 19.0.0 (MIT)'], ['react@19.0.0 is bundled']],
  [[`${ZOD}\n== zod 3.0.0 (MIT) ==`], ['zod@3.0.0 is bundled']],
  [[''], ['zod is not bundled']],
])('the check of the bundled libraries finds in %j the faults %j', (notices, faults) => {
  expect(faultsIn(notices, packages)).toEqual(faults.map((fault) => expect.stringContaining(fault)));
});

describe('package-lock.json', () => {
  const locked = Object.entries<any>(JSON.parse(readFileSync('package-lock.json', 'utf8')).packages);
  const pathsWhere = (check) => locked.filter(([, each]) => check(each)).map(([path]) => path);

  test('holds only packages that run on the oldest Node that we support', () => {
    const oldest = minVersion(locked[0][1].engines.node);
    expect(pathsWhere(({ engines }) => !satisfies(oldest, engines?.node ?? '*'))).toEqual([]);
  });

  test("names no registry's host", () => {
    expect(pathsWhere(({ resolved }) => resolved?.includes('://'))).toEqual([]);
  });
});
