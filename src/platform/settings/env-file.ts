import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { omitBy } from 'es-toolkit/object';
import { attempt } from 'es-toolkit/util';
import { codeOf, Problem } from '../errors/problem.js';
import { decodeText, encodingOf } from '../text.js';
import { type Dotenv, parseDotenv } from './dotenv.js';
import { expandHome } from './home-path.js';
import type { Environment } from './settings.js';

/** Among them are an add-on's key to its whole home, and the options of the `npx` that runs us, which a program's own `npx` would obey. */
const OURS =
  /^(SWITCHBOARD_.*|POSTGRES_PASSWORD|MCP_ENDPOINT|MCP_CONFIG|(SUPERVISOR|HASSIO)_TOKEN|NPM_CONFIG_(PACKAGE|CALL))$/i;

/** Nothing in a file tells GBK from a Western code page. That does not matter where only its comments go beyond ASCII. */
export const encodingWarnings = (bytes: Uint8Array, values: unknown): Problem[] =>
  encodingOf(bytes) === 'gb18030' && /\P{ASCII}/u.test(JSON.stringify(values))
    ? [new Problem('read_as_gbk')]
    : [];

function load(path: string, environment: Environment = withoutOurs(process.env)): Dotenv {
  try {
    const bytes = readFileSync(expandHome(path));
    const { variables, warnings } = parseDotenv(decodeText(bytes), environment);
    return { variables, warnings: [...encodingWarnings(bytes, variables), ...warnings] };
  } catch (error) {
    return { variables: {}, warnings: [new Problem('env_unreadable', { reason: codeOf(error) })] };
  }
}

/**
 * A file that is absent or unreadable has no variables.
 * @param environment what its `${NAME}` may read
 */
export const readEnvFile = (path: string | undefined, environment?: Environment): Environment =>
  path ? load(path, environment).variables : {};

/** Each warning's field is the path of its file. */
export const envFileWarnings = (paths: string[]): Problem[] =>
  [...new Set(paths)].flatMap((path) => load(path).warnings.map((warning) => warning.at(path)));

/** A Python virtual environment is often a folder named `.env`. */
export const isFile = (path: string): boolean =>
  attempt(() => statSync(expandHome(path)).isFile())[1] ?? false;

/** The `.env` of this folder, or else of the nearest one above it, as python-dotenv finds it. */
export function findEnvFile(folder: string): string | undefined {
  const path = join(folder, '.env');
  if (isFile(path)) return path;
  return dirname(folder) === folder ? undefined : findEnvFile(dirname(folder));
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
