import type { Schemas } from '../../api/client';

/** A service as its form holds it: flat, with lists and maps as lines of text. */
export interface ServiceValues extends Record<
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
  | 'trustedCertificate',
  string
> {
  source: 'database' | 'file';
  transport: Schemas['Service']['transport'];
  authType: Schemas['Auth']['type'] | 'none';
  /** The secret of whichever kind of sign-in is chosen. */
  auth: string;
}

const toLines = (record: Record<string, string> = {}, sign: string): string =>
  Object.entries(record)
    .map((pair) => pair.join(sign))
    .join('\n');
const linesOf = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
const pairOf = (line: string): string[] | undefined => /^([^:=：]+?)\s*[:=：]\s*(.*)$/.exec(line)?.slice(1);
const toRecord = (text: string): Record<string, string> =>
  Object.fromEntries(linesOf(text).map((line) => pairOf(line) ?? [line, '']));

export const isPairs = (text: string): boolean => linesOf(text).every(pairOf);

export function valuesOf(service: Partial<Schemas['Service']>, isProgram: boolean): ServiceValues {
  const auth: Record<string, string | undefined> = { ...service.auth };
  return {
    name: service.name ?? '',
    description: service.description ?? '',
    source: 'database',
    transport: service.transport ?? (isProgram ? 'stdio' : 'auto'),
    url: service.url ?? '',
    headers: toLines(service.headers, ': '),
    authType: service.auth?.type ?? 'none',
    auth: auth.token ?? auth.password ?? auth.clientSecret ?? '',
    user: auth.username ?? auth.clientId ?? '',
    scope: auth.scope ?? '',
    issuer: auth.issuer ?? '',
    trustedCertificate: service.trustedCertificate ?? '',
    command: service.command ?? '',
    args: service.args?.join('\n') ?? '',
    env: toLines(service.env, '='),
    cwd: service.cwd ?? '',
  };
}

export function definitionOf(values: ServiceValues): Omit<Schemas['NewService'], 'name'> {
  const { transport, command, cwd, url } = values;
  if (transport === 'stdio')
    return { transport, command, cwd, args: linesOf(values.args), env: toRecord(values.env) };
  return {
    transport,
    url,
    headers: toRecord(values.headers),
    auth: authOf(values),
    trustedCertificate: values.trustedCertificate.trim() || null,
  };
}

function authOf({
  authType: type,
  auth: secret,
  user,
  scope,
  issuer,
}: ServiceValues): Schemas['Auth'] | null {
  if (type === 'none') return null;
  if (type === 'bearer') return { type, token: secret };
  if (type === 'basic') return { type, username: user, password: secret };
  const client = { clientSecret: secret, scope: scope || undefined, issuer: issuer || undefined };
  return type === 'oauth'
    ? { type, ...client, clientId: user || undefined }
    : { type, ...client, clientId: user };
}
