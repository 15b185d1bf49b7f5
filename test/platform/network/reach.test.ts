import dns from 'node:dns';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { jest } from '@jest/globals';
import { httpSender } from '../../../src/engine/upstream/http/http-sender.js';
import { dial } from '../../../src/platform/network/dial.js';
import { isAddressRange, isWithinReach } from '../../../src/platform/network/reach.js';
import { atEnd } from '../../support/basics.js';

// Nothing here connects to any of these.
const PRIVATE =
  `0.0.0.0 0.1.2.3 10.1.2.3 100.64.0.1 127.0.0.1 127.9.9.9 169.254.1.1 172.16.0.1 172.31.255.255 192.0.0.1
  192.168.1.1 198.18.0.7 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:127.0.0.1 ::ffff:a00:1 64:ff9b::a00:1
  2002:a00:1:: 2001::1 fc00::1 fd12::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1`.split(/\s+/);

test.each(PRIVATE)('%s is out of reach', (address) => {
  expect(isWithinReach(address, [], [])).toBe(false);
});

test.each(['8.8.8.8', '172.32.0.1', '::ffff:8.8.8.8', '2400:3200::1'])(
  '%s is within reach, unless it is this machine',
  (address) => {
    expect([isWithinReach(address, [], []), isWithinReach(address, [], [address])]).toEqual([true, false]);
  },
);

test('an allowed range or address opens only itself', () => {
  const allowed = ['192.168.1.0/24', '10.0.0.5', 'fd00::/8'];
  const tried = [
    '192.168.1.9',
    '::ffff:192.168.1.9',
    '10.0.0.5',
    'fd12::1',
    '192.168.2.9',
    '10.0.0.6',
    'fc00::1',
  ];
  expect(tried.filter((address) => isWithinReach(address, allowed, []))).toEqual(tried.slice(0, 4));
});

test('a range is written in full', () => {
  const tried = [
    '10.0.0.0/8',
    '10.0.0.5',
    '::1',
    'fd00::/8',
    '192.168.1',
    '010.0.0.1',
    '10/8',
    '10.0.0.0/33',
    'lan',
  ];
  expect(tried.filter(isAddressRange)).toEqual(tried.slice(0, 4));
});

describe('a connection with a limited reach', () => {
  const signal = () => AbortSignal.timeout(30_000);
  const answer = (...addresses) =>
    jest.spyOn(dns, 'lookup').mockImplementationOnce(((_, __, done) =>
      done(
        null,
        addresses.map((address) => ({ address, family: 4 })),
      )) as any);

  async function listen() {
    const seen = { connections: 0, tunnels: [] as string[] };
    const server = createServer((_, response) => response.end())
      .on('connection', () => seen.connections++)
      .on('connect', (request, socket) => {
        seen.tunnels.push(request.url!);
        socket.end('HTTP/1.1 200 OK\r\n\r\n');
      });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    atEnd(() => server.close().closeAllConnections());
    return { seen, port: (server.address() as any).port };
  }

  test.each(['127.0.0.1', 'localhost', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]'])(
    'is not made to %s',
    async (host) => {
      const { seen, port } = await listen();
      await expect(
        dial(new URL(`http://${host}:${port}`), { signal: signal(), reach: [] }),
      ).rejects.toMatchObject({
        code: 'network_forbidden',
      });
      expect(seen.connections).toBe(0);
    },
  );

  test('needs every answer of DNS to be allowed', async () => {
    const { port } = await listen();
    answer('127.0.0.1', '127.0.0.2');
    const dialling = dial(new URL(`http://two.invalid:${port}`), { signal: signal(), reach: ['127.0.0.1'] });
    await expect(dialling).rejects.toMatchObject({ code: 'network_forbidden' });
  });

  test('asks a proxy for the address that was checked, and for no other', async () => {
    const { seen, port } = await listen();
    const options = { signal: signal(), proxy: new URL(`http://127.0.0.1:${port}`), reach: ['127.0.0.2'] };
    answer('127.0.0.3');
    await expect(dial(new URL('http://one.invalid'), options)).rejects.toMatchObject({
      code: 'network_forbidden',
    });
    answer('127.0.0.2');
    (await dial(new URL('http://one.invalid'), options)).destroy();
    expect(seen.tunnels).toEqual(['127.0.0.2:80']);
  });

  test('is never lent one that was made without a limit', async () => {
    const url = `http://127.0.0.1:${(await listen()).port}`;
    const get = (reach) =>
      httpSender({ url, headers: {}, reach })(new URL(url), { method: 'GET', headers: {} });
    await (await get(undefined)).body.toArray();
    await expect(get([])).rejects.toMatchObject({
      problem: { code: 'network_forbidden' },
      delivery: 'unsent',
    });
  });
});
