import { Injectable } from '@nestjs/common';
import type { BindingRecord, ProfileRecord } from '../../engine/state/records.js';
import { type Change, Registry } from '../../engine/state/registry.js';
import { PROFILE_COLUMNS } from '../../engine/state/rows.js';
import { Database, type Transaction } from '../../platform/database/database.js';
import { Prisma } from '../../platform/database/generated/client.js';
import { type Sql, sql } from '../../platform/database/sql.js';
import { bindAll, choicesIn, copyBindings } from '../nodes/provisioning.js';

export type BindingChoices = Partial<Omit<BindingRecord, 'id' | 'serviceId' | 'position' | 'isCustomised'>>;

/** What a binding belongs to. */
export type Holder = { nodeId: string; profileId?: undefined } | { profileId: string; nodeId?: undefined };

/** It takes the ids of nodes and services that the caller has found. A node's record holds its bindings. */
@Injectable()
export class BindingsRepository {
  constructor(
    private readonly database: Database,
    private readonly registry: Registry,
  ) {}

  /** Not scoped, since a node may follow a profile that is no longer shared. */
  async profile(id: string): Promise<ProfileRecord | undefined> {
    const [profile] = await this.database.rows<ProfileRecord>(
      sql`SELECT ${PROFILE_COLUMNS} FROM profiles WHERE id = ${id}`,
    );
    return profile;
  }

  /** @returns its id */
  async create(holder: Holder, serviceId: string, choices: BindingChoices): Promise<string> {
    const data = { ...holder, serviceId, ...columns(choices) };
    return (
      await this.write(changeOf(holder), [serviceId], (transaction) => transaction.binding.create({ data }))
    ).id;
  }

  async update(holder: Holder, { id, serviceId }: BindingRecord, choices: BindingChoices): Promise<void> {
    await this.write(changeOf(holder), [serviceId], (transaction) =>
      transaction.binding.update({ where: { id }, data: columns(choices) }),
    );
  }

  /** What nodes had customised of a profile's binding stays with them, as their own. */
  async delete(holder: Holder, { id, serviceId }: BindingRecord): Promise<void> {
    const freed = await this.write(
      changeOf(holder),
      [serviceId],
      (transaction) => transaction.$queryRaw<{ nodeId: string }[]>`
      WITH gone AS (DELETE FROM bindings WHERE id = ${id} RETURNING "profileId")
      UPDATE bindings SET "isCustomised" = false, "isActive" = "isActive" AND NOT "serviceId" = ANY("offServiceIds")
      FROM nodes, gone WHERE "isCustomised" AND "serviceId" = ${serviceId} AND nodes.id = "nodeId" AND nodes."profileId" = gone."profileId"
      RETURNING "nodeId"`,
    );
    await this.registry.announce({ nodeIds: freed.map(({ nodeId }) => nodeId) });
  }

  /** @param binding the profile's */
  customise(nodeId: string, { id, serviceId }: BindingRecord): Promise<void> {
    const nodeIds = [nodeId];
    return this.write({ nodeIds }, [serviceId], (transaction) =>
      copyBindings(transaction, [id], { nodeIds, isCustomised: true }),
    );
  }

  bindMany(nodeIds: string[], serviceId: string): Promise<void> {
    return this.write({ nodeIds }, [serviceId], (transaction) => bindAll(transaction, nodeIds, [serviceId]));
  }

  async unbindMany(nodeIds: string[], serviceId: string): Promise<void> {
    await this.write(
      { nodeIds },
      [serviceId],
      (transaction) =>
        transaction.$executeRaw`DELETE FROM bindings WHERE "nodeId" = ANY(${nodeIds}) AND "serviceId" = ${serviceId}`,
    );
  }

  /** Those of the nodes that have made choices for this service. */
  withChoicesFor(nodeIds: string[], serviceId: string): Promise<string[]> {
    return this.withChoices(nodeIds, sql`"serviceId" = ${serviceId}`);
  }

  /** Those of the nodes whose choices `copy` would replace. */
  withChoicesUnlike(nodeIds: string[], sources: BindingRecord[]): Promise<string[]> {
    return this.withChoices(
      nodeIds,
      sql`EXISTS (SELECT FROM bindings AS source WHERE id = ANY(${sources.map(({ id }) => id)}) AND "serviceId" = own."serviceId"
      AND (${choicesIn('source')}) IS DISTINCT FROM (${choicesIn('own')}))`,
    );
  }

  /** Gives each node these bindings, with their choices. Its bindings to other services stay. */
  async copy(nodeIds: string[], sources: BindingRecord[]): Promise<void> {
    const offIds = sources.flatMap(({ isActive, serviceId }) => (isActive ? [] : serviceId));
    const serviceIds = sources.map(({ serviceId }) => serviceId);
    await this.write({ nodeIds }, serviceIds, async (transaction) => {
      await copyBindings(
        transaction,
        sources.map(({ id }) => id),
        { nodeIds },
      );
      await transaction.$executeRaw`UPDATE bindings SET "isActive" = false WHERE "nodeId" = ANY(${nodeIds}) AND "serviceId" = ANY(${offIds})`;
    });
  }

  private async write<T>(
    holders: Change,
    serviceIds: string[],
    work: (transaction: Transaction) => Promise<T>,
  ): Promise<T> {
    const result = await this.database.change(async (transaction, record) => {
      if (holders.nodeIds?.length !== 0) await record({ ...holders, serviceIds });
      return work(transaction);
    });
    await this.registry.announce(holders);
    return result;
  }

  private async withChoices(nodeIds: string[], condition: Sql): Promise<string[]> {
    const rows = await this.database.rows<{ nodeId: string }>(sql`
      SELECT "nodeId" FROM bindings AS own WHERE "nodeId" = ANY(${nodeIds}) AND ${condition}
      AND (NOT "isActive" OR tools IS NOT NULL OR "fixedArguments" <> '{}' OR overrides <> '{}' OR rules <> '{}')`);
    return rows.map(({ nodeId }) => nodeId);
  }
}

const changeOf = ({ nodeId, profileId }: Holder): Change =>
  nodeId === undefined ? { profileIds: [profileId] } : { nodeIds: [nodeId] };

const columns = ({
  tools,
  fixedArguments,
  rules,
  reviews,
  ...rest
}: BindingChoices): Omit<Prisma.BindingCreateManyInput, 'nodeId' | 'serviceId'> => ({
  ...rest,
  fixedArguments: fixedArguments as Prisma.InputJsonObject | undefined,
  rules: rules as Prisma.InputJsonObject | undefined,
  reviews: reviews === null ? Prisma.DbNull : reviews,
  tools: tools === null ? Prisma.DbNull : tools,
});
