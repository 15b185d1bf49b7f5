import { z } from 'zod';
import { nodePlaceholdersIn } from '../../../../contracts/placeholders.js';
import { argumentsIn } from '../../../../contracts/web-request.js';
import { reason } from '../../../../platform/errors/input-reason.js';
import { invalidInput, Problem } from '../../../../platform/errors/problem.js';
import { parseServiceUrl } from '../../../../platform/http/addresses.js';
import { credentialsInUrl, MASK, maskUrl, unmask, unmaskUrl } from '../../../../platform/secrets/masking.js';
import { redactor } from '../../../../platform/secrets/redaction.js';
import { limits } from '../../../../platform/settings/limits.js';
import type { Driver } from '../../driver.js';
import { fieldText } from '../../field-text.js';
import { fillHttpTarget, fillUrl } from '../../http/filling.js';
import {
  httpTargetFields,
  maskHttpTarget,
  reviseHttpTarget,
  secretsOfHttpTarget,
} from '../../http/http-target.js';
import {
  type AuthorizationServer,
  namedServer,
  type OAuthTarget,
} from '../../http/oauth/authorization-server.js';
import { parseDocument } from './openapi/document.js';
import { documentText } from './openapi/download.js';
import { type NamedHosts, namedHostsOf, providerIn } from './openapi/named-hosts.js';
import { requestsSchema, reviseRequests } from './request-fields.js';
import { maskRequest, secretsOfRequest } from './request-secrets.js';
import { WebClient } from './web-client.js';
import { hasOwnBase, type WebConfig } from './web-config.js';

const openapiSchema = z
  .strictObject({
    url: fieldText.optional(),
    text: z.string().max(limits.inputBytes).optional().describe('JSON or YAML. It comes back as `***`.'),
  })
  .refine(
    ({ url, text }) => !url !== !text,
    reason('Give either the URL of the document or its text.', '请提供文档的网址或内容，二者选一。'),
  );

/** A plain HTTP API, with requests that a person has written, or the operations of an OpenAPI document. */
export const webDriver: Driver<WebConfig> = {
  transports: ['web'],
  fields: { ...httpTargetFields, openapi: openapiSchema.nullish(), requests: requestsSchema.nullish() },
  impliedBy: ['openapi', 'requests'],
  prose: /^openapi\.text$|^requests\.\d+\.(name|description|parameters\..*|select|failsWhen|body)$/,
  revise,
  mask: (config, plainNames) => ({
    ...config,
    ...maskHttpTarget(config, plainNames),
    openapi: config.openapi && (config.openapi.url ? { url: maskUrl(config.openapi.url) } : { text: MASK }),
    requests: config.requests?.map(maskRequest),
  }),
  fill: (config, lookup) => ({
    ...config,
    ...fillHttpTarget(config, lookup),
    openapi: config.openapi?.url ? { url: fillUrl(config.openapi.url, lookup) } : config.openapi,
    values: Object.fromEntries(nodePlaceholdersIn(config.requests).map((name) => [name, lookup(name)])),
  }),
  targetOf: (config) => (hasOwnBase(config) ? config.url : (config.openapi?.url ?? 'OpenAPI')),
  identityOf: ({ requests }) => requests?.map(({ method, path, query, body }) => [method, path, query, body]),
  createClient: (config, context) =>
    new WebClient(config, context, [...secretsOf(config), ...(context.nodeSecrets ?? [])]),
  findAuthorizationServer,
};

const secretsOf = (config: WebConfig): string[] => [
  ...secretsOfHttpTarget(config),
  ...credentialsInUrl(config.openapi?.url ?? ''),
  ...(config.requests?.flatMap(secretsOfRequest) ?? []),
];

function revise(given: Partial<WebConfig>, stored: Partial<WebConfig>): WebConfig {
  const { url = '', openapi, requests, auth } = given;
  if (!openapi && !requests?.length) throw new Problem('web_without_tools', {}, 'requests');
  if (argumentsIn([url, given.headers, auth, openapi?.url]).length)
    throw invalidInput(
      (t) =>
        t(
          'An argument can stand only in the path, query, headers or body of a request.',
          '参数只能出现在请求的路径、查询参数、请求头或请求体里。',
        ),
      'url',
    );
  const isOwn = hasOwnBase({ url });
  // A person's tokens are kept for one address, which a document could otherwise change.
  if (!isOwn && (requests?.length || auth?.type === 'oauth')) throw new Problem('base_url_needed', {}, 'url');
  const target = reviseHttpTarget(given, stored, isOwn ? undefined : url);
  return {
    transport: 'web',
    ...target,
    openapi: openapi ? reviseDocument(openapi, stored) : undefined,
    requests: requests?.length ? reviseRequests(requests, stored.requests ?? [], target) : undefined,
  };
}

/** A service that was taken for an MCP server has the document's URL as its own. */
const reviseDocument = (
  { url, text = '' }: NonNullable<WebConfig['openapi']>,
  stored: Partial<WebConfig>,
): WebConfig['openapi'] =>
  url
    ? { url: unmaskUrl(parseServiceUrl(url, 'openapi'), stored.openapi?.url ?? stored.url, 'openapi') }
    : { text: unmask(text, stored.openapi?.text, 'openapi') };

/** From its settings, or else from its document. The API itself is not asked, since any request to it may have an effect. */
async function findAuthorizationServer(
  config: WebConfig & OAuthTarget,
  notes: unknown,
): Promise<AuthorizationServer> {
  const { auth, openapi } = config;
  const document =
    (auth.tokenUrl ?? auth.issuer) || !openapi
      ? undefined
      : parseDocument(await documentText(config, redactor(secretsOf(config))), openapi.url);
  // This refuses a provider that has moved, before it gets the client's secret.
  if (document) namedHostsOf(document, config, notes as NamedHosts | undefined);
  const server = await namedServer({
    ...config,
    auth: { ...(document && providerIn(document, config)), ...auth },
  });
  if (!server) throw new Problem('provider_unnamed');
  return server;
}
