import { Injectable } from '@nestjs/common';
import type { Conversation } from '../../platform/database/generated/client.js';
import type { List, ListQuery } from '../../platform/http/dto.js';
import type { Principal } from '../../platform/http/principal.js';
import { NodesRepository } from '../nodes/nodes.repository.js';
import type { ConversationDto, ConversationFieldsDto, ConversationSummaryDto } from './chat.dto.js';
import { ConversationsRepository } from './conversations.repository.js';

const present = ({ messages, updatedAt, ...fields }: Conversation): ConversationDto => ({
  ...fields,
  updatedAt: updatedAt.toISOString(),
  messages: JSON.parse(messages) as ConversationDto['messages'],
});

@Injectable()
export class ConversationsService {
  constructor(
    private readonly repository: ConversationsRepository,
    private readonly nodes: NodesRepository,
  ) {}

  async list(principal: Principal, query: ListQuery): Promise<List<ConversationSummaryDto>> {
    const { items, total } = await this.repository.list(principal, query);
    return { items: items.map((item) => ({ ...item, updatedAt: item.updatedAt.toISOString() })), total };
  }

  async get(principal: Principal, id: string): Promise<ConversationDto> {
    return present(await this.repository.find(principal, id));
  }

  async create(principal: Principal, body: ConversationFieldsDto): Promise<ConversationDto> {
    if (body.nodeId) await this.nodes.find(principal, body.nodeId);
    return present(await this.repository.create(body));
  }

  async update(principal: Principal, id: string, body: ConversationFieldsDto): Promise<ConversationDto> {
    if (body.nodeId) await this.nodes.find(principal, body.nodeId);
    await this.repository.update(principal, id, body);
    return this.get(principal, id);
  }

  delete(principal: Principal, id: string): Promise<void> {
    return this.repository.delete(principal, id);
  }
}
