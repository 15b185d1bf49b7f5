// The address that a bridge dials.

export const BRIDGE_TOKEN_PREFIX = 'sbb_';

/** @param base where the gateway is found, as an HTTP URL */
export const bridgeAddressOf = (base: string, token: string): string =>
  `${base.replace(/^http/, 'ws').replace(/\/$/, '')}/bridge/?token=${token}`;

/** Whether a node's address leads to another Switchboard. */
export const isBridgeAddress = (address: string | null): boolean =>
  address?.includes(`/bridge/?token=${BRIDGE_TOKEN_PREFIX}`) ?? false;
