import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { startGateway } from '../app/gateway.js';
import { FIRST_ADMIN_ID } from '../contracts/first-admin.js';
import { PasswordService } from '../features/accounts/password.service.js';
import { TokensRepository } from '../features/accounts/tokens.repository.js';
import { envFileBeside } from '../features/config-files/entry.js';
import { StartupError } from '../platform/errors/problem.js';
import { announce } from '../platform/logging/log.js';
import { readEnvFile } from '../platform/settings/env-file.js';
import { type Environment, Settings } from '../platform/settings/settings.js';
import { runUntilSignal } from './until-signal.js';

export interface StartFlags {
  host?: string;
  port?: string;
  config?: string;
}

/** A flag wins over its variable. */
export const withFlags = (environment: Environment, flags: StartFlags): Environment => ({
  ...environment,
  SWITCHBOARD_HOST: flags.host ?? environment.SWITCHBOARD_HOST,
  SWITCHBOARD_PORT: flags.port ?? environment.SWITCHBOARD_PORT,
  MCP_CONFIG: flags.config ?? environment.MCP_CONFIG,
});

/**
 * Adds the two variables that `mcp_pipe.py` takes from a `.env` beside the script or the config. The rest of
 * that file is for the user's own programs: its DATABASE_URL is not ours.
 */
function withEnvFiles(environment: Environment, script?: string): Environment {
  const besideScript = readEnvFile(script && envFileBeside(script));
  const MCP_CONFIG =
    environment.MCP_CONFIG ||
    (script && besideScript.MCP_CONFIG && resolve(dirname(script), besideScript.MCP_CONFIG));
  const besideConfig = readEnvFile(MCP_CONFIG && envFileBeside(MCP_CONFIG));
  return {
    ...environment,
    MCP_CONFIG,
    MCP_ENDPOINT: environment.MCP_ENDPOINT || besideScript.MCP_ENDPOINT || besideConfig.MCP_ENDPOINT,
  };
}

export async function start(scriptArgument: string | undefined, flags: StartFlags): Promise<void> {
  const script = scriptArgument && resolve(scriptArgument);
  if (script && !existsSync(script))
    throw new StartupError(`The script ${script} does not exist: check its path.`);
  if (script && /\.jsonc?$/.test(script))
    throw new StartupError('A config file is given with --config, and not as the script.');
  const settings = new Settings(withEnvFiles(withFlags(process.env, flags), script), { script });
  const gateway = await startGateway(settings);
  runUntilSignal(() => gateway.stop());

  if (!(await gateway.app.get(PasswordService).hasPassword())) {
    const { secret } = await gateway.app.get(TokensRepository).issue('setup', { userId: FIRST_ADMIN_ID });
    announce(`Set the admin password with this one-time link: ${gateway.url}/setup#code=${secret}`);
  }
  announce(`Switchboard is running at ${gateway.url}`);
}
