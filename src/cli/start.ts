import { Admin } from '../auth/admin.js';
import { Tokens } from '../auth/tokens.js';
import { readConfig } from '../config-files/config.js';
import { startGateway } from '../gateway/gateway.js';
import { announce } from '../reporting/log.js';
import { type Environment, Settings } from '../settings/settings.js';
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

export async function start(flags: StartFlags): Promise<void> {
  const settings = new Settings(withFlags(process.env, flags));
  if (settings.configFile) await readConfig(settings.configFile);
  const gateway = await startGateway(settings);
  runUntilSignal(() => gateway.stop());

  if (!(await gateway.app.get(Admin).hasPassword())) {
    const { secret } = await gateway.app.get(Tokens).issue('setup');
    announce(`Set the admin password with this one-time link: ${gateway.url}/setup#code=${secret}`);
  }
  announce(`Switchboard is running at ${gateway.url}`);
}
