import { once } from 'node:events';
import { Gateway } from '../../support/gateway.js';
import { addPerson, outcomeOf, THEIR_PASSWORD, withHeaders } from '../../support/people.js';
import { replicable } from '../../support/postgres.js';
import { describeWith } from '../../support/programs.js';

const logIn = (gateway, from, name, password = 'wrong', headers = {}) =>
  gateway.request('POST', '/api/auth/login', { name, password }, { 'x-forwarded-for': from, ...headers });
const statusesOf = async (attempts) =>
  (await Promise.all(attempts)).map(({ status }) => status).toSorted((a, b) => a - b);
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

let gateway;

beforeAll(async () => {
  gateway = await Gateway.start({ ...(await replicable()), SWITCHBOARD_TRUSTED_PROXIES: '127.0.0.1' });
});

test('people see their own logins, and ending one closes its feed and no other', async () => {
  const person = await addPerson(gateway, 'viewer');
  const { headers } = await logIn(gateway, '198.51.100.1, 203.0.113.9:4711', person.name, THEIR_PASSWORD, {
    'user-agent': 'A phone',
  });
  const phone = withHeaders(gateway, { cookie: headers.get('set-cookie').split(';')[0] });
  const { items } = await person.api('GET', '/auth/logins');
  expect(items).toMatchObject([
    { address: '203.0.113.9', userAgent: 'A phone', isCurrent: false },
    { address: '127.0.0.1', isCurrent: true },
  ]);
  const closed = once((await phone.listen()).socket, 'close');
  const end = () => outcomeOf(person, 'DELETE', `/auth/logins/${items[0].id}`);
  expect([await end(), await end(), (await closed)[0]]).toEqual([204, 'login_not_found', 4401]);
  expect(await outcomeOf(phone, 'GET', '/auth/logins')).toBe('login_required');
});

test.each([
  ['an account', async () => (await addPerson(gateway)).name, 204, 1],
  ['a name that nobody has', async () => 'nobody', 403, 2],
])(
  'guesses at %s from many addresses leave each a few tries, and lock nobody out',
  async (_, nameOf, lastStatus, network) => {
    const [name, at] = [await nameOf(), (n) => `10.${network}.0.${n}`];
    expect(await statusesOf(times(30, (n) => logIn(gateway, at(n % 5), name)))).toEqual(Array(30).fill(403));
    expect((await logIn(gateway, at(0), name, THEIR_PASSWORD)).status).toBe(429);
    expect(await statusesOf(times(5, () => logIn(gateway, at(100), name.toUpperCase())))).toEqual([
      403, 403, 403, 429, 429,
    ]);
    await logIn(gateway, at(200), name, 'a slip of the finger');
    expect((await logIn(gateway, at(200), name, THEIR_PASSWORD)).status).toBe(lastStatus);
  },
);

test('an IPv6 network counts as one address', async () => {
  const statuses = await statusesOf(times(12, (n) => logIn(gateway, `2001:db8::${n + 1}`, `name ${n}`)));
  expect([
    statuses.at(-3),
    statuses.at(-2),
    (await logIn(gateway, '2001:db8:0:1::1', 'name')).status,
  ]).toEqual([403, 429, 403]);
});

test('guessing the password is rate-limited, also when the guesses come at once and through a proxy that is not trusted', async () => {
  const direct = await Gateway.start({ SWITCHBOARD_TRUSTED_PROXIES: '192.0.2.0/24' });
  const [, code] = await direct.child.printed(/setup#code=(\w+)/);
  await direct.api('POST', '/auth/setup', { code, password: THEIR_PASSWORD });
  const responses = await Promise.all(times(15, (n) => logIn(direct, `10.0.0.${n}`, undefined)));
  const limited = responses.filter(({ status }) => status === 429);
  expect(limited).toHaveLength(5);
  expect(Number(limited[0].headers.get('retry-after'))).toBeGreaterThan(0);
});

describeWith('postgresql')('on two replicas', () => {
  test("an address has ten guesses in all, and they do not lock out another's right password", async () => {
    const replicas = [gateway, await gateway.startReplica()];
    const { name } = await addPerson(replicas[0]);
    const statuses = await statusesOf(times(50, (n) => logIn(replicas[n % 2], '10.0.0.1', name)));
    expect(statuses).toEqual([...Array(10).fill(403), ...Array(40).fill(429)]);
    expect((await logIn(replicas[1], '10.0.0.2', name, THEIR_PASSWORD)).status).toBe(204);
  });
});
