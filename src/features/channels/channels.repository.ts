import { Injectable } from '@nestjs/common';
import { phrase } from '../../contracts/language.js';
import { dropped } from '../../engine/state/message-store.js';
import type { NodeRecord } from '../../engine/state/records.js';
import { Database, type Transaction } from '../../platform/database/database.js';
import { Prisma } from '../../platform/database/generated/client.js';
import { contains, type Sql, sql } from '../../platform/database/sql.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List } from '../../platform/http/dto.js';
import { ownerScope, type Principal } from '../../platform/http/principal.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { limits } from '../../platform/settings/limits.js';
import { type Channel, CHANNEL_COLUMNS, type ChannelRow, openChannel, receivesMessages } from './channel.js';
import type { ChannelQuery } from './channels.dto.js';

export type ChannelFields = Pick<Channel, 'name' | 'kind' | 'settings' | 'alertAfterSeconds'>;

@Injectable()
export class ChannelsRepository {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
  ) {}

  /** The principal's own come first, and then the oldest. */
  async list(principal: Principal, { q, ownerId, ...paging }: ChannelQuery): Promise<List<Channel>> {
    const { items, total } = await this.database.page<ChannelRow>(
      sql`SELECT ${CHANNEL_COLUMNS} FROM channels WHERE ${ownerScope(principal)} AND ${contains(sql`name`, q)}
        AND ${ownerId ? sql`"ownerId" = ${ownerId}` : sql`true`} ORDER BY "ownerId" <> ${principal.userId}, position`,
      paging,
    );
    return { items: items.map((row) => openChannel(row, this.sealer)), total };
  }

  /** @throws Problem */
  async find(principal: Principal, id: string): Promise<Channel> {
    const [channel] = await this.where(sql`id = ${id} AND ${ownerScope(principal)}`);
    if (!channel) throw new Problem('channel_not_found');
    return channel;
  }

  /** Gives the channels that the node's messages would reach. */
  async ofNode({ owner, channelIds }: NodeRecord): Promise<Channel[]> {
    if (!receivesMessages(owner)) return [];
    return this.where(sql`id = ANY(${channelIds}::text[]) AND "ownerId" = ${owner.id}`);
  }

  ofOwner(ownerId: string): Promise<Channel[]> {
    return this.where(sql`"ownerId" = ${ownerId}`);
  }

  /** Gives the alert channels of these owners, or of all. */
  forAlerts(ownerIds?: string[]): Promise<Channel[]> {
    return this.where(
      sql`"alertAfterSeconds" IS NOT NULL AND ${ownerIds ? sql`"ownerId" = ANY(${ownerIds})` : sql`true`}`,
    );
  }

  /** Without an id, it adds one. Saving ends a channel's pause. @returns its id @throws Problem */
  save(ownerId: string, { settings, ...fields }: ChannelFields, id?: string): Promise<string> {
    const data = { ...fields, settings: this.sealer.sealJson(settings) };
    const fresh = { pausedUntil: null, failures: 0, undelivered: Prisma.DbNull };
    return this.database.change(async (transaction, record) => {
      await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`channels of ${ownerId}`}))`;
      await assertRoom(transaction, ownerId, data.name, id);
      if (data.alertAfterSeconds !== null) await takeAlerts(transaction, ownerId);
      const saved = await (id
        ? transaction.channel.update({ where: { id }, data: { ...data, ...fresh } })
        : transaction.channel.create({ data: { ...data, ownerId } }));
      await record({ channelIds: [saved.id] });
      return saved.id;
    });
  }

  async delete(id: string): Promise<void> {
    await this.database.change(async (transaction, record) => {
      await record({ channelIds: [id] });
      await transaction.$executeRaw`
        UPDATE nodes SET "channelIds" = array_remove("channelIds", ${id}) WHERE ${id} = ANY("channelIds")`;
      await transaction.channel.update({ where: { id }, data: { senderId: null } });
      await transaction.delivery.updateMany({
        where: { channelId: id, status: 'waiting' },
        data: { status: 'dropped', error: dropped(phrase('The channel was deleted.')) },
      });
      await transaction.channel.delete({ where: { id } });
    });
  }

  private async where(condition: Sql): Promise<Channel[]> {
    const rows = await this.database.rows<ChannelRow>(
      sql`SELECT ${CHANNEL_COLUMNS} FROM channels WHERE ${condition} ORDER BY position`,
    );
    return rows.map((row) => openChannel(row, this.sealer));
  }
}

/** @throws Problem */
async function assertRoom(transaction: Transaction, ownerId: string, name: string, id = ''): Promise<void> {
  if (await transaction.channel.count({ where: { ownerId, name, id: { not: id } } }))
    throw new Problem('name_taken', { name }, 'name');
  const isCapped = !id && (await transaction.user.count({ where: { id: ownerId, role: { not: 'admin' } } }));
  if (isCapped && (await transaction.channel.count({ where: { ownerId } })) >= limits.memberChannels)
    throw new Problem('too_many_channels', { limit: limits.memberChannels });
}

async function takeAlerts(transaction: Transaction, ownerId: string): Promise<void> {
  const getsAlerts = { alertAfterSeconds: { not: null } };
  // What was reported before all alerts were turned off is no longer waited for.
  if ((await transaction.channel.count({ where: getsAlerts })) === 0)
    await transaction.property.deleteMany({ where: { key: 'alerted' } });
  await transaction.channel.updateMany({
    where: { ownerId, ...getsAlerts },
    data: { alertAfterSeconds: null },
  });
}
