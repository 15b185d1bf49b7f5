import { isRecord, recordIn } from '../../../contracts/json.js';
import { type Role, ROLES } from '../../../platform/http/principal.js';
import type { OidcSettings } from '../../../platform/settings/settings.js';

/** A name may have dots of its own, as a client's id or a URL does, so each key is tried against the start of the path. */
export function claimsAt(claims: unknown, path: string): unknown[] {
  return Object.entries(recordIn(claims)).flatMap(([key, value]) =>
    key === path ? [value] : path.startsWith(`${key}.`) ? claimsAt(value, path.slice(key.length + 1)) : [],
  );
}

/** A list of names, one name, or an object with a key for each. */
const namesIn = (claim: unknown): unknown[] => (isRecord(claim) ? Object.keys(claim) : [claim].flat());

/** Keycloak gives a group as its path. */
const bare = (name: string): string => name.replace(/^\//, '');

/**
 * The first of admin, viewer and member that the claim gives, or none for someone who may not log in.
 * @param sources the claims of the ID token, of the access token and of userinfo, any of which may be the one that has it
 */
export function roleIn(sources: unknown[], path: string, roles: OidcSettings['roles']): Role | undefined {
  const names = sources.flatMap((claims) => claimsAt(claims, path)).flatMap(namesIn);
  return ROLES.find((role) => {
    const wanted = roles[role];
    return (
      wanted === undefined || names.some((name) => typeof name === 'string' && bare(name) === bare(wanted))
    );
  });
}
