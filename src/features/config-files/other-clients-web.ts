// The web services of other bridges, in our shape.
import { isRecord, type JsonObject, listIn, recordIn, textOf } from '../../contracts/json.js';
import { COZE_URL, cozeRequest } from './workflows.js';
import type { WebRequest } from '../../contracts/web-request.js';

/** Whether an entry has xiaozhi-mcphub's shape of an OpenAPI service. */
export const isHubOpenApi = ({ openapi }: JsonObject): boolean =>
  isRecord(openapi) && ['schema', 'security', 'version'].some((key) => key in openapi);

/** The fields to put over such an entry. A sign-in that cannot be carried over stays under its dotted key, to be named. */
export function hubOpenApi(entry: JsonObject): JsonObject {
  const { url, schema, security, version, ...rest } = recordIn(entry.openapi);
  const signIn = signInOf(recordIn(security));
  const { headers, query, ...fields } = signIn ?? { 'openapi.security': security };
  const base = textOf(entry.url);
  return {
    ...fields,
    ...(Boolean(headers) && { headers: { ...recordIn(entry.headers), ...recordIn(headers) } }),
    ...(Boolean(query) && { url: `${base}${base.includes('?') ? '&' : '?'}${textOf(query)}` }),
    openapi: { ...rest, ...(url ? { url } : { text: JSON.stringify(schema) }) },
  };
}

function signInOf({
  type = 'none',
  apiKey,
  http,
  oauth2,
  openIdConnect,
}: JsonObject): JsonObject | undefined {
  if (type === 'none') return {};
  if (type === 'apiKey') {
    const { name, in: place, value } = recordIn(apiKey);
    const pair = `${textOf(name)}=${textOf(value).includes('${') ? textOf(value) : encodeURIComponent(textOf(value))}`;
    return place === 'query'
      ? { query: pair }
      : { headers: place === 'cookie' ? { Cookie: pair } : { [textOf(name)]: value } };
  }
  const { scheme, credentials } = recordIn(http);
  if (type === 'http' && scheme === 'basic')
    return { headers: { Authorization: `Basic ${textOf(credentials)}` } };
  if (type === 'http')
    return scheme === 'bearer' ? { auth: { type: 'bearer', token: credentials } } : undefined;
  const { tokenUrl, clientId, clientSecret, scopes, token } = recordIn(
    type === 'oauth2' ? oauth2 : openIdConnect,
  );
  if (tokenUrl && clientId)
    return {
      auth: {
        type: 'client_credentials',
        tokenUrl,
        clientId,
        clientSecret,
        scope: listIn(scopes).join(' ') || undefined,
      },
    };
  return token ? { auth: { type: 'bearer', token } } : undefined;
}

/** xiaozhi-client's `customMCP` as one service. Its `mcp` handlers only mirror the tools of its other services. */
export function cozeTools({ customMCP, platforms }: JsonObject): { entry?: JsonObject; leftOut: string[] } {
  const requests: WebRequest[] = [];
  const leftOut: string[] = [];
  for (const { name, description = '', inputSchema, handler } of listIn(recordIn(customMCP).tools).map(
    recordIn,
  )) {
    const { type, platform, config } = recordIn(handler);
    const id = recordIn(config).workflow_id;
    if (type === 'proxy' && platform === 'coze' && id)
      requests.push(
        cozeRequest(
          { name: textOf(name), description: textOf(description), parameters: recordIn(inputSchema) },
          id,
        ),
      );
    else if (type !== 'mcp') leftOut.push(textOf(name));
  }
  const token = recordIn(recordIn(platforms).coze).token || '${COZE_TOKEN}';
  return {
    entry: requests.length ? { url: COZE_URL, auth: { type: 'bearer', token }, requests } : undefined,
    leftOut,
  };
}
