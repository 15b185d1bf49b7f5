import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database/database.js';
import type { Conversation } from '../../platform/database/generated/client.js';
import { Problem } from '../../platform/errors/problem.js';

export type ConversationFields = Omit<Conversation, 'id' | 'updatedAt'>;

@Injectable()
export class ConversationsRepository {
  constructor(private readonly database: Database) {}

  /** Without their messages, the latest first. */
  list(): Promise<Omit<Conversation, 'messages'>[]> {
    return this.database.conversation.findMany({ omit: { messages: true }, orderBy: { updatedAt: 'desc' } });
  }

  async get(id: string): Promise<Conversation> {
    const conversation = await this.database.conversation.findUnique({ where: { id } });
    if (!conversation) throw new Problem('conversation_not_found');
    return conversation;
  }

  create(data: Partial<ConversationFields>): Promise<Conversation> {
    return this.database.conversation.create({ data: { offServiceIds: [], ...data } });
  }

  /** One that was deleted meanwhile stays deleted. */
  async update(id: string, data: Partial<ConversationFields>): Promise<void> {
    await this.database.conversation.updateMany({ where: { id }, data });
  }

  async delete(id: string): Promise<void> {
    await this.database.conversation.deleteMany({ where: { id } });
  }
}
