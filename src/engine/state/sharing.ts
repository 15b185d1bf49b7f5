// What a user may see, change and share of a service or a profile, and what they are told about another's.
import { mapValues } from 'es-toolkit/object';
import { mayUse } from '../../contracts/sharing.js';
import { type Sql, sql } from '../../platform/database/sql.js';
import { Problem, type Fault } from '../../platform/errors/problem.js';
import {
  assertAdmin,
  canChange,
  canSee,
  canSeeBodies,
  ownerScope,
  type Principal,
  type Role,
} from '../../platform/http/principal.js';
import type { Reach } from '../../platform/network/reach.js';
import { MASK } from '../../platform/secrets/masking.js';
import type { Settings } from '../../platform/settings/settings.js';
import { placeholdersOfService } from './node-values.js';
import type { Definition, Health, Owner, ServiceRecord } from './records.js';
import { kindOf } from './service-kind.js';

export type User = Pick<Owner, 'id' | 'role'>;

/** A service or a profile. */
export type Shareable = Pick<ServiceRecord, 'name' | 'owner' | 'isShared'>;

export const userOf = ({ userId, role }: Principal): User => ({ id: userId, role });

export const isVisible = (principal: Principal, thing: Shareable): boolean =>
  canSee(principal, thing.owner.id) || thing.isShared;

/** `isVisible` as a condition of a query. */
export const visibleTo = (principal: Principal): Sql => sql`(${ownerScope(principal)} OR "isShared")`;

export const whyNotUsable = (
  user: User & Pick<Owner, 'name'>,
  thing: Shareable,
  field?: string,
): Problem | undefined =>
  mayUse(user, thing) ? undefined : new Problem('not_shared', { name: thing.name, owner: user.name }, field);

/** @throws Problem */
export function assertUsable(...args: Parameters<typeof whyNotUsable>): void {
  const problem = whyNotUsable(...args);
  if (problem) throw problem;
}

/** @throws Problem unless the principal may change what they can see */
export function assertOwn(principal: Principal, { name, owner }: Shareable): void {
  if (!canChange(principal, owner.id)) throw new Problem('not_yours', { name });
}

/** @throws Problem unless an admin shares what an admin owns */
export function assertMayShare(principal: Principal, owner: User): void {
  assertAdmin(principal, 'isShared');
  if (owner.role !== 'admin') throw new Problem('owner_not_admin', {}, 'isShared');
}

export const ownerAsSeenBy = (
  principal: Principal,
  { id, name, role }: Owner,
): { ownerId: string; ownerName: string; ownerRole: Role } => ({
  ownerId: id,
  ownerName: canSee(principal, id) ? name : '',
  ownerRole: role,
});

/** Finds a placeholder through which a member could steer the service beyond their own account at it. */
export const steeringPlaceholder = (definition: Definition): string | undefined =>
  placeholdersOfService(definition).find(
    (name) => name !== 'node.id' && (!name.startsWith('credential.') || kindOf(definition).runsProgram),
  );

/** @throws Problem */
export function assertShareable(
  { name, definition }: Pick<ServiceRecord, 'name' | 'definition'>,
  field?: string,
): void {
  const placeholder = steeringPlaceholder(definition);
  if (placeholder) throw new Problem('not_shareable', { name, placeholder: `{{${placeholder}}}` }, field);
}

export const reachOf = ({ role }: Pick<User, 'role'>, { memberNetworks }: Settings): Reach =>
  role === 'admin' ? undefined : memberNetworks;

/** These problems are about a request or a node's own values, so they reveal neither a URL nor a command. */
const REQUEST_PROBLEM =
  /^(argument_.*|value_.*|repl(y|ies)_too_.*|answer_withheld|scope_.*|service_(error|http_error|rejected|timeout|broke_off|wants_more|asks_otherwise)|sign_in_(required|cancelled|unexpected)|bridge_(offline|lost|call_too_large)|task_unfinished|connections_busy|connection_share_used|cancelled)$/;

/** Gives a problem as it is told to someone who may use a service, but must not learn where it is. */
export const concealed = (problem: Problem): Problem =>
  REQUEST_PROBLEM.test(problem.code) ? problem : new Problem('shared_service_failed');

/** Says why a service is down. The service's own words are masked for most people, since they may quote anyone's call. */
export function causeAsSeenBy(
  principal: Principal,
  { owner }: Pick<ServiceRecord, 'owner'>,
  cause: Fault | null,
): Fault | null {
  const isOwn = canSee(principal, owner.id);
  if (!cause || (isOwn && canSeeBodies(principal))) return cause;
  // A reason may come with its template and values, which say the same.
  const wordless = new Problem(
    cause.code,
    mapValues(cause.params, (value, name) => (name.startsWith('reason') ? MASK : value)),
  );
  return (isOwn ? wordless : concealed(wordless)).toFault();
}

export function healthAsSeenBy(
  principal: Principal,
  service: Pick<ServiceRecord, 'owner' | 'health'>,
): Health {
  const { cause, lastFailure = null, syncError = null } = service.health;
  return {
    ...service.health,
    cause: causeAsSeenBy(principal, service, cause),
    lastFailure: causeAsSeenBy(principal, service, lastFailure) ?? undefined,
    syncError:
      (canSee(principal, service.owner.id) && causeAsSeenBy(principal, service, syncError)) || undefined,
  };
}
