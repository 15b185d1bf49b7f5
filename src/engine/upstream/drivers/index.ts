import type { ConnectionConfig } from '../../state/records.js';
import type { Driver } from '../driver.js';
import { type AuthorizationServer, discover, type OAuthTarget } from '../http/oauth/authorization-server.js';
import { programDriver } from './program/program-driver.js';
import { remoteDriver } from './remote/remote-driver.js';
import { webDriver } from './web/web-driver.js';

/** Every kind of service. The first is the default. A definition with the `impliedBy` fields of two is of the later one. */
export const DRIVERS: [Driver, ...Driver[]] = [remoteDriver, webDriver, programDriver];

export function driverOf({ transport }: ConnectionConfig): Driver {
  const driver = DRIVERS.find(({ transports }) => transports.includes(transport));
  if (!driver) throw new Error(`No driver has the transport ${transport}`);
  return driver;
}

/** @param notes those of the service's stored catalog */
export const authorizationServerOf = (
  config: ConnectionConfig & OAuthTarget,
  notes: unknown,
): Promise<AuthorizationServer> =>
  driverOf(config).findAuthorizationServer?.(config, notes) ?? discover(config);
