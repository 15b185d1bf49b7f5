import { createServer, request as forward } from 'node:http';
import { proxyFor } from '../../../src/platform/network/proxy.js';
import { serve } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';
import { addPerson } from '../../support/people.js';
import { ScriptedService } from '../../support/scripted-service.js';
import { startWebApi } from '../../support/web-api.js';

test.each([
  ['203.0.0.0/16', 'http://203.0.113.5:8123', true],
  ['203.0.0.0/16', 'http://198.51.100.5', false],
  ['localhost, 203.*', 'ws://203.0.113.5', true],
  ['2001:db8::/32', 'http://[2001:db8::1]', true],
  ['2001:db8::1', 'http://[2001:db8::1]:80', true],
  ['home.example', 'https://nas.home.example', true],
  ['home.example', 'https://myhome.example', false],
  ['.home.example', 'wss://home.example', true],
  ['*.home.example', 'https://nas.home.example', true],
  ['nas.example:8080', 'http://nas.example:8080', true],
  ['nas.example:8080', 'http://nas.example', false],
  ['203.0.113.0/99,,/', 'http://203.0.113.1', false],
  ['*', 'https://any.example', true],
])('NO_PROXY=%s exempts %s: %s', (NO_PROXY, url, isExempt) => {
  expect(proxyFor(new URL(url), { ALL_PROXY: 'http://proxy:3128', NO_PROXY })?.host).toBe(
    isExempt ? undefined : 'proxy:3128',
  );
});

const proxyOf = (host) => proxyFor(new URL(`http://${host}:8123`), { HTTP_PROXY: 'http://proxy:3128' })?.host;

test.each([
  '127.0.0.1',
  '127.8.9.1',
  '0.0.0.0',
  '10.1.2.3',
  '172.31.0.1',
  '192.168.1.5',
  '169.254.3.4',
  '100.64.0.1',
  '[::1]',
  '[fd12::1]',
  '[fe80::1]',
  '[::ffff:192.168.1.5]',

  'localhost',
  'apps.localhost',
  'homeassistant.local',
  'localhost.localdomain',
  'nas.home',
  'HomeAssistant.Local.',
  'nas.lan',
  'nas.home.arpa',
  'host.docker.internal',
  'nas',
])('%s is local, and gets no proxy', (host) => {
  expect(proxyOf(host)).toBeUndefined();
});

test.each(['172.32.0.1', '198.18.0.1', '[2001:db8::1]', 'local.example', 'nas.lan.example', 'my.plan'])(
  '%s is not local, and gets the proxy',
  (host) => {
    expect(proxyOf(host)).toBe('proxy:3128');
  },
);

test('a proxy sees nothing of a service on loopback, which a member still cannot reach', async () => {
  const [scripted, proxy] = await Promise.all([ScriptedService.start(), startWebApi()]);
  const gateway = await Gateway.start({ HTTP_PROXY: proxy.url });
  const { health } = await gateway.addService({ url: scripted.url });
  expect([health.state, proxy.received]).toEqual(['up', []]);
  const member = await addPerson(gateway);
  expect((await member.addService({ url: scripted.url })).health.cause.code).toBe('network_forbidden');
});

test("a proxy that is given without a scheme works, and its refusals are named as the proxy's", async () => {
  const scripted = await ScriptedService.start();
  // The names exist only at the proxy. One that holds a number gets it as the status.
  const statusFor = ({ url }) => Number(/status-(\d+)/.exec(url)?.[1]);
  const proxy = createServer((request, response) => {
    if (statusFor(request as any)) return void response.writeHead(statusFor(request as any)).end();
    const { method, headers } = request;
    request.pipe(
      forward(scripted.url, { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      ).on('error', () => {}),
    );
  }).on('connect', (request: any, socket) => socket.end(`HTTP/1.1 ${statusFor(request)} No\r\n\r\n`));
  const address = `me:made-up-password@127.0.0.1:${(await serve(proxy)).port}`;
  const gateway = await Gateway.start({ HTTP_PROXY: address, HTTPS_PROXY: address });

  const { hear } = await gateway.nodeWith({ url: 'http://service.invalid/mcp' });
  expect(await hear('echo')).toBe('echo ran with {}');
  for (const [status, code] of [
    [407, 'proxy_rejected'],
    [502, 'proxy_failed'],
  ]) {
    for (const secure of ['', 's']) {
      const { health } = await gateway.addService({ url: `http${secure}://status-${status}.invalid/mcp` });
      const { id } = await gateway.addNode({
        address: `ws${secure}://status-${status}.invalid/mcp/?token=a`,
      });
      const { lastError: cause } = await gateway.nodeWhere(id, (node) => node.lastError);
      expect([health.cause.code, cause.code]).toEqual([code, code]);
    }
  }
  expect(gateway.child.output).not.toContain('made-up-password');
});
