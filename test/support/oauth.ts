import { createServer } from 'node:http';
import { jest } from '@jest/globals';
import Provider from 'oidc-provider';
import { serve } from './basics.js';
import { ScriptedService } from './scripted-service.js';

/** An MCP service that takes only tokens from a real authorization server, which rotates refresh tokens. */
export async function startProtectedService() {
  const scripted = await ScriptedService.start();
  const server = createServer();
  const issuer = `http://127.0.0.1:${(await serve(server)).port}`;
  // It warns that its development defaults are not for production.
  jest.spyOn(console, 'warn').mockImplementation(() => {});
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: 'robot',
        client_secret: 'robot-secret',
        grant_types: ['client_credentials'],
        redirect_uris: [],
        response_types: [],
      },
    ],
    scopes: ['openid', 'offline_access', 'tools', 'doors'],
    rotateRefreshToken: true,
    cookies: { keys: ['for tests'] },
    ttl: Object.fromEntries(
      ['AccessToken', 'ClientCredentials', 'Grant', 'IdToken', 'Interaction', 'RefreshToken', 'Session'].map(
        (kind) => [kind, 3600],
      ),
    ),
    features: {
      registration: { enabled: true },
      clientCredentials: { enabled: true },
      resourceIndicators: { enabled: true, getResourceServerInfo: () => ({ scope: 'tools doors' }) },
    },
  });
  /** Paths at which a proxy answers for it. */
  const outages = new Set();
  const callback = provider.callback();
  server.on('request', (request, response) =>
    outages.has(request.url) ? response.writeHead(503).end('<html>Busy</html>') : callback(request, response),
  );

  const accepted = new Set();
  const grants = [];
  /** By the header that carries their token. */
  const people = new Map();
  const refreshTokens = [];
  provider.on('grant.success', ({ oidc, body }) => {
    grants.push(oidc.params.grant_type);
    people.set(`Bearer ${body.access_token}`, oidc.account?.accountId);
    accepted.add(`Bearer ${body.access_token}`);
  });
  provider.on('refresh_token.saved', (token) => refreshTokens.push(token));

  const metadataUrl = scripted.url.replace('/mcp', '/about-this-resource');
  scripted.intercept = (_, response, request) => {
    if (request.url === '/about-this-resource') {
      return response.writeHead(200, { 'content-type': 'application/json' }).end(
        JSON.stringify({
          resource: scripted.url,
          authorization_servers: [issuer],
          scopes_supported: ['tools'],
        }),
      );
    }
    return (
      !accepted.has(request.headers.authorization) &&
      response.writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${metadataUrl}"` }).end()
    );
  };

  return {
    scripted,
    issuer,
    provider,
    grants,
    accepted,
    outages,
    people,
    revokeGrant: async () => {
      accepted.clear();
      for (const token of refreshTokens) await token.destroy();
    },
  };
}

/** Logs in and consents on the authorization server's own pages. Resolves with the query that it sends back. */
export async function signInWithoutBrowser(url, login = 'mei') {
  const cookies = new Map();
  const visit = async (target, form?) => {
    const headers = { cookie: [...cookies.values()].join('; ') };
    const response = await fetch(target, {
      redirect: 'manual',
      headers,
      ...(form && { method: 'POST', body: new URLSearchParams(form) }),
    });
    for (const cookie of response.headers.getSetCookie())
      cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    return new URL(response.headers.get('location'), target);
  };
  let next = await visit(url);
  for (const form of [{ prompt: 'login', login, password: 'any' }, { prompt: 'consent' }])
    next = await visit(await visit(next, form));
  return Object.fromEntries(next.searchParams);
}
