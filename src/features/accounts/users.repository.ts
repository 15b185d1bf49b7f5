import { Injectable } from '@nestjs/common';
import { union } from 'es-toolkit/array';
import { FIRST_ADMIN_ID } from '../../contracts/first-admin.js';
import { followersOf, keepingRestrictions } from '../../engine/bindings/keep-restrictions.js';
import { Registry } from '../../engine/state/registry.js';
import { amendAudit } from '../../platform/database/audit/context.js';
import { Database, type Transaction } from '../../platform/database/database.js';
import { Prisma, type User } from '../../platform/database/generated/client.js';
import { contains, sql } from '../../platform/database/sql.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List, ListQuery } from '../../platform/http/dto.js';
import type { OidcSettings } from '../../platform/settings/settings.js';
import { foldName, type UserDto } from './users.dto.js';

type Caps = Pick<UserDto, 'maxNodes' | 'maxServices' | 'limit'>;
export type UserWithCounts = User &
  Caps &
  Pick<UserDto, `${'node' | 'service' | 'profile' | 'conversation' | 'key'}Count`>;

type Belongings = Record<'nodeIds' | 'serviceIds' | 'profileIds', string[]>;

export type Identity = Record<'oidcIssuer' | 'oidcSubject', string>;

/** Whether they have been invited, and have not yet joined. */
export const isNew = ({ id, passwordHash, oidcSubject }: User): boolean =>
  id !== FIRST_ADMIN_ID && !passwordHash && !oidcSubject;

/** Whether they have an identity at the provider that is set now. */
export const isLinked = ({ oidcIssuer }: User, oidc?: OidcSettings): boolean =>
  oidc !== undefined && oidcIssuer?.replace(/\/$/, '') === oidc.issuer;

const WITH_COUNTS = sql`SELECT *,
  (SELECT count(*)::int FROM nodes WHERE "ownerId" = users.id) AS "nodeCount",
  (SELECT count(*)::int FROM services WHERE "ownerId" = users.id) AS "serviceCount",
  (SELECT count(*)::int FROM profiles WHERE "ownerId" = users.id) AS "profileCount",
  (SELECT count(*)::int FROM conversations WHERE "ownerId" = users.id) AS "conversationCount",
  (SELECT count(*)::int FROM tokens WHERE "userId" = users.id AND kind = 'key') AS "keyCount"
  FROM users`;

/** The people who can log in. The first admin is always among them. */
@Injectable()
export class UsersRepository {
  constructor(
    private readonly database: Database,
    private readonly registry: Registry,
  ) {}

  /** The first admin, and then the oldest first. */
  list(query: ListQuery): Promise<List<UserWithCounts>> {
    return this.database.page(
      sql`${WITH_COUNTS} WHERE ${contains(sql`name`, query.q)} ORDER BY id <> ${FIRST_ADMIN_ID}, "createdAt", id`,
      query,
    );
  }

  count(): Promise<number> {
    return this.database.user.count();
  }

  /** @throws Problem */
  async find(id: string): Promise<User> {
    const [user] = await this.database.rows<User>(sql`SELECT * FROM users WHERE id = ${id}`);
    if (!user) throw new Problem('user_not_found');
    return user;
  }

  /** With how many things of each kind they own. @throws Problem */
  async findWithCounts(id: string): Promise<UserWithCounts> {
    const [user] = await this.database.rows<UserWithCounts>(sql`${WITH_COUNTS} WHERE id = ${id}`);
    if (!user) throw new Problem('user_not_found');
    return user;
  }

  /** In any case, since a phone's keyboard starts with a capital. */
  async named(name: string): Promise<User | undefined> {
    const [user] = await this.database.rows<User>(
      sql`SELECT * FROM users WHERE "foldedName" = ${foldName(name)}`,
    );
    return user;
  }

  withIdentity(identity: Identity): Promise<User | null> {
    return this.database.user.findFirst({ where: identity });
  }

  /** @returns their id */
  async create({
    limit,
    ...data
  }: Pick<User, 'name' | 'role' | 'passwordHash'> &
    Caps &
    Partial<Identity & { id: string }>): Promise<string> {
    const { id } = await this.database.change(async (transaction, record) => {
      const user = await transaction.user.create({
        data: { ...data, limit: limit ?? undefined, foldedName: foldName(data.name) },
      });
      await record({ userIds: [user.id] });
      return user;
    });
    return id;
  }

  setPasswordHash(id: string, passwordHash: string): Promise<void> {
    return this.setLoginMethod(id, { passwordHash });
  }

  setIdentity(id: string, identity: Identity | null): Promise<void> {
    return this.setLoginMethod(id, identity ?? { oidcIssuer: null, oidcSubject: null });
  }

  /** Of a login to this account, or of one by an identity that has none. */
  recordRefusal(id?: string): Promise<void> {
    amendAudit({ action: 'login.refuse' });
    return this.database.change((_, record) => record(id ? { userIds: [id] } : {}));
  }

  /** Someone who is not an admin shares nothing, and the config file lets go of their nodes. */
  async update(
    id: string,
    { limit, ...data }: Partial<Pick<User, 'name' | 'role' | 'isSuspended'> & Caps>,
  ): Promise<void> {
    const columns = {
      ...data,
      limit: limit === null ? Prisma.DbNull : limit,
      foldedName: data.name && foldName(data.name),
    };
    const isNoAdmin = data.role !== undefined && data.role !== 'admin';
    const owned = isNoAdmin && (await this.belongingsOf(id));
    await this.database.change(async (transaction, record) => {
      await record({ userIds: [id] });
      const ids = owned ? union(owned.nodeIds, await followersOf(transaction, owned.profileIds)) : [];
      await keepingRestrictions(transaction, ids, async () => {
        await transaction.user.updateMany({ where: { id }, data: columns });
        if (isNoAdmin) await endSharing(transaction, id);
      });
    });
  }

  /** All that they own goes with them, and so do other users' bindings of their services. */
  async delete(id: string): Promise<void> {
    const { nodeIds, serviceIds, profileIds } = await this.belongingsOf(id);
    const idsOf = (things: { id: string }[]): string[] => things.map((thing) => thing.id);
    const reachedIds = union(
      idsOf(this.registry.nodesFollowing(profileIds)),
      idsOf(this.registry.nodesBoundTo(serviceIds)),
    );
    await this.database.change(async (transaction, record) => {
      await record({ userIds: [id], nodeIds, serviceIds, profileIds });
      await transaction.approval.deleteMany({ where: { ownerId: id } });
      await keepingRestrictions(transaction, reachedIds, () =>
        transaction.user.deleteMany({ where: { id } }),
      );
    });
  }

  private async setLoginMethod(id: string, data: Prisma.UserUpdateManyMutationInput): Promise<void> {
    await this.database.change(async (transaction, record) => {
      await record({ userIds: [id] });
      await transaction.user.updateMany({ where: { id }, data });
    });
  }

  private async belongingsOf(id: string): Promise<Belongings> {
    const [ids] = await this.database.rows<Belongings>(sql`SELECT
      array(SELECT id FROM nodes WHERE "ownerId" = ${id}) AS "nodeIds",
      array(SELECT id FROM services WHERE "ownerId" = ${id}) AS "serviceIds",
      array(SELECT id FROM profiles WHERE "ownerId" = ${id}) AS "profileIds"`);
    return ids as Belongings;
  }
}

async function endSharing(transaction: Transaction, ownerId: string): Promise<void> {
  const unshare = { where: { ownerId }, data: { isShared: false } };
  await transaction.service.updateMany(unshare);
  await transaction.profile.updateMany(unshare);
  await transaction.$executeRaw`
    UPDATE declared_addresses SET "nodeId" = NULL WHERE "nodeId" IN (SELECT id FROM nodes WHERE "ownerId" = ${ownerId})`;
}
