import { Injectable } from '@nestjs/common';
import type { NodeRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { Database, type Transaction } from '../../platform/database/database.js';
import { contains, type Sql, sql } from '../../platform/database/sql.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List, ListQuery } from '../../platform/http/dto.js';
import type { Principal } from '../../platform/http/principal.js';
import { copyBindings, setProfile } from '../nodes/provisioning.js';
import type { ProfileDto } from './profiles.dto.js';

type Fields = Partial<Pick<ProfileDto, 'name' | 'description' | 'isDefault'>>;

const select = (condition: Sql): Sql => sql`
  SELECT id, name, description, "isDefault", (SELECT count(*)::int FROM nodes WHERE "profileId" = profiles.id) AS "nodeCount"
  FROM profiles WHERE ${condition} ORDER BY position`;

@Injectable()
export class ProfilesRepository {
  constructor(
    private readonly database: Database,
    private readonly registry: Registry,
  ) {}

  list(_principal: Principal, query: ListQuery): Promise<List<ProfileDto>> {
    return this.database.page(select(contains(sql`name || chr(10) || description`, query.q)), query);
  }

  /** @throws Problem */
  async find(_principal: Principal, id: string): Promise<ProfileDto> {
    const [profile] = await this.database.rows<ProfileDto>(select(sql`id = ${id}`));
    if (!profile) throw new Problem('profile_not_found');
    return profile;
  }

  async isTaken(name: string): Promise<boolean> {
    return (await this.database.profile.count({ where: { name } })) > 0;
  }

  /** The node's tools stay as they are, in one step, so that its endpoint sees no change. @returns its id */
  async create(data: Fields & { name: string }, from?: NodeRecord): Promise<string> {
    const sourced = from
      ? this.registry.sourcedBindings(from).filter(({ source }) => source !== 'set-aside')
      : [];
    const ids = sourced.map(({ binding }) => binding.id);
    const id = await this.database.$transaction(async (transaction) => {
      await clearDefault(transaction, data);
      const { id: profileId } = await transaction.profile.create({ data });
      if (!from) return profileId;
      await copyBindings(transaction, ids, { profileId });
      await transaction.binding.deleteMany({ where: { id: { in: ids }, nodeId: from.id } });
      await setProfile(transaction, [from.id], profileId);
      // A switch that it had for an earlier profile must not turn off what was its own.
      const offServiceIds = sourced.flatMap(({ binding, source }) =>
        source !== 'own' && from.offServiceIds.includes(binding.serviceId) ? binding.serviceId : [],
      );
      await transaction.node.update({ where: { id: from.id }, data: { offServiceIds } });
      return profileId;
    });
    await this.registry.announce({
      profileIds: [id, ...this.registry.profiles.keys()],
      nodeIds: from && [from.id],
    });
    return id;
  }

  async update(id: string, data: Fields): Promise<void> {
    await this.database.$transaction(async (transaction) => {
      await clearDefault(transaction, data);
      await transaction.profile.update({ where: { id }, data });
    });
    await this.registry.announce({ profileIds: [...this.registry.profiles.keys()] });
  }

  /** @throws Problem unless this many nodes follow it */
  async delete(id: string, nodeCount: number): Promise<void> {
    const nodeIds = await this.database.$transaction(async (transaction) => {
      // No node can join while this is held.
      await transaction.$executeRaw`SELECT FROM profiles WHERE id = ${id} FOR UPDATE`;
      const followers = (
        await transaction.node.findMany({ where: { profileId: id }, select: { id: true } })
      ).map((node) => node.id);
      if (followers.length && followers.length !== nodeCount)
        throw new Problem('profile_in_use', { count: followers.length });
      await setProfile(transaction, followers, null);
      await transaction.profile.deleteMany({ where: { id } });
      return followers;
    });
    await this.registry.announce({ nodeIds });
    await this.registry.announce({ profileIds: [id] });
  }
}

async function clearDefault(transaction: Transaction, { isDefault }: Fields): Promise<void> {
  if (isDefault) await transaction.profile.updateMany({ data: { isDefault: false } });
}
