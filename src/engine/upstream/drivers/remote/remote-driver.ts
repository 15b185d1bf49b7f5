import type { Driver } from '../../driver.js';
import { serviceFetch } from '../../http/http-fetch.js';
import {
  headersOf,
  type HttpTarget,
  httpTargetFields,
  maskHttpTarget,
  reviseHttpTarget,
  secretsOfHttpTarget,
} from '../../http/http-target.js';
import { AccessTokens } from '../../http/oauth/access-tokens.js';
import { McpClient } from '../../mcp/mcp-client.js';
import type { Wire } from '../../mcp/wire.js';
import { SseTransport } from './sse.js';
import { type Authorize, StreamableHttpTransport } from './streamable-http.js';

interface RemoteConfig extends HttpTarget {
  transport: 'auto' | 'http' | 'sse';
}

/** An MCP server at a URL, over Streamable HTTP or SSE. */
export const remoteDriver: Driver<RemoteConfig> = {
  transports: ['auto', 'http', 'sse'],
  fields: httpTargetFields,
  impliedBy: 'url',
  revise: (given, stored) => ({ transport: given.transport, ...reviseHttpTarget(given, stored) }),
  mask: (config) => ({ ...config, ...maskHttpTarget(config) }),
  targetOf: ({ url }) => url,
  createClient: (config, context) =>
    new McpClient({
      ...context,
      wires: wiresFor(config, context.tokens),
      secrets: () => secretsOfHttpTarget(config),
    }),
};

function wiresFor(config: RemoteConfig, tokens?: AccessTokens): Wire[] {
  const { url } = config;
  const options = { url, headers: headersOf(config) };
  const authorize: Authorize | undefined = tokens && ((fetch) => tokens.authorize(fetch));
  const fetch = serviceFetch(options);
  // Some services answer a probe with 500, a reset or silence.
  const http = [true, false].map((probes) => ({
    probes,
    createTransport: () => new StreamableHttpTransport(options, authorize),
  }));
  const sse = [{ probes: false, createTransport: () => new SseTransport(url, authorize?.(fetch) ?? fetch) }];
  const auto = /\/sse\/?$/.test(new URL(url).pathname) ? [...sse, ...http] : [...http, ...sse];
  return { http, sse, auto }[config.transport];
}
