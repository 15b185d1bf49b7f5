import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { StartupError } from '../errors/problem.js';
import { isAddressRange } from '../network/reach.js';

export type Environment = Record<string, string | undefined>;

const text = z.string();
const path = text.transform((value) => resolve(value.replace(/^~(?=$|[\\/])/, homedir())));
const whole = (min: number, max: number): z.ZodType<number> => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error });
};
const milliseconds = whole(1, 86_400_000);
const webUrl = z.url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL' });
const flag = z.stringbool('must be true or false');
const ranges = text
  .transform((list) => list.split(/[\s,;]+/).filter(Boolean))
  .refine((list) => list.every(isAddressRange), 'must be ranges or addresses, as in 192.168.1.0/24,10.0.0.5');

export interface OidcSettings {
  /** Without a slash at its end. */
  issuer: string;
  clientId: string;
  clientSecret?: string;
  /** For the button. */
  name: string;
  scopes: string;
  allowsRegistration: boolean;
  /** Unset, roles are chosen in the dashboard. */
  rolesClaim?: string;
  /** The value of that claim that gives each role. Without one for members, everyone else is one. */
  roles: { admin: string; viewer: string; member?: string };
}

/** Everything that the environment and the flags decide, checked once. docs/settings.md describes each. */
export class Settings {
  private readonly faults: string[] = [];

  readonly home = this.read('SWITCHBOARD_HOME', path) ?? join(homedir(), '.switchboard');
  readonly host = this.read('SWITCHBOARD_HOST', text) ?? '127.0.0.1';
  readonly port = this.read('SWITCHBOARD_PORT', whole(0, 65_535)) ?? 8787;
  readonly publicUrl = this.read('SWITCHBOARD_PUBLIC_URL', webUrl)?.replace(/\/+$/, '');
  readonly appsOrigin = this.read(
    'SWITCHBOARD_APPS_ORIGIN',
    webUrl.transform((url) => new URL(url).origin),
  );
  readonly databaseUrl = this.read(
    'DATABASE_URL',
    text.regex(/^postgres(ql)?:\/\//, 'must start with postgres://'),
  );
  readonly apiKey = this.read('SWITCHBOARD_API_KEY', text);
  readonly secretKey = this.read('SWITCHBOARD_SECRET_KEY', text.min(32, 'must have 32 or more characters'));
  readonly backupPassphrase = this.read('SWITCHBOARD_BACKUP_PASSPHRASE', text);
  readonly logLevel =
    this.read(
      'SWITCHBOARD_LOG_LEVEL',
      z.enum(['debug', 'info', 'warn', 'error'], 'must be debug, info, warn or error'),
    ) ?? 'info';

  readonly endpoints = this.read('MCP_ENDPOINT', text);
  readonly configFile = this.read('MCP_CONFIG', path);

  /** Of the MCP Registry. Empty if it is off. */
  readonly registryUrl = (
    this.read(
      'SWITCHBOARD_REGISTRY_URL',
      text.regex(/^(off$|https?:\/\/\S+$)/i, 'must be an http:// or https:// URL, or off'),
    ) ?? 'https://registry.modelcontextprotocol.io'
  ).replace(/^off$|\/+$/i, '');

  readonly allowStdio = this.read('SWITCHBOARD_ALLOW_STDIO', flag) ?? true;

  /** The private ranges that members' connections may reach. */
  readonly memberNetworks = this.read('SWITCHBOARD_MEMBER_NETWORKS', ranges) ?? [];
  /** Those whose `X-Forwarded-For` is believed. */
  readonly trustedProxies =
    this.read(
      'SWITCHBOARD_TRUSTED_PROXIES',
      ranges.refine(
        (list) => !list.some((range) => /\/0+$/.test(range)),
        'must name your proxy, since with /0 anyone could claim any address',
      ),
    ) ?? [];
  readonly oidc = this.readOidc();
  /** Docker leaves a file; Podman, systemd and Kubernetes set a variable. */
  readonly isInContainer =
    existsSync('/.dockerenv') ||
    Boolean(this.environment.container ?? this.environment.KUBERNETES_SERVICE_HOST);

  readonly retry = {
    firstMs: this.read('SWITCHBOARD_RETRY_FIRST_MS', milliseconds) ?? 1000,
    longestMs: this.read('SWITCHBOARD_RETRY_LONGEST_MS', milliseconds) ?? 30_000,
    attempts: this.read('SWITCHBOARD_RETRY_ATTEMPTS', whole(1, 1000)) ?? 10,
    slowMs: this.read('SWITCHBOARD_RETRY_SLOW_MS', milliseconds) ?? 60_000,
  };
  readonly stableMs = this.read('SWITCHBOARD_STABLE_MS', milliseconds) ?? 30_000;
  readonly pingMs = this.read('SWITCHBOARD_PING_MS', milliseconds) ?? 20_000;
  readonly probeMs = this.read('SWITCHBOARD_PROBE_MS', milliseconds) ?? 60_000;
  readonly connectTimeoutMs = this.read('SWITCHBOARD_CONNECT_TIMEOUT_MS', milliseconds) ?? 15_000;
  readonly settleMs = this.read('SWITCHBOARD_SETTLE_MS', milliseconds) ?? 1000;
  readonly healthCheckMs = this.read('SWITCHBOARD_HEALTH_CHECK_MS', milliseconds) ?? 30_000;
  /** For the connections and the programs that nodes have of their own. */
  readonly nodeConnections = this.read('SWITCHBOARD_NODE_CONNECTIONS', whole(1, 1_000_000)) ?? 1000;
  readonly nodePrograms = this.read('SWITCHBOARD_NODE_PROGRAMS', whole(1, 10_000)) ?? 16;
  readonly idleMs = this.read('SWITCHBOARD_IDLE_MS', milliseconds) ?? 300_000;
  readonly syncMs = this.read('SWITCHBOARD_SYNC_MS', milliseconds) ?? 600_000;

  /** The program given to `switchboard start`, as an absolute path. */
  readonly script?: string;
  readonly isDemo: boolean;

  /** @throws StartupError naming every variable at fault */
  constructor(
    private readonly environment: Environment,
    { script, isDemo = false }: { script?: string; isDemo?: boolean } = {},
  ) {
    this.script = script;
    this.isDemo = isDemo;
    if (this.faults.length) throw new StartupError(`${this.faults.join('; ')}.`);
  }

  private readOidc(): OidcSettings | undefined {
    const read = <T>(name: string, schema: z.ZodType<T>): T | undefined =>
      this.read(`SWITCHBOARD_OIDC_${name}`, schema);
    const [issuer, clientId] = [read('ISSUER', webUrl), read('CLIENT_ID', text)];
    if (Boolean(this.environment.SWITCHBOARD_OIDC_ISSUER?.trim()) !== Boolean(clientId))
      this.faults.push('SWITCHBOARD_OIDC_ISSUER and SWITCHBOARD_OIDC_CLIENT_ID must be set together');
    if (!issuer || !clientId) return undefined;
    return {
      issuer: issuer.replace(/(\/\.well-known\/openid-configuration)?\/*$/, ''),
      clientId,
      clientSecret: read('CLIENT_SECRET', text),
      name: read('NAME', text) ?? new URL(issuer).hostname,
      scopes: [...new Set(['openid', ...(read('SCOPES', text) ?? 'profile').split(/[\s,]+/)])].join(' '),
      allowsRegistration: read('REGISTRATION', flag) ?? false,
      rolesClaim: read('ROLES_CLAIM', text),
      roles: {
        admin: read('ADMIN_ROLE', text) ?? 'switchboard-admin',
        viewer: read('VIEWER_ROLE', text) ?? 'switchboard-viewer',
        member: read('MEMBER_ROLE', text),
      },
    };
  }

  private read<T>(name: string, schema: z.ZodType<T>): T | undefined {
    const value = this.environment[name]?.trim();
    if (!value) return undefined;
    const { data, error } = schema.safeParse(value);
    if (error) this.faults.push(`${name} ${error.issues[0]?.message}`);
    return data;
  }
}
