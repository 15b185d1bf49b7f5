import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { omitBy } from 'es-toolkit/object';
import { decodeText } from '../text.js';
import { expandHome } from './home-path.js';
import type { Environment } from './settings.js';

const OURS = /^(SWITCHBOARD_.*|POSTGRES_PASSWORD|MCP_ENDPOINT|MCP_CONFIG)$/i;

/** A file that is absent or unreadable has no variables. */
export function readEnvFile(path: string | undefined): Environment {
  try {
    return path ? (parseEnv(decodeText(readFileSync(expandHome(path)))) as Environment) : {};
  } catch {
    return {};
  }
}

/** The user, server and database of a URL, so that another spelling of the same one compares equal. */
function databaseOf(text = ''): string {
  const url = URL.parse(text);
  return url ? [url.username, url.hostname, url.port || 5432, url.pathname].join() : text.trim();
}

function isOurs(name: string, value?: string): boolean {
  const { DATABASE_URL, PGPASSWORD } = process.env;
  if (name === 'DATABASE_URL') return databaseOf(value) === databaseOf(DATABASE_URL);
  return name === 'PGPASSWORD' ? Boolean(DATABASE_URL) || value === PGPASSWORD : OURS.test(name);
}

/** Drops the gateway's own settings and secrets. The URL and the password of another database belong to the user. */
export const withoutOurs = (variables: Environment): Record<string, string> =>
  omitBy(variables, (value, name) => isOurs(name.toUpperCase(), value)) as Record<string, string>;

/** What the owner's own file and programs may see: the shell's variables over those of a `.env` file, without ours. */
export const sharedEnvironment = (envFile?: string): Record<string, string> => ({
  ...withoutOurs(readEnvFile(envFile)),
  ...withoutOurs(process.env),
});
