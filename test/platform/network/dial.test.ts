import dns from 'node:dns';
import { once } from 'node:events';
import { connect } from 'node:net';
import { jest } from '@jest/globals';
import { dial } from '../../../src/platform/network/dial.js';
import { atEnd, until } from '../../support/basics.js';
import { makeCertificate } from '../../support/certificate.js';
import { Gateway, startEndpoint } from '../../support/gateway.js';
import { Child } from '../../support/processes.js';
import { ScriptedService } from '../../support/scripted-service.js';

test('an address that is slow to connect is kept while the next one fails', async () => {
  // A stopped server whose queue is full drops the first packet, which is sent again after a second.
  const script = `const s = net.createServer().listen({ host: '127.0.0.1', backlog: 1, port: 0 }, () => console.log('port ' + s.address().port))`;
  const server = new Child(process.execPath, ['-e', script]);
  const [, port] = await server.printed(/port (\d+)\n/);
  server.process.kill('SIGSTOP');
  for (const filler of [0, 1].map(() => connect(Number(port), '127.0.0.1').on('error', () => {}))) {
    atEnd(() => filler.destroy());
    await once(filler, 'connect');
  }
  const addresses = ['127.0.0.1', '127.0.0.2'].map((address) => ({ address, family: 4 }));
  jest.spyOn(dns, 'lookup').mockImplementationOnce(((_, __, done) => done(null, addresses)) as any);

  const dialling = dial(new URL(`http://two.invalid:${port}`), { signal: AbortSignal.timeout(30_000) });
  setTimeout(() => server.process.kill('SIGCONT'), 500);
  const socket = await dialling;
  expect(socket.remoteAddress).toBe('127.0.0.1');
  socket.destroy();
});

describe('a self-signed certificate', () => {
  const [certificate, another] = [makeCertificate(), makeCertificate()];
  const { fingerprint } = certificate;
  const refusal = {
    code: 'tls_failed',
    params: { fingerprint },
    message: expect.stringContaining(fingerprint),
  };
  let gateway;

  beforeAll(async () => {
    gateway = await Gateway.start();
  });

  test('is shown, and then trusted for one service and no other, until it is replaced', async () => {
    const scripted = await ScriptedService.start(['echo'], certificate);
    const { service, hear } = await gateway.nodeWith({ url: scripted.url });
    expect([service.health.cause, scripted.received]).toMatchObject([refusal, []]);

    const pasted = `sha256 Fingerprint=${fingerprint.toLowerCase()}\n`;
    await gateway.api('PATCH', `/mcp-services/${service.id}`, { trustedCertificate: pasted });
    await gateway.serviceWhere(service.id, ({ toolCount }) => toolCount);
    expect(await hear('echo')).toBe('echo ran with {}');
    expect((await gateway.addService({ url: scripted.url })).health.cause).toMatchObject(refusal);

    await scripted.stop();
    await Object.assign(scripted, { tls: another }).listen();
    await until(async () => (await hear('echo')).includes(another.fingerprint));
    expect(scripted.runs).toHaveLength(1);
  });

  test('is shown, and then trusted for one node and no other', async () => {
    const endpoint = await startEndpoint('cloud', 0, certificate);
    const [trusting, other] = await Promise.all(
      ['a', 'b'].map((token) => gateway.addNode({ address: endpoint.agent(token).address })),
    );
    expect((await gateway.nodeWhere(trusting.id, ({ lastError }) => lastError)).lastError).toMatchObject(
      refusal,
    );
    await gateway.api('PATCH', `/mcp-servers/${trusting.id}`, { trustedCertificate: fingerprint });
    await gateway.nodeWhere(trusting.id, ({ status }) => status === 'connected');
    await gateway.api('POST', `/mcp-servers/${other.id}/restart`);
    expect((await gateway.nodeWhere(other.id, ({ lastError }) => lastError)).lastError).toMatchObject(
      refusal,
    );

    const { status, body } = await gateway.request('PATCH', `/api/mcp-servers/${other.id}`, {
      trustedCertificate: 'AB:CD',
    });
    expect([status, body.detail]).toEqual([400, expect.stringContaining('64 hexadecimal digits')]);
  });
});
