import { existsSync } from 'node:fs';
import { StartupError } from '../errors/problem.js';
import {
  type ValueOf,
  type EnvironmentVariable,
  type SettingName,
  ENVIRONMENT_VARIABLES,
} from './environment-variables.js';

export type Environment = Record<string, string | undefined>;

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

/** Everything that the environment and the flags decide, validated once. `environment-variables.ts` describes each variable. */
export class Settings {
  private readonly faults: string[] = [];

  readonly home = this.read('SWITCHBOARD_HOME');
  readonly host = this.read('SWITCHBOARD_HOST');
  /** A host that was given wins over the switch for the home network. */
  readonly isHostFixed = Boolean(this.environment.SWITCHBOARD_HOST?.trim());
  readonly port = this.read('SWITCHBOARD_PORT');
  readonly publicUrl = this.read('SWITCHBOARD_PUBLIC_URL')?.replace(/\/+$/, '');
  readonly appsOrigin = this.read('SWITCHBOARD_APPS_ORIGIN');
  readonly databaseUrl = this.read('DATABASE_URL');
  readonly apiKey = this.read('SWITCHBOARD_API_KEY');
  readonly secretKey = this.read('SWITCHBOARD_SECRET_KEY');
  readonly backupPassphrase = this.read('SWITCHBOARD_BACKUP_PASSPHRASE');
  readonly logLevel = this.read('SWITCHBOARD_LOG_LEVEL');
  readonly endpoints = this.read('MCP_ENDPOINT');
  readonly configFile = this.read('MCP_CONFIG');
  /** This is empty if the MCP Registry is off. */
  readonly registryUrl = this.read('SWITCHBOARD_REGISTRY_URL').replace(/^off$|\/+$/i, '');
  readonly allowStdio = this.read('SWITCHBOARD_ALLOW_STDIO');
  readonly memberNetworks = this.read('SWITCHBOARD_MEMBER_NETWORKS') ?? [];
  readonly trustedProxies = this.read('SWITCHBOARD_TRUSTED_PROXIES') ?? [];
  readonly oidc = this.readOidc();
  readonly package = this.read('SWITCHBOARD_PACKAGE');
  /** With this, an add-on reaches the Home Assistant that runs it. */
  readonly supervisorToken =
    this.package === 'home-assistant' ? this.environment.SUPERVISOR_TOKEN : undefined;
  /** Docker leaves a file; Podman, systemd and Kubernetes set a variable. */
  readonly isInContainer =
    this.package === 'image' ||
    existsSync('/.dockerenv') ||
    Boolean(this.environment.container ?? this.environment.KUBERNETES_SERVICE_HOST);

  readonly retry = {
    firstMs: this.read('SWITCHBOARD_RETRY_FIRST_MS'),
    longestMs: this.read('SWITCHBOARD_RETRY_LONGEST_MS'),
    attempts: this.read('SWITCHBOARD_RETRY_ATTEMPTS'),
    slowMs: this.read('SWITCHBOARD_RETRY_SLOW_MS'),
  };
  readonly stableMs = this.read('SWITCHBOARD_STABLE_MS');
  readonly pingMs = this.read('SWITCHBOARD_PING_MS');
  readonly probeMs = this.read('SWITCHBOARD_PROBE_MS');
  readonly connectTimeoutMs = this.read('SWITCHBOARD_CONNECT_TIMEOUT_MS');
  readonly settleMs = this.read('SWITCHBOARD_SETTLE_MS');
  readonly healthCheckMs = this.read('SWITCHBOARD_HEALTH_CHECK_MS');
  readonly nodeConnections = this.read('SWITCHBOARD_NODE_CONNECTIONS');
  readonly nodePrograms = this.read('SWITCHBOARD_NODE_PROGRAMS');
  readonly idleMs = this.read('SWITCHBOARD_IDLE_MS');
  readonly syncMs = this.read('SWITCHBOARD_SYNC_MS');

  /** The program given to `switchboard start`, as an absolute path. */
  readonly script?: string;
  /** The `.env` whose variables that program gets. */
  readonly scriptEnvFile?: string;
  readonly isDemo: boolean;

  /** @throws StartupError naming every variable at fault */
  constructor(
    private readonly environment: Environment,
    {
      script,
      scriptEnvFile,
      isDemo = false,
    }: { script?: string; scriptEnvFile?: string; isDemo?: boolean } = {},
  ) {
    this.script = script;
    this.scriptEnvFile = scriptEnvFile;
    this.isDemo = isDemo;
    if (this.faults.length) throw new StartupError(`${this.faults.join('; ')}.`);
  }

  private readOidc(): OidcSettings | undefined {
    const [issuer, clientId] = [
      this.read('SWITCHBOARD_OIDC_ISSUER'),
      this.read('SWITCHBOARD_OIDC_CLIENT_ID'),
    ];
    if (Boolean(this.environment.SWITCHBOARD_OIDC_ISSUER?.trim()) !== Boolean(clientId))
      this.faults.push('SWITCHBOARD_OIDC_ISSUER and SWITCHBOARD_OIDC_CLIENT_ID must be set together');
    if (!issuer || !clientId) return undefined;
    return {
      issuer: issuer.replace(/(\/\.well-known\/openid-configuration)?\/*$/, ''),
      clientId,
      clientSecret: this.read('SWITCHBOARD_OIDC_CLIENT_SECRET'),
      name: this.read('SWITCHBOARD_OIDC_NAME') ?? new URL(issuer).hostname,
      scopes: [...new Set(['openid', ...this.read('SWITCHBOARD_OIDC_SCOPES').split(/[\s,]+/)])].join(' '),
      allowsRegistration: this.read('SWITCHBOARD_OIDC_REGISTRATION'),
      rolesClaim: this.read('SWITCHBOARD_OIDC_ROLES_CLAIM'),
      roles: {
        admin: this.read('SWITCHBOARD_OIDC_ADMIN_ROLE'),
        viewer: this.read('SWITCHBOARD_OIDC_VIEWER_ROLE'),
        member: this.read('SWITCHBOARD_OIDC_MEMBER_ROLE'),
      },
    };
  }

  /** An invalid value is noted as a fault, and the default stands in until the constructor throws. */
  private read<Name extends SettingName>(name: Name): ValueOf<Name> {
    const { type, default: fallback }: EnvironmentVariable = ENVIRONMENT_VARIABLES[name];
    const value = this.environment[name]?.trim();
    const given = value ? type.safeParse(value) : undefined;
    if (given?.error) this.faults.push(`${name} ${given.error.issues[0]?.message}`);
    return (given?.data ?? (fallback && type.parse(fallback))) as ValueOf<Name>;
  }
}
