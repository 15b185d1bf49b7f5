import { Injectable } from '@nestjs/common';
import { insertBindings } from '../../engine/bindings/binding-rows.js';
import { followersOf, keepingRestrictions, setProfile } from '../../engine/bindings/keep-restrictions.js';
import { keptBy } from '../../engine/state/effective-bindings.js';
import type { NodeRecord, ProfileRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { PLAIN_PROFILE_COLUMNS, PROFILE_COLUMNS } from '../../engine/state/rows.js';
import { visibleTo } from '../../engine/state/sharing.js';
import { Database, type Transaction } from '../../platform/database/database.js';
import { contains, type Sql, sql } from '../../platform/database/sql.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List, ListQuery } from '../../platform/http/dto.js';
import { ownerScope, type Principal } from '../../platform/http/principal.js';

type Fields = Partial<Pick<ProfileRecord, 'name' | 'description' | 'isDefault' | 'isShared'>>;

export type StoredProfile = ProfileRecord & { nodeCount: number };

/** A list leaves out the bindings, which are most of a profile. */
export type ListedProfile = Omit<StoredProfile, 'bindings'>;

const select = (principal: Principal, columns: Sql, condition: Sql): Sql => sql`
  SELECT ${columns},
    (SELECT count(*)::int FROM nodes WHERE "profileId" = profiles.id AND ${ownerScope(principal)}) AS "nodeCount"
  FROM profiles WHERE ${visibleTo(principal)} AND ${condition} ORDER BY position`;

@Injectable()
export class ProfilesRepository {
  constructor(
    private readonly database: Database,
    private readonly registry: Registry,
  ) {}

  list(principal: Principal, query: ListQuery): Promise<List<ListedProfile>> {
    return this.database.page(
      select(principal, PLAIN_PROFILE_COLUMNS, contains(sql`name || chr(10) || description`, query.q)),
      query,
    );
  }

  /** @throws Problem */
  async find(principal: Principal, id: string): Promise<StoredProfile> {
    const [profile] = await this.database.rows<StoredProfile>(
      select(principal, PROFILE_COLUMNS, sql`id = ${id}`),
    );
    if (!profile) throw new Problem('profile_not_found');
    return profile;
  }

  async isTaken(ownerId: string, name: string): Promise<boolean> {
    return (await this.database.profile.count({ where: { ownerId, name } })) > 0;
  }

  /** The node's tools stay as they are, in one step, so that its endpoint sees no change. @returns its id */
  create(data: Fields & { name: string; ownerId: string }, from?: NodeRecord): Promise<string> {
    const sourced = from ? this.registry.sourcedBindings(from) : [];
    return this.database.change(async (transaction, record) => {
      await clearDefault(transaction, data.ownerId, data);
      const { id: profileId } = await transaction.profile.create({ data });
      await record({ profileIds: [profileId], nodeIds: [from?.id] });
      if (!from) return profileId;
      const bindings = sourced.map((each) => ({
        ...keptBy(from.owner, each),
        profileId,
        isCustomised: false,
        isActive: each.shared?.isActive !== false && each.own?.isActive !== false,
      }));
      await insertBindings(transaction, bindings);
      await transaction.binding.deleteMany({
        where: { id: { in: sourced.flatMap(({ own }) => own?.id ?? []) } },
      });
      // A switch that it had for an earlier profile must not turn off what was its own.
      const offServiceIds = sourced.flatMap(({ binding, source }) =>
        source !== 'own' && from.offServiceIds.includes(binding.serviceId) ? binding.serviceId : [],
      );
      const places = Object.fromEntries(sourced.map(({ binding, place }) => [binding.serviceId, place]));
      await transaction.node.update({
        where: { id: from.id },
        data: { profileId, offServiceIds, places },
      });
      return profileId;
    });
  }

  async update({ id, owner }: ProfileRecord, data: Fields): Promise<void> {
    await this.database.change(async (transaction, record) => {
      await record({ profileIds: [id] });
      await clearDefault(transaction, owner.id, data);
      const followerIds = data.isShared === false ? await followersOf(transaction, [id]) : [];
      await keepingRestrictions(transaction, followerIds, () =>
        transaction.profile.update({ where: { id }, data }),
      );
    });
  }

  /** @throws Problem unless this many nodes follow it */
  async delete(id: string, nodeCount: number): Promise<void> {
    await this.database.change(async (transaction, record) => {
      // No node can join while this is held.
      await transaction.$executeRaw`SELECT FROM profiles WHERE id = ${id} FOR UPDATE`;
      const followers = await followersOf(transaction, [id]);
      if (followers.length && followers.length !== nodeCount)
        throw new Problem('profile_in_use', { count: followers.length });
      await record({ profileIds: [id], nodeIds: followers });
      await setProfile(transaction, followers, null);
      await transaction.profile.deleteMany({ where: { id } });
    });
  }
}

async function clearDefault(transaction: Transaction, ownerId: string, { isDefault }: Fields): Promise<void> {
  if (isDefault) await transaction.profile.updateMany({ where: { ownerId }, data: { isDefault: false } });
}
