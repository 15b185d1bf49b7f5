import { AccessGuard } from '../../../src/features/accounts/access.guard.js';
import { hasPermission } from '../../../src/platform/http/principal.js';
import { Gateway } from '../../support/gateway.js';

test("every route declares a permission, and a node's key has only those of routes that name a node", async () => {
  const { paths } = await (await Gateway.start()).api('GET', '/docs/openapi.json');
  const routes = Object.entries<any>(paths).flatMap(([path, operations]) =>
    Object.values<any>(operations).map((operation) => ({ path, ...operation })),
  );
  expect(routes.filter((route) => !route['x-permission'] || !route.summary)).toEqual([]);
  const forKeys = routes.filter((route) =>
    hasPermission({ role: 'node', nodeId: 'a' }, route['x-permission']),
  );
  expect(forKeys.map(({ path }) => path)).toEqual(
    Array(4).fill(expect.stringMatching(/^\/(api\/mcp-servers|openai)\/\{id\}\//)),
  );
});

test('a route that declares no permission is closed to everyone', async () => {
  const guard = new AccessGuard(
    { get: () => undefined } as any,
    { authorize: () => ({ role: 'admin' }) } as any,
  );
  const context: any = { getClass: () => Gateway, getHandler: () => function list() {} };
  await expect(guard.canActivate(context)).rejects.toThrow('Gateway.list declares no permission');
});
