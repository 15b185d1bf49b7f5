import querystring from 'node:querystring';
import { z } from 'zod';
import { Problem } from '../../platform/errors/problem.js';
import { parseServiceUrl } from '../../platform/http/addresses.js';
import {
  credentialsInArgs,
  credentialsInUrl,
  credentialsInValues,
  MASK,
  maskArgs,
  maskUrl,
  maskValues,
  unmask,
  unmaskArgs,
  unmaskUrl,
  unmaskValues,
} from '../../platform/secrets/masking.js';
import { sharedEnvironment } from '../../platform/settings/env-file.js';

export const DEFAULT_TIMEOUT_MS = 300_000;

const text = z
  .string()
  .max(65_536)
  .refine((value) => !value.includes('\0'), 'Text cannot hold a NUL character.');
const headerValue = z
  .string()
  .trim()
  .regex(/^[\t\x20-\x7e]*$/, 'A header or a key holds only printable ASCII characters.');
const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/);

const oauthClient = z.object({
  clientId: text.optional().describe('Left out, the gateway registers itself.'),
  clientSecret: text.optional(),
  scope: text.optional(),
  issuer: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('The authorization server, where the service does not name it.'),
});

const authSchema = z
  .discriminatedUnion('type', [
    z.object({ type: z.literal('bearer'), token: headerValue.optional() }),
    z.object({ type: z.literal('basic'), username: text, password: text.optional() }),
    oauthClient.extend({ type: z.literal('oauth') }),
    oauthClient.extend({ type: z.literal('client_credentials'), clientId: text.min(1) }),
  ])
  .meta({ id: 'Auth' });
export type HttpAuth = z.infer<typeof authSchema>;

export const definitionSchema = z.object({
  transport: z.enum(['auto', 'http', 'sse', 'stdio']).describe('`auto` tries Streamable HTTP and SSE.'),
  url: text.optional(),
  headers: z
    .record(headerName, headerValue, {
      error: (issue) =>
        issue.code === 'invalid_key' ? 'A header name holds only letters, digits and dashes.' : undefined,
    })
    .optional(),
  auth: authSchema.nullish(),
  command: text.optional(),
  args: z.array(text).optional(),
  env: z.record(text, text).optional(),
  envFile: text.optional().describe('A .env file with more variables for the program.'),
  cwd: text.optional(),
  timeoutMs: z.int().min(1).max(86_400_000).describe('How long a call may run.'),
  toolsOff: z.array(text).optional().describe('Tools that no node gets.'),
  toolDescriptions: z
    .record(text, text)
    .optional()
    .describe("Descriptions that replace the service's own, for every node."),
});

export type DefinitionInput = Partial<z.infer<typeof definitionSchema>>;
type Common = Pick<DefinitionInput, 'toolsOff' | 'toolDescriptions'> & { timeoutMs: number };

export interface HttpDefinition extends Common {
  transport: 'auto' | 'http' | 'sse';
  url: string;
  headers: Record<string, string>;
  auth?: HttpAuth;
}

export interface StdioDefinition extends Common {
  transport: 'stdio';
  command: string;
  args: string[];
  env: Record<string, string>;
  envFile?: string;
  cwd?: string;
}

/** How to reach a service. It is sealed whole. */
export type Definition = HttpDefinition | StdioDefinition;

/** Makes a definition from what a user gave. What they left out or left masked comes from the stored one. */
export function reviseDefinition(edit: DefinitionInput, stored: DefinitionInput = {}): Definition {
  const given = { ...stored, ...edit };
  const common = {
    timeoutMs: given.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    toolsOff: given.toolsOff,
    toolDescriptions: given.toolDescriptions,
  };
  const implied = edit.command
    ? 'stdio'
    : edit.url && stored.transport === 'stdio'
      ? 'auto'
      : stored.transport;
  const transport = edit.transport ?? implied ?? 'auto';

  if (transport === 'stdio') {
    if (!given.command?.trim()) throw new Problem('command_required', {}, 'command');
    const command = unmaskArgs(wordsOf(given.command), wordsOf(stored.command ?? '')).join(' ');
    const args = unmaskArgs(given.args ?? [], stored.args ?? []);
    const env = unmaskValues(given.env ?? {}, stored.env, 'env');
    return asStored({
      transport,
      command,
      args,
      env,
      envFile: given.envFile || undefined,
      cwd: given.cwd || undefined,
      ...common,
    });
  }
  const url = unmaskUrl(parseServiceUrl(given.url ?? ''), stored.url, 'url');
  const headers = unmaskValues(given.headers ?? {}, stored.headers, 'headers');
  return asStored({
    transport,
    url,
    headers,
    auth: given.auth ? reviseAuth(given.auth, stored.auth) : undefined,
    ...common,
  });
}

/** A command may be a whole line. Quotes stay with their words. */
const wordsOf = (command: string): string[] => command.match(/(?:"[^"]*"?|[^\s"])+/g) ?? [];

/** Without its undefined fields, so that it compares equal to what comes back from the database. */
const asStored = (definition: Definition): Definition => JSON.parse(JSON.stringify(definition)) as Definition;

const SECRET_FIELDS = {
  bearer: 'token',
  basic: 'password',
  oauth: 'clientSecret',
  client_credentials: 'clientSecret',
} as const;

const secretOf = (auth?: HttpAuth | null): string | undefined =>
  auth ? (auth as Record<string, string>)[SECRET_FIELDS[auth.type]] : undefined;
const withSecret = (auth: HttpAuth, secret: string | undefined): HttpAuth => ({
  ...auth,
  [SECRET_FIELDS[auth.type]]: secret,
});

function reviseAuth(edit: HttpAuth, stored?: HttpAuth | null): HttpAuth {
  const kept = stored?.type === edit.type ? secretOf(stored) : undefined;
  const secret = unmask(secretOf(edit) ?? kept ?? '', kept, 'auth').replace(/^Bearer +/i, '');
  if (!secret && (edit.type === 'bearer' || edit.type === 'client_credentials'))
    throw new Problem('secret_required', {}, 'auth');
  return withSecret(edit, secret || undefined);
}

export function maskDefinition(definition: Definition): Definition {
  if (definition.transport === 'stdio') {
    return {
      ...definition,
      command: maskArgs(wordsOf(definition.command)).join(' '),
      args: maskArgs(definition.args),
      env: maskValues(definition.env),
    };
  }
  const { url, headers, auth } = definition;
  return {
    ...definition,
    url: maskUrl(url),
    headers: maskValues(headers),
    auth: auth && withSecret(auth, secretOf(auth) && MASK),
  };
}

/** The headers that every request carries, with fixed credentials among them. */
export function headersOf({ url, headers, auth }: HttpDefinition): Record<string, string> {
  const { username, password } = new URL(url);
  const basic =
    auth?.type === 'basic'
      ? `${auth.username}:${auth.password ?? ''}`
      : username && querystring.unescape(`${username}:${password}`);
  const authorization =
    auth?.type === 'bearer'
      ? `Bearer ${auth.token}`
      : basic && `Basic ${Buffer.from(basic).toString('base64')}`;
  const all = new Headers(headers);
  if (authorization) all.set('authorization', authorization);
  return Object.fromEntries(all);
}

export const environmentOf = ({ env, envFile }: StdioDefinition): Record<string, string> => ({
  ...sharedEnvironment(envFile),
  PYTHONUTF8: '1',
  ...env,
});

/** Every secret that the service is given, and so might echo. */
export const credentialsIn = (definition: Definition): string[] =>
  definition.transport === 'stdio'
    ? [
        ...credentialsInArgs([...wordsOf(definition.command), ...definition.args]),
        ...credentialsInValues(environmentOf(definition)),
      ]
    : [
        ...credentialsInUrl(definition.url),
        ...credentialsInValues(headersOf(definition)),
        secretOf(definition.auth) ?? '',
      ];
