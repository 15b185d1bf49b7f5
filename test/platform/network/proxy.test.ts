import { createServer, request as forward } from 'node:http';
import { proxyFor } from '../../../src/platform/network/proxy.js';
import { serve } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';
import { ScriptedService } from '../../support/scripted-service.js';

test.each([
  ['192.168.0.0/16', 'http://192.168.1.5:8123', true],
  ['192.168.0.0/16', 'http://192.169.1.5', false],
  ['localhost, 10.*', 'ws://10.1.2.3', true],
  ['fd00::/8', 'http://[fd12::1]', true],
  ['::1', 'http://[::1]:80', true],
  ['home.example', 'https://nas.home.example', true],
  ['home.example', 'https://myhome.example', false],
  ['.home.example', 'wss://home.example', true],
  ['*.home.example', 'https://nas.home.example', true],
  ['nas:8080', 'http://nas:8080', true],
  ['nas:8080', 'http://nas', false],
  ['10.0.0.0/99,,/', 'http://10.0.0.1', false],
  ['*', 'https://any.example', true],
])('NO_PROXY=%s exempts %s: %s', (NO_PROXY, url, isExempt) => {
  expect(proxyFor(new URL(url), { ALL_PROXY: 'http://proxy:3128', NO_PROXY })?.host).toBe(
    isExempt ? undefined : 'proxy:3128',
  );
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
