import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { omitBy } from 'es-toolkit/object';
import { decodeText } from '../text.js';
import { expandHome } from './home-path.js';
import type { Environment } from './settings.js';

const OURS = /^(SWITCHBOARD_.*|DATABASE_URL|PGPASSWORD|POSTGRES_PASSWORD|MCP_ENDPOINT|MCP_CONFIG)$/i;

/** A file that is absent or unreadable has no variables. */
export function readEnvFile(path: string | undefined): Environment {
  try {
    return path ? (parseEnv(decodeText(readFileSync(expandHome(path)))) as Environment) : {};
  } catch {
    return {};
  }
}

/** What services and config files may see: our environment without our own settings and secrets, over a `.env` file. */
export function sharedEnvironment(envFile?: string): Record<string, string> {
  const { MCP_ENDPOINT, SWITCHBOARD_OIDC_CLIENT_SECRET, ...fromFile } = readEnvFile(envFile);
  return { ...fromFile, ...omitBy(process.env, (_, name) => OURS.test(String(name))) } as Record<
    string,
    string
  >;
}
