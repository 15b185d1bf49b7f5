// What one user may use of another's. The gateway enforces it, and the dashboard offers nothing else.

interface User {
  id: string;
  role: string;
}

/** Whether the two trust each other with everything: they are one user, or both admins. */
export const areTrusted = (a: User, b: User): boolean =>
  a.id === b.id || (a.role === 'admin' && b.role === 'admin');

/** Whether the user's nodes and profiles may bind this service, or follow this profile. */
export const mayUse = (user: User, { owner, isShared }: { owner: User; isShared: boolean }): boolean =>
  areTrusted(user, owner) || (isShared && owner.role === 'admin');
