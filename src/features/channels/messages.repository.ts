import { Injectable } from '@nestjs/common';
import { type MessageContent, MessageStore, type NewMessage } from '../../engine/state/message-store.js';
import { Database } from '../../platform/database/database.js';
import { type Sql, sql } from '../../platform/database/sql.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List } from '../../platform/http/dto.js';
import { ownerScope, type Principal } from '../../platform/http/principal.js';
import { limits } from '../../platform/settings/limits.js';
import { HOUR_MS } from '../../platform/time.js';
import type { MessageDto, MessageQuery } from './messages.dto.js';

type Row = Omit<MessageDto, 'at' | 'text'> & { at: Date; content: string };

/** A restore may take a channel away while a delivery waits for it. */
const DELIVERIES = sql`
  SELECT coalesce(json_agg(d), '[]') FROM (
    SELECT "channelId", "channelName", attempts, "triedAt", error,
      CASE WHEN status = 'waiting' AND "channelId" IS NULL THEN 'dropped' ELSE status END AS status
    FROM deliveries WHERE "messageId" = m.id ORDER BY id) d`;

@Injectable()
export class MessagesRepository {
  constructor(
    private readonly database: Database,
    private readonly store: MessageStore,
  ) {}

  /** The newest first. */
  async list(principal: Principal, { nodeId, line, ...paging }: MessageQuery): Promise<List<MessageDto>> {
    const { items, total } = await this.database.page<{ id: string }>(
      sql`SELECT id FROM messages WHERE ${ownerScope(principal)} AND ${nodeId ? sql`"nodeId" = ${nodeId}` : sql`true`}
        AND ${line ? sql`line = ${line}` : sql`true`} ORDER BY id DESC`,
      paging,
    );
    return { items: await this.where(sql`m.id = ANY(${items.map(({ id }) => id)}::bigint[])`), total };
  }

  /** The cap holds whatever the node's rules say, since the outbox keeps what it cannot send. @throws Problem */
  async post(message: NewMessage): Promise<void> {
    const { nodeId, kind, at } = message;
    await this.database.change(async (transaction) => {
      await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`announcements ${nodeId}`}))`;
      const lastHour = { gt: new Date(at.getTime() - HOUR_MS), lt: new Date(at.getTime() + HOUR_MS) };
      if (
        (await transaction.message.count({ where: { nodeId, kind, at: lastHour } })) >= limits.announcements
      )
        throw new Problem('too_many_announcements', { limit: limits.announcements });
      await this.store.post(transaction, [message]);
    });
  }

  /** @throws Problem */
  async announce(message: NewMessage): Promise<MessageDto> {
    await this.post(message);
    const [stored] = await this.where(sql`key = ${message.id}`);
    if (!stored) throw new Problem('node_not_found');
    return stored;
  }

  async dismiss(principal: Principal, ids: string[]): Promise<void> {
    await this.database.change(
      (transaction) => transaction.$executeRaw`
        UPDATE messages SET line = 'dismissed' WHERE key = ANY(${ids}::text[]) AND line = 'waiting' AND ${ownerScope(principal)}`,
    );
  }

  private async where(condition: Sql): Promise<MessageDto[]> {
    const rows = await this.database.rows<Row>(sql`
      SELECT key AS id, at, kind, m."ownerId", "nodeId", name AS "nodeName", content, line, (${DELIVERIES}) AS deliveries
      FROM messages m LEFT JOIN nodes ON nodes.id = "nodeId" WHERE ${condition} ORDER BY m.id DESC`);
    return rows.map(({ at, content, deliveries, ...row }) => ({
      ...row,
      at: at.toISOString(),
      text: shownText(row.kind, this.store.open(content)),
      deliveries: deliveries.map((each) => ({
        ...each,
        triedAt: each.triedAt && new Date(each.triedAt).toISOString(),
      })),
    }));
  }
}

/** An owner without a channel finds a service's link here. An approval's link is never shown. */
const shownText = (kind: MessageDto['kind'], { text, withLink }: MessageContent): string =>
  (kind === 'link' && withLink?.text) || text;
