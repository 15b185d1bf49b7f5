// Every environment variable that is a setting. A test holds the manual and the deployment files to this list.
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { z } from 'zod';
import { PACKAGES } from '../../contracts/packages.js';
import { isAddressRange } from '../network/reach.js';

export interface EnvironmentVariable {
  type: z.ZodType;
  /** It is written as a user would write it, and parsed in the same way. */
  default?: string;
  /** The manual shows this, so it may hold Markdown. */
  help: string;
}

const text = z.string();
const path = text.transform((value) => resolve(value.replace(/^~(?=$|[\\/])/, () => homedir())));
const whole = (min: number, max: number): z.ZodType<number> => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error });
};
const ms = whole(1, 86_400_000);
const webUrl = z.url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL' });
const flag = z.stringbool('must be true or false');
const ranges = text
  .transform((list) => list.split(/[\s,;]+/).filter(Boolean))
  .refine((list) => list.every(isAddressRange), 'must be ranges or addresses, as in 192.168.1.0/24,10.0.0.5');

export const ENVIRONMENT_VARIABLES = {
  SWITCHBOARD_HOME: {
    type: path,
    default: '~/.switchboard',
    help: 'the folder for the embedded database, its backups, `secret.key` and `.agents/.mcp.json`',
  },
  SWITCHBOARD_HOST: { type: text, default: '127.0.0.1', help: 'the address to listen on' },
  SWITCHBOARD_PORT: { type: whole(0, 65_535), default: '8787', help: 'the port to listen on' },
  SWITCHBOARD_PUBLIC_URL: { type: webUrl, help: 'the address at which people reach the gateway' },
  SWITCHBOARD_APPS_ORIGIN: {
    type: webUrl.transform((url) => new URL(url).origin),
    help: 'a second host name for the same port, which lets [Apps](hosts-and-apps.md) ask for permissions',
  },
  DATABASE_URL: {
    type: text.regex(/^postgres(ql)?:\/\//, 'must start with postgres://'),
    help: 'Postgres 15 or later, in place of the embedded database',
  },
  SWITCHBOARD_API_KEY: { type: text, help: 'a key for scripts, which acts for the first admin' },
  SWITCHBOARD_SECRET_KEY: {
    type: text.min(32, 'must have 32 or more characters'),
    help: 'encrypts stored secrets; 32 or more characters. Without it, `secret.key` is generated',
  },
  SWITCHBOARD_BACKUP_PASSPHRASE: {
    type: text,
    help: 'for `backup` and `restore`, which otherwise ask; 8 or more characters',
  },
  SWITCHBOARD_LOG_LEVEL: {
    type: z.enum(['debug', 'info', 'warn', 'error'], 'must be debug, info, warn or error'),
    default: 'info',
    help: '`debug`, `info`, `warn` or `error`',
  },
  SWITCHBOARD_PACKAGE: {
    type: z.enum(PACKAGES, `must be one of ${PACKAGES.join(', ')}`),
    help: 'each [package](deployment.md) sets this itself, so that the dashboard can say where its log is',
  },
  MCP_ENDPOINT: { type: text, help: 'endpoint addresses, separated by commas or spaces' },
  MCP_CONFIG: {
    type: path,
    help: 'a config file with endpoint addresses and services; the last one is remembered',
  },
  SWITCHBOARD_REGISTRY_URL: {
    type: text.regex(/^(off$|https?:\/\/\S+$)/i, 'must be an http:// or https:// URL, or off'),
    default: 'https://registry.modelcontextprotocol.io',
    help: 'the [MCP Registry](adding-services.md#the-mcp-registry) that a search asks, or `off`',
  },
  SWITCHBOARD_ALLOW_STDIO: {
    type: flag,
    default: 'true',
    help: '`false` refuses programs that are added over the API',
  },
  SWITCHBOARD_MEMBER_NETWORKS: {
    type: ranges,
    help: 'the private ranges or addresses that [members](security.md#members) may reach, as in `192.168.1.0/24,10.0.0.5`',
  },
  SWITCHBOARD_TRUSTED_PROXIES: {
    type: ranges.refine(
      (list) => !list.some((range) => /\/0+$/.test(range)),
      'must name your proxy, since with /0 anyone could claim any address',
    ),
    help: 'the addresses or ranges of your [reverse proxy](logins.md#behind-a-proxy)',
  },

  SWITCHBOARD_RETRY_FIRST_MS: {
    type: ms,
    default: '1000',
    help: 'the first pause between quick attempts to connect',
  },
  SWITCHBOARD_RETRY_LONGEST_MS: { type: ms, default: '30000', help: 'the longest such pause' },
  SWITCHBOARD_RETRY_ATTEMPTS: { type: whole(1, 1000), default: '10', help: 'how many quick attempts' },
  SWITCHBOARD_RETRY_SLOW_MS: { type: ms, default: '60000', help: 'the pause after the quick attempts' },
  SWITCHBOARD_STABLE_MS: {
    type: ms,
    default: '30000',
    help: 'how long a connection must hold to reset the count',
  },
  SWITCHBOARD_PING_MS: { type: ms, default: '20000', help: 'between WebSocket pings' },
  SWITCHBOARD_PROBE_MS: {
    type: ms,
    default: '60000',
    help: "between [checks of a relay's connection](nodes.md#staying-connected)",
  },
  SWITCHBOARD_CONNECT_TIMEOUT_MS: {
    type: ms,
    default: '15000',
    help: "for connecting to an endpoint, and for a service's handshake, list or ping",
  },
  SWITCHBOARD_SETTLE_MS: {
    type: ms,
    default: '1000',
    help: 'from the last edit until a node reconnects with its new tools',
  },
  SWITCHBOARD_HEALTH_CHECK_MS: { type: ms, default: '30000', help: 'between checks of a service' },
  SWITCHBOARD_SYNC_MS: { type: ms, default: '600000', help: 'between readings of an unchanged catalog' },
  SWITCHBOARD_NODE_PROGRAMS: {
    type: whole(1, 10_000),
    default: '16',
    help: 'how many programs nodes may have [of their own](profiles.md#separate-state)',
  },
  SWITCHBOARD_NODE_CONNECTIONS: {
    type: whole(1, 1_000_000),
    default: '1000',
    help: 'how many connections they may have of their own',
  },
  SWITCHBOARD_IDLE_MS: {
    type: ms,
    default: '300000',
    help: "until a node's own connection or program is closed, and the embedded database [sleeps](performance.md#asleep-and-awake)",
  },

  SWITCHBOARD_OIDC_ISSUER: {
    type: webUrl,
    help: "the provider's URL. Set it and the client's id to turn it on",
  },
  SWITCHBOARD_OIDC_CLIENT_ID: { type: text, help: 'the id of the client that you registered' },
  SWITCHBOARD_OIDC_CLIENT_SECRET: { type: text, help: 'left out for a public client' },
  SWITCHBOARD_OIDC_NAME: { type: text, help: "what the button calls it, in place of the issuer's host" },
  SWITCHBOARD_OIDC_SCOPES: {
    type: text,
    default: 'profile',
    help: 'asked for beside `openid`. Add the one that gives your roles claim',
  },
  SWITCHBOARD_OIDC_REGISTRATION: {
    type: flag,
    default: 'false',
    help: '`true` gives an account to anyone who can log in there',
  },
  SWITCHBOARD_OIDC_ROLES_CLAIM: {
    type: text,
    help: 'the claim that gives roles. Without it, admins choose them under **Users**',
  },
  SWITCHBOARD_OIDC_ADMIN_ROLE: {
    type: text,
    default: 'switchboard-admin',
    help: 'the value of that claim that makes an admin',
  },
  SWITCHBOARD_OIDC_VIEWER_ROLE: {
    type: text,
    default: 'switchboard-viewer',
    help: 'the one that makes a viewer',
  },
  SWITCHBOARD_OIDC_MEMBER_ROLE: {
    type: text,
    help: 'if set, someone who has none of the three cannot log in',
  },
} satisfies Record<string, EnvironmentVariable>;

export type SettingName = keyof typeof ENVIRONMENT_VARIABLES;

/** A variable that has no default may have no value. */
export type ValueOf<Name extends SettingName> =
  | z.infer<(typeof ENVIRONMENT_VARIABLES)[Name]['type']>
  | ((typeof ENVIRONMENT_VARIABLES)[Name] extends { default: string } ? never : undefined);
