import { roleIn } from '../../../src/features/accounts/oidc/roles.js';

const ROLES = { admin: 'boss', viewer: 'support' };

test.each([
  ['realm_access.roles', { realm_access: { roles: ['offline_access', 'boss'] } }, 'admin'],
  [
    'resource_access.home.example.roles',
    { resource_access: { 'home.example': { roles: ['support'] } } },
    'viewer',
  ],
  ['groups', { groups: ['/support', '/boss'] }, 'admin'],
  ['groups', { groups: 'support' }, 'viewer'],
  ['https://example.com/roles', { 'https://example.com/roles': ['boss'] }, 'admin'],
  ['urn:project:roles', { 'urn:project:roles': { boss: { 1: 'example.com' } } }, 'admin'],
  ['groups', { groups: ['/others/boss', 'Boss', 'boss of none', ['boss'], 7] }, 'member'],
  ['groups', { roles: ['boss'], groups: null }, 'member'],
  ['groups.name', { groups: 'boss' }, 'member'],
])('%s in %j gives %s', (path, claims, role) => {
  expect(roleIn([{}, claims], path, ROLES)).toBe(role);
});

test('once members need a value too, someone without any has no role', () => {
  const roleOf = (groups) => roleIn([{ groups }], 'groups', { ...ROLES, member: '/family' });
  expect([['family'], ['boss'], ['guest'], undefined].map(roleOf)).toEqual([
    'member',
    'admin',
    undefined,
    undefined,
  ]);
});
