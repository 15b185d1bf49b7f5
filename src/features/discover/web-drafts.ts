// The drafts of web services.
import { parseQuery, toolNameFor } from '../../contracts/web-request.js';
import type { Definition } from '../../engine/state/records.js';
import { maskDefinition, reviseDefinition, UNSET_URL } from '../../engine/upstream/definition.js';
import { parseDocument } from '../../engine/upstream/drivers/web/openapi/document.js';
import { documentText } from '../../engine/upstream/drivers/web/openapi/download.js';
import type { WebConfig } from '../../engine/upstream/drivers/web/web-config.js';
import { type HttpTarget, secretsOfHttpTarget } from '../../engine/upstream/http/http-target.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Reach } from '../../platform/network/reach.js';
import { redactor } from '../../platform/secrets/redaction.js';
import { partsOfUrl } from '../config-files/curl.js';
import type { DeclaredService } from '../config-files/entry.js';
import { serviceForDocument } from '../config-files/openapi-service.js';
import type { DraftListDto } from './drafts.dto.js';

/** What a person can change of one before it is saved. */
export function webFieldsOf(
  definition: Definition,
): Pick<DraftListDto['items'][number], 'hasDocument' | 'tokenUrl' | 'baseUrl' | 'requests'> {
  const { url = '', openapi, requests, auth } = maskDefinition(definition) as Partial<WebConfig>;
  return {
    hasDocument: Boolean(openapi),
    tokenUrl:
      auth?.type === 'oauth' || auth?.type === 'client_credentials'
        ? (auth.tokenUrl ?? auth.issuer)
        : undefined,
    baseUrl: openapi && !url.startsWith(UNSET_URL) ? url : undefined,
    requests: requests ?? undefined,
  };
}

/** For a URL that was given as an MCP server's. @throws Problem */
export async function asWebService(
  service: DeclaredService,
  offer: 'openapi' | 'json',
  reach: Reach,
): Promise<DeclaredService> {
  const target = service.definition as Definition & HttpTarget;
  if (!target.url) throw new Problem('url_malformed', {}, 'text');
  if (offer === 'openapi') {
    const openapi = { url: target.url };
    const text = await documentText(
      { ...target, transport: 'web', openapi, reach },
      redactor(secretsOfHttpTarget(target)),
    );
    return serviceForDocument(parseDocument(text, target.url), openapi, target);
  }
  const { base, path, query, subject } = partsOfUrl(target.url);
  const requests = [
    { name: toolNameFor('get', subject), description: '', method: 'GET', path, query: parseQuery(query) },
  ];
  return { ...service, definition: reviseDefinition({ ...target, transport: 'web', url: base, requests }) };
}
