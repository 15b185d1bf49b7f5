import type { Schemas } from '../../api/client';
import { parseJson } from '../../parts/json';
import { isElsewhere, unlessWithheld } from '../../parts/secret-input';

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
  /** The headers or variables that it has. Those in `headers` and `env` are new. */
  entries: Entry[];
  storedUrl: string;
}

interface Entry {
  name: string;
  value: string;
  isPlain: boolean;
}

const linesOf = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
const PAIR = /^(?:export |set )?["']?([^:=："']+?)["']?\s*[:=：]\s*(.*)$/;
/** As a line of a `.env` file or of JSON has it, the quotes are not part of the value. */
const pairOf = (line: string): string[] | undefined =>
  PAIR.exec(line)
    ?.slice(1)
    .map((part) => part.replace(/^(?:"([^"]*)"|'([^']*)'|“([^“”]*)”),?$/, '$1$2$3'));
const toRecord = (text: string): Record<string, string> =>
  Object.fromEntries(linesOf(text).map((line) => pairOf(line) ?? [line, '']));

/** An argument that a line cannot hold as it is stands in JSON's quotes: an empty one, or one with line breaks or outer spaces. */
const toLine = (arg: string): string =>
  arg && arg === arg.trim() && !/[\r\n]/.test(arg) && fromLine(arg) === arg ? arg : JSON.stringify(arg);
function fromLine(line: string): string {
  const quoted = parseJson(line);
  return typeof quoted === 'string' ? quoted : line;
}

export const isPairs = (text: string): boolean => linesOf(text).every(pairOf);

export function valuesOf(service: Partial<Schemas['Service']>, isProgram: boolean): ServiceValues {
  const auth: Record<string, string | undefined> = { ...service.auth };
  return {
    name: service.name ?? '',
    description: service.description ?? '',
    source: 'database',
    transport: service.transport ?? (isProgram ? 'stdio' : 'auto'),
    url: service.url ?? '',
    storedUrl: service.url ?? '',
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
    trustedCertificate: service.trustedCertificate ?? '',
    command: service.command ?? '',
    args: service.args?.map(toLine).join('\n') ?? '',
    env: '',
    cwd: service.cwd ?? '',
  };
}

/** Whether the URL now leads to a server that must not get the stored secrets. */
export const isMoved = ({ url, storedUrl }: ServiceValues): boolean => isElsewhere(url, storedUrl);

export function definitionOf(values: ServiceValues): Omit<Schemas['NewService'], 'name'> {
  const { transport, command, cwd, url, entries } = values;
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
    };
  return {
    transport,
    url,
    headers: { ...kept, ...toRecord(values.headers) },
    plainNames,
    auth: authOf({ ...values, auth: unlessWithheld(values.auth, isMoved(values)) }),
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
