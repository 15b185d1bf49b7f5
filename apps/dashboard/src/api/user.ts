// Who is logged in, and so what a screen offers them. The gateway checks each request itself.
import * as sharing from '../../../../src/contracts/sharing';
import { queryClient, type Schemas, useQuery } from './client';

type AccessState = Schemas['AccessState'];

/** A node, a service or a profile. */
export type Owned = Pick<Schemas['Node'], 'ownerId' | 'ownerName' | 'ownerRole'>;

interface User {
  id: string;
  isAdmin: boolean;
  isMember: boolean;
  /** False for a viewer, who changes and calls nothing. */
  mayAct: boolean;
  hasRoomForNodes: boolean;
  hasRoomForServices: boolean;
  /** While there is one user, no screen mentions owners or sharing. */
  hasSeveralUsers: boolean;
  /** As the owner of what they add. */
  asOwner: Owned;
  mayChange: (thing: Owned) => boolean;
  /** The name, with its owner's if that is someone else, since two owners may use the same name. */
  labelOf: (thing: { name: string } & Partial<Owned>) => string;
}

export function useUser(): User {
  // The gate keeps the answer fresh, and this runs in every row of a list.
  const { user, hasSeveralUsers = false } =
    useQuery('get', '/api/auth', undefined, { refetchOnMount: false }).data ?? {};
  const {
    id = '',
    name = '',
    role = 'viewer',
    hasRoomForNodes = false,
    hasRoomForServices = false,
  } = user ?? {};
  return {
    id,
    isAdmin: role === 'admin',
    isMember: role === 'member',
    mayAct: role !== 'viewer',
    hasRoomForNodes,
    hasRoomForServices,
    hasSeveralUsers,
    asOwner: { ownerId: id, ownerName: name, ownerRole: role },
    mayChange: ({ ownerId }) => role === 'admin' || (role === 'member' && ownerId === id),
    labelOf: (thing) =>
      thing.ownerName && thing.ownerId !== id ? `${thing.name} (${thing.ownerName})` : thing.name,
  };
}

/** Whether the nodes and profiles of this owner may bind the service, or follow the profile. */
export const mayUse = (owner: Owned, thing: Owned & { isShared: boolean }): boolean =>
  sharing.mayUse(
    { id: owner.ownerId, role: owner.ownerRole },
    { owner: { id: thing.ownerId, role: thing.ownerRole }, isShared: thing.isShared },
  );

export const identityOf = ({ user }: Partial<AccessState> = {}): string =>
  user ? `${user.id} ${user.role}` : '';

let lastIdentity = '';

// What was fetched for one person must not be shown to the next, in this tab or under another role.
queryClient.getQueryCache().subscribe(({ query: { queryKey, state } }) => {
  if (queryKey[1] !== '/api/auth' || !state.data) return;
  const [before, now] = [lastIdentity, identityOf(state.data as AccessState)];
  lastIdentity = now;
  if (before && before !== now)
    queryClient.removeQueries({
      predicate: ({ queryKey: [, route] }) => String(route).startsWith('/api/') && route !== '/api/auth',
    });
});
