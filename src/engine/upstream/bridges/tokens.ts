// The token in a bridge's address. It opens the sockets of one service, and nothing else.
import { hash, randomBytes } from 'node:crypto';
import { BRIDGE_TOKEN_PREFIX } from '../../../contracts/bridge.js';
import type { ServiceRecord } from '../../state/records.js';
import { driverOf } from '../driver.js';

export const newToken = (): string => BRIDGE_TOKEN_PREFIX + randomBytes(24).toString('hex');

/** It is not keyed, so that an address outlasts a restore under another secret key. A token is too long to be guessed. */
export const hashToken = (token: string): string => hash('sha256', token);

/** A service that is only switched off keeps its sockets, since every close makes a bridge pause longer. */
export const takesSockets = ({ definition, owner }: Pick<ServiceRecord, 'definition' | 'owner'>): boolean =>
  Boolean(driverOf(definition).dialsIn) && !owner.isSuspended;
