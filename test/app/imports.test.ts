import { faultsIn } from '../../scripts/check-imports.js';

const from = (target) => `import type { A } from '${target}';`;

test.each([
  [{ 'src/engine/calls/a.ts': from('../../features/nodes/b.js') }, 'points up'],
  [
    { 'src/features/a/a.ts': from('../b/b.js'), 'src/features/b/c.ts': from('../a/d.js') },
    'features/a → src/features/b',
  ],
  [{ 'src/app/a.ts': from('./b.js'), 'src/app/b.ts': `const a = import('./a.js');` }, 'A circle'],
  [{ 'apps/dashboard/src/a.tsx': from('./b'), 'apps/dashboard/src/b.ts': from('./a') }, 'A circle'],
  [{ 'apps/dashboard/src/a.tsx': from('../../../src/platform/text') }, 'outside contracts/'],
  [{ 'apps/dashboard/src/pages/a.tsx': from('./b') }, 'into a page'],
  [{ 'apps/dashboard/src/features/a/a.tsx': from('../../pages/b') }, 'into a page'],
  [{ 'apps/dashboard/src/features/services/a.tsx': from('./kinds/web') }, 'into a kind'],
  [{ 'src/features/a/a.controller.ts': from('../../engine/state/registry.js') }, 'mirror'],
  [{ 'src/engine/a.ts': from('../simulator/rules.js') }, 'simulator'],
  [{ 'src/features/a/a.ts': from('../../engine/upstream/drivers/web/requests.js') }, 'into a driver'],
  [{ 'src/engine/upstream/a.ts': from('./drivers/web/web-driver.js') }, 'into a driver'],
  [{ 'src/engine/upstream/drivers/web/a.ts': from('../program/launch.js') }, 'into a driver'],
  [{ 'src/app/drivers.ts': from('../engine/upstream/drivers/web/requests.js') }, 'into a driver'],
  [{ 'src/features/a/a.ts': from('../lists/lists-driver.js') }, 'into a driver'],
  [{ 'src/utils/a.ts': '' }, 'no layer'],
])('the import check refuses %j', (sources, fault) => {
  expect(faultsIn(sources)).toEqual([expect.stringContaining(fault)]);
});

test('it accepts imports that point down, and a folder that imports a file beside it', () => {
  expect(
    faultsIn({
      'src/engine/upstream/upstream.ts': from('./drivers/http.js') + from('../../platform/text.js'),
      'src/engine/upstream/drivers/http.ts': from('../driver.js'),
      'src/engine/upstream/drivers/web/web-driver.ts': from('./requests.js'),
      'src/app/drivers.ts': from('../engine/upstream/drivers/web/web-driver.js'),
      'apps/dashboard/src/a.tsx': from('../../../src/contracts/json') + from('./features/services/kinds'),
    }),
  ).toEqual([]);
});
