import type { Schemas } from '../../api/client';
import { parseJson } from '../../parts/json';
import { linesOf, toRecord } from '../../parts/pairs';
import { isElsewhere, unlessWithheld } from '../../parts/secret-input';
import type { WebValues } from './kinds/web/web-fields';

/** A service as its form holds it: flat, with lists and maps as lines of text. */
export interface ServiceValues
  extends
    WebValues,
    Record<
      | 'name'
      | 'description'
      | 'url'
      | 'headers'
      | 'command'
      | 'args'
      | 'env'
      | 'cwd'
      | 'user'
      | 'scope'
      | 'issuer'
      | 'tokenUrl'
      | 'authorizationUrl'
      | 'trustedCertificate',
      string
    > {
  source: 'database' | 'file';
  transport: Schemas['Service']['transport'];
  authType: Schemas['Auth']['type'] | 'none';
  /** The secret of whichever kind of sign-in is chosen. */
  auth: string;
  /** The headers or variables that it has. Those in `headers` and `env` are new. */
  entries: Entry[];
  storedUrl: string;
  isSeparate: boolean;
  signsInPerNode: boolean;
  storedDocumentUrl: string;
}

interface Entry {
  name: string;
  value: string;
  isPlain: boolean;
}

/** An argument that a line cannot hold as it is stands in JSON's quotes: an empty one, or one with line breaks or outer spaces. */
const toLine = (arg: string): string =>
  arg && arg === arg.trim() && !/[\r\n]/.test(arg) && fromLine(arg) === arg ? arg : JSON.stringify(arg);
function fromLine(line: string): string {
  const quoted = parseJson(line);
  return typeof quoted === 'string' ? quoted : line;
}

export function valuesOf(service: Partial<Schemas['Service']>): ServiceValues {
  const auth: Record<string, string | undefined> = { ...service.auth, isPerNode: undefined };
  return {
    name: service.name ?? '',
    description: service.description ?? '',
    source: 'database',
    transport: service.transport ?? 'auto',
    url: service.url ?? '',
    storedUrl: service.url ?? '',
    isSeparate: service.isSeparate ?? false,
    signsInPerNode: service.auth?.type === 'oauth' && Boolean(service.auth.isPerNode),
    entries: Object.entries({ ...service.headers, ...service.env }).map(([name, value]) => ({
      name,
      value,
      isPlain: Boolean(service.plainNames?.includes(name)),
    })),
    headers: '',
    authType: service.auth?.type ?? 'none',
    auth: auth.token ?? auth.password ?? auth.clientSecret ?? '',
    user: auth.username ?? auth.clientId ?? '',
    scope: auth.scope ?? '',
    issuer: auth.issuer ?? '',
    tokenUrl: auth.tokenUrl ?? '',
    authorizationUrl: auth.authorizationUrl ?? '',
    requests: service.requests ?? [],
    documentUrl: service.openapi?.url ?? '',
    storedDocumentUrl: service.openapi?.url ?? '',
    documentText: service.openapi?.text ?? '',
    trustedCertificate: service.trustedCertificate ?? '',
    command: service.command ?? '',
    args: service.args?.map(toLine).join('\n') ?? '',
    env: '',
    cwd: service.cwd ?? '',
  };
}

/** Whether requests now go to a server that must not get the stored secrets. Without a base URL, the document says where they go. */
export function isMoved({
  transport,
  url,
  storedUrl,
  documentUrl,
  storedDocumentUrl,
}: ServiceValues): boolean {
  if (transport !== 'web' || url.trim())
    return storedUrl ? isElsewhere(url, storedUrl) : Boolean(storedDocumentUrl);
  return Boolean(storedUrl) || isElsewhere(documentUrl, storedDocumentUrl);
}

const documentOf = ({ documentUrl, documentText }: ServiceValues): Schemas['NewService']['openapi'] =>
  documentText ? { text: documentText } : documentUrl.trim() ? { url: documentUrl } : null;

export function definitionOf(values: ServiceValues): Omit<Schemas['NewService'], 'name'> {
  const { transport, command, cwd, url, entries, isSeparate } = values;
  const kept = Object.fromEntries(
    entries.map(({ name, value }) => [name, unlessWithheld(value, isMoved(values))]),
  );
  const plainNames = entries.filter(({ isPlain }) => isPlain).map(({ name }) => name);
  if (transport === 'stdio')
    return {
      transport,
      command,
      cwd,
      args: linesOf(values.args).map(fromLine),
      env: { ...kept, ...toRecord(values.env) },
      plainNames,
      isSeparate,
    };
  return {
    transport,
    url,
    headers: { ...kept, ...toRecord(values.headers) },
    plainNames,
    isSeparate,
    auth: authOf({ ...values, auth: unlessWithheld(values.auth, isMoved(values)) }),
    trustedCertificate: values.trustedCertificate.trim() || null,
    ...(transport === 'web' && { openapi: documentOf(values), requests: values.requests }),
  };
}

function authOf({
  authType: type,
  auth: secret,
  user,
  scope,
  issuer,
  tokenUrl,
  authorizationUrl,
  signsInPerNode,
}: ServiceValues): Schemas['Auth'] | null {
  if (type === 'none') return null;
  if (type === 'bearer') return { type, token: secret };
  if (type === 'basic') return { type, username: user, password: secret };
  const client = {
    clientSecret: secret,
    scope: scope || undefined,
    issuer: issuer || undefined,
    tokenUrl: tokenUrl || undefined,
    authorizationUrl: authorizationUrl || undefined,
  };
  return type === 'oauth'
    ? { type, ...client, clientId: user || undefined, isPerNode: signsInPerNode || undefined }
    : { type, ...client, clientId: user };
}
