import { createServer } from 'node:http';
import { serve } from '../../support/basics.js';
import { Gateway } from '../../support/gateway.js';
import { signInWithoutBrowser, startProtectedService } from '../../support/oauth.js';

let gateway;

beforeAll(async () => {
  gateway = await Gateway.start();
});

const begin = ({ id }) => gateway.request('POST', `/api/mcp-services/${id}/sign-in`);

/** Resolves with what the sign-in asked for. */
async function signIn(service) {
  const { url } = (await begin(service)).body;
  await gateway.api('POST', '/mcp-services/signed-in', await signInWithoutBrowser(url));
  return Object.fromEntries(new URL(url).searchParams);
}

test('a sign-in registers its application type, and names the resource also when the issuer is set by hand', async () => {
  const { scripted, issuer, provider } = await startProtectedService();
  const registered = [];
  provider.on('registration_create.success', ({ oidc }) => registered.push(oidc.body.application_type));
  const service = await gateway.addService({
    url: scripted.url,
    auth: { type: 'oauth', issuer, scope: 'tools' },
  });
  expect([(await signIn(service)).resource, registered]).toEqual([scripted.url, ['native']]);
});

test('a call that lacks a scope says so, and the next sign-in asks for it too', async () => {
  const { scripted } = await startProtectedService();
  const { service, hear } = await gateway.nodeWith({ url: scripted.url, auth: { type: 'oauth' } });
  expect((await signIn(service)).scope).toBe('tools offline_access');
  await gateway.serviceWhere(service.id, ({ toolCount }) => toolCount);

  const { intercept } = scripted;
  scripted.intercept = (message, response, request) =>
    message.method === 'tools/call'
      ? response
          .writeHead(403, { 'www-authenticate': 'Bearer error="insufficient_scope", scope="doors"' })
          .end()
      : intercept(message, response, request);
  expect(await hear('echo')).toMatch(/scope doors.*Sign in again[^.]*\.$/);
  expect((await signIn(service)).scope).toBe('tools doors offline_access');
});

test.each([
  [
    'relative addresses',
    () => ({ authorization_endpoint: '/auth/authorize', token_endpoint: '/auth/token' }),
  ],
  [
    'its own URL',
    (issuer) => ({
      issuer,
      authorization_endpoint: `${issuer}/auth/authorize`,
      token_endpoint: `${issuer}/auth/token`,
    }),
  ],
])(
  'a server with no registration that gives %s, as Home Assistant does, is explained before the sign-in',
  async (_, metadataOf) => {
    const { port } = await serve(
      createServer(({ url, headers }, response) =>
        url === '/.well-known/oauth-authorization-server'
          ? response.writeHead(200, { 'content-type': 'application/json' }).end(
              JSON.stringify({
                ...metadataOf(`http://${headers.host}`),
                response_types_supported: ['code'],
              }),
            )
          : response.writeHead(url === '/api/mcp' ? 401 : 404).end(),
      ),
    );
    const service = await gateway.addService({
      url: `http://127.0.0.1:${port}/api/mcp`,
      auth: { type: 'oauth' },
    });
    expect((await begin(service)).body.detail).toContain('long-lived access token');
  },
);

test('a URL that asks for OAuth is offered a sign-in, and a plain 401 or 500 is not', async () => {
  const causeAt = async (url) => (await gateway.addService({ url })).health.cause.code;
  const answering = async (status) =>
    `http://127.0.0.1:${(await serve(createServer((_, response) => response.writeHead(status).end()))).port}/mcp`;
  expect(await causeAt((await startProtectedService()).scripted.url)).toBe('sign_in_offered');
  expect(await causeAt(await answering(401))).toBe('service_rejected');
  expect(await causeAt(await answering(500))).not.toContain('sign_in');
});

test('a cancelled sign-in can be tried again, and a working one can be signed out', async () => {
  const { scripted } = await startProtectedService();
  const { service, hear } = await gateway.nodeWith({ url: scripted.url, auth: { type: 'oauth' } });
  const state = new URL((await begin(service)).body.url).searchParams.get('state');
  const cancelled = await gateway.request('POST', '/api/mcp-services/signed-in', {
    state,
    error: 'access_denied',
  });
  expect(cancelled.body.code).toBe('sign_in_cancelled');

  await signIn(service);
  await gateway.serviceWhere(service.id, ({ toolCount }) => toolCount);
  expect(await hear('echo')).toBe('echo ran with {}');
  await gateway.api('POST', `/mcp-services/${service.id}/sign-out`);
  expect(await hear('echo')).toContain('sign in again');
});

test.each(['/reg', '/token'])("a provider's 503 at %s is named as that", async (path) => {
  const { scripted, outages } = await startProtectedService();
  const service = await gateway.addService({ url: scripted.url, auth: { type: 'oauth' } });
  outages.add(path);
  const begun = await begin(service);
  const { body } = begun.body.url
    ? await gateway.request('POST', '/api/mcp-services/signed-in', await signInWithoutBrowser(begun.body.url))
    : begun;
  expect(body).toMatchObject({ code: 'sign_in_unavailable', detail: expect.stringContaining('HTTP 503') });
});
