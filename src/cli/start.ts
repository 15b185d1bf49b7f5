import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { compact } from 'es-toolkit/array';
import { type Gateway, startGateway } from '../app/gateway.js';
import { FIRST_ADMIN_ID } from '../contracts/first-admin.js';
import { PasswordService } from '../features/accounts/password.service.js';
import { TokensRepository } from '../features/accounts/tokens.repository.js';
import { ConfigLoader } from '../features/config-files/config-loader.js';
import { envFileBeside } from '../features/config-files/entry.js';
import { HomeInUse } from '../platform/database/home-lock.js';
import { StartupError } from '../platform/errors/problem.js';
import { announce, log } from '../platform/logging/log.js';
import { findEnvFile, isFile, readEnvFile, withoutOurs } from '../platform/settings/env-file.js';
import { type Environment, Settings } from '../platform/settings/settings.js';
import { noteUrl, openBrowser, openRunning } from './open-browser.js';
import { runUntilSignal } from './until-signal.js';

/** `mcp_pipe.py` and xiaozhi-client read these from the working folder, so their users expect the same of us. */
const OTHERS_CONFIGS = ['mcp_config.json', 'xiaozhi.config.json'];

export interface StartFlags {
  host?: string;
  port?: string;
  config?: string;
  open?: boolean;
}

/** A flag wins over its variable. */
export const withFlags = (environment: Environment, flags: StartFlags): Environment => ({
  ...environment,
  SWITCHBOARD_HOST: flags.host ?? environment.SWITCHBOARD_HOST,
  SWITCHBOARD_PORT: flags.port ?? environment.SWITCHBOARD_PORT,
  MCP_CONFIG: flags.config ?? environment.MCP_CONFIG,
});

/**
 * Adds the two variables that `mcp_pipe.py` takes from a `.env`. That is the one beside the script or the config, or else
 * the working folder's. The rest of that file is for the user's own programs: its DATABASE_URL is not ours.
 */
function settingsFor(environment: Environment, script?: string): Settings {
  const working = findEnvFile(process.cwd());
  const sourceOf = (name: string, ...paths: (string | undefined)[]): string | undefined =>
    environment[name] ? undefined : paths.find((path) => readEnvFile(path)[name]);

  const beside = script && envFileBeside(script);
  const scriptEnvFile = beside && (isFile(beside) ? beside : (working ?? beside));
  const ofConfig = sourceOf('MCP_CONFIG', scriptEnvFile);
  const MCP_CONFIG = ofConfig
    ? resolve(dirname(ofConfig), readEnvFile(ofConfig).MCP_CONFIG ?? '')
    : environment.MCP_CONFIG;
  const own = compact([beside, MCP_CONFIG && envFileBeside(resolve(MCP_CONFIG))]);
  const ofEndpoint = own.length ? sourceOf('MCP_ENDPOINT', ...own, working) : undefined;
  const MCP_ENDPOINT = readEnvFile(ofEndpoint).MCP_ENDPOINT ?? environment.MCP_ENDPOINT;

  const isHalfRead = ofEndpoint && ![scriptEnvFile, ...own].includes(ofEndpoint);
  if (isHalfRead && Object.keys(withoutOurs(readEnvFile(ofEndpoint))).length)
    log.warn(`Only MCP_ENDPOINT is taken from ${ofEndpoint}. Copy what your programs need into ${own[0]}`);
  return new Settings({ ...environment, MCP_CONFIG, MCP_ENDPOINT }, { script, scriptEnvFile });
}

export async function start(scriptArgument: string | undefined, flags: StartFlags): Promise<void> {
  const script = scriptArgument && resolve(scriptArgument);
  if (script && !existsSync(script))
    throw new StartupError(`The script ${script} does not exist: check its path.`);
  if (script && /\.(jsonc?|toml|ya?ml)$/.test(script))
    throw new StartupError('A config file is given with --config, and not as the script.');
  const settings = settingsFor(withFlags(process.env, flags), script);
  const gateway = await startGateway(settings).catch((error: unknown) => {
    // Whoever double-clicks a second time is looking for the dashboard.
    if (flags.open && error instanceof HomeInUse) openRunning(settings.home);
    throw error;
  });
  runUntilSignal(() => gateway.stop());

  const { path } = gateway.app.get(ConfigLoader).state;
  const found = OTHERS_CONFIGS.filter(isFile);
  if (!script && !settings.configFile && found.length && !found.some((name) => resolve(name) === path))
    announce(`This folder's ${found[0]} is not used. To use it, run: switchboard start --config ${found[0]}`);
  const setupLink = await setupLinkOf(gateway);
  if (setupLink) announce(`Set the admin password with this one-time link: ${setupLink}`);
  announce(`Switchboard is running at ${gateway.url}`);
  if (settings.package === 'windows') announce('Keep this window open. Closing it stops Switchboard.');
  if (flags.open || settings.package === 'windows') noteUrl(settings.home, gateway.url);
  if (flags.open) openBrowser(setupLink ?? gateway.url);
}

async function setupLinkOf({ app, url }: Gateway): Promise<string | undefined> {
  if (await app.get(PasswordService).hasPassword()) return undefined;
  const { secret } = await app.get(TokensRepository).issue('setup', { userId: FIRST_ADMIN_ID });
  return `${url}/setup#code=${secret}`;
}
