import { FIRST_ADMIN_ID } from '../../contracts/first-admin.js';
import { type Sql, sql } from '../database/sql.js';

/** Who makes a request. Every feature's method takes one first, and finds only what it may see. */
export type Principal = { userId: string; isReadOnly?: boolean; expiresAt?: Date | null } & (
  | { role: 'admin'; nodeId?: undefined }
  /** A key of one node. */
  | { role: 'node'; nodeId: string }
);

/** The first admin, for whom the gateway itself and `SWITCHBOARD_API_KEY` act. */
export const ADMIN: Principal = { role: 'admin', userId: FIRST_ADMIN_ID };

const PERMISSIONS = [
  'account.manage',
  'activity.read',
  'app.use',
  'approval.decide',
  'approval.read',
  'chat.complete',
  'conversation.read',
  'conversation.write',
  'docs.read',
  'feed.read',
  'key.read',
  'key.write',
  'library.use',
  'node.read',
  'node.write',
  'profile.read',
  'profile.write',
  'service.read',
  'service.write',
  'settings.read',
  'settings.write',
  'tool.call',
  'tool.list',
  'user.read',
  'user.write',
] as const;
export type Permission = (typeof PERMISSIONS)[number];

const GRANTS: Record<Principal['role'], readonly Permission[]> = {
  admin: PERMISSIONS,
  node: ['tool.list', 'tool.call', 'chat.complete'],
};

export const onlyReads = (permission: Permission): boolean =>
  permission.endsWith('.read') || permission === 'tool.list';

export const hasPermission = ({ role, isReadOnly }: Principal, permission: Permission): boolean =>
  GRANTS[role].includes(permission) && (!isReadOnly || onlyReads(permission));

export const canSeeNode = (principal: Principal, nodeId: string | undefined): boolean =>
  principal.role === 'admin' || principal.nodeId === nodeId;

/** `canSeeNode` as a condition of a query, on a column that holds a node's id. */
export const nodeScope = (principal: Principal, column: Sql): Sql =>
  principal.role === 'admin' ? sql`true` : sql`${column} = ${principal.nodeId}`;
