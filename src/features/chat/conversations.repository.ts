import { Injectable } from '@nestjs/common';
import type { Message } from '../../contracts/chat-messages.js';
import { Announcer } from '../../platform/cluster/announcer.js';
import { Database } from '../../platform/database/database.js';
import type { Conversation } from '../../platform/database/generated/client.js';
import { contains, sql } from '../../platform/database/sql.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List, ListQuery } from '../../platform/http/dto.js';
import { confinedTo, ownerScope, type Principal } from '../../platform/http/principal.js';

export type ConversationFields = Omit<Conversation, 'id' | 'ownerId' | 'updatedAt'>;

@Injectable()
export class ConversationsRepository {
  constructor(
    private readonly database: Database,
    private readonly announcer: Announcer,
  ) {}

  /** The principal's own, the latest first. */
  list(
    principal: Principal,
    query: ListQuery,
  ): Promise<List<Pick<Conversation, 'id' | 'title' | 'updatedAt'>>> {
    return this.database.page(
      sql`SELECT id, title, "updatedAt" FROM conversations
          WHERE "ownerId" = ${principal.userId} AND ${contains(sql`title`, query.q)}
          ORDER BY "updatedAt" DESC, id`,
      query,
    );
  }

  /** @throws Problem */
  async find(principal: Principal, id: string): Promise<Conversation> {
    const conversation = await this.database.conversation.findUnique({
      where: { id, ownerId: confinedTo(principal) },
    });
    if (!conversation) throw new Problem('conversation_not_found');
    return conversation;
  }

  create({ userId }: Principal, data: Partial<ConversationFields>): Promise<Conversation> {
    return this.database.change(async (transaction, record) => {
      await record();
      return transaction.conversation.create({ data: { offServiceIds: [], ...data, ownerId: userId } });
    });
  }

  /** One that was deleted meanwhile stays deleted. */
  async update(principal: Principal, id: string, data: Partial<ConversationFields>): Promise<void> {
    await this.database.change(async ({ conversation }, record) => {
      const { count } = await conversation.updateMany({
        where: { id, ownerId: confinedTo(principal) },
        data,
      });
      if (count) await record();
    });
  }

  /** In plain SQL, since Prisma would hold several copies of a large conversation. */
  async saveMessages(principal: Principal, id: string, messages: Message[], title?: string): Promise<void> {
    await this.database.rows(sql`
      UPDATE conversations SET messages = ${JSON.stringify(messages)}, title = coalesce(${title ?? null}, title),
        "updatedAt" = ${new Date()}
      WHERE id = ${id} AND ${ownerScope(principal)}`);
    await this.announcer.announce({ conversations: [id] });
  }

  async delete(principal: Principal, id: string): Promise<void> {
    await this.database.change(async ({ conversation }, record) => {
      const { count } = await conversation.deleteMany({ where: { id, ownerId: confinedTo(principal) } });
      if (count) await record();
    });
  }
}
