// Where a member's connections may go.
import { networkInterfaces } from 'node:os';
import ipaddr from 'ipaddr.js';

/** The ranges that a connection may reach beside the public internet. Undefined is no restriction. */
export type Reach = readonly string[] | undefined;

/** The library also takes the rest of IPv6 for unicast, such as `::7f00:1`. */
const GLOBAL_IPV6 = '2000::/3';

/** A range such as `192.168.1.0/24`, or one address. */
export const isAddressRange = (text: string): boolean => {
  const [start = ''] = text.split('/');
  // The library would read `192.168.1` as 192.168.0.1, and `010.0.0.1` as octal.
  const isPlain = ipaddr.IPv4.isValidFourPartDecimal(start) || ipaddr.IPv6.isValid(start);
  return isPlain && (start === text || ipaddr.isValidCIDR(text));
};

function isIn(address: ipaddr.IPv4 | ipaddr.IPv6, range: string): boolean {
  const [start, bits] = range.includes('/') ? ipaddr.parseCIDR(range) : [ipaddr.process(range)];
  return start.kind() === address.kind() && address.match(start, bits ?? 8 * start.toByteArray().length);
}

/** A server's public address leads to itself too, and often past its firewall. */
const ownAddresses = (): string[] =>
  Object.values(networkInterfaces()).flatMap((each = []) => each.map(({ address }) => address));

export function isWithinReach(text: string, allowed: readonly string[], own = ownAddresses()): boolean {
  const address = ipaddr.process(text);
  const isInAny = (ranges: readonly string[]): boolean => ranges.some((range) => isIn(address, range));
  const isPublic = address.range() === 'unicast' && (address.kind() === 'ipv4' || isIn(address, GLOBAL_IPV6));
  return isInAny(allowed) || (isPublic && !isInAny(own));
}
