import { Injectable } from '@nestjs/common';
import { WaitingLines } from '../../engine/calls/waiting-lines.js';
import { messageFrom } from '../../engine/state/message-store.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { Registry } from '../../engine/state/registry.js';
import type { List } from '../../platform/http/dto.js';
import type { Principal } from '../../platform/http/principal.js';
import type { ContextDto, MessageDto, MessageQuery } from './messages.dto.js';
import { MessagesRepository } from './messages.repository.js';

@Injectable()
export class MessagesService {
  constructor(
    private readonly repository: MessagesRepository,
    private readonly lines: WaitingLines,
    private readonly registry: Registry,
    private readonly preferences: PreferenceStore,
  ) {}

  async list(principal: Principal, query: MessageQuery): Promise<List<MessageDto>> {
    await this.lines.flush();
    return this.repository.list(principal, query);
  }

  dismiss(principal: Principal, ids: string[]): Promise<void> {
    return this.repository.dismiss(principal, ids);
  }

  announce(principal: Principal, nodeId: string, text: string): Promise<MessageDto> {
    const node = this.registry.visibleNode(principal, nodeId);
    const { t } = this.preferences.ofNode(node);
    const time = this.preferences.sayTimeTo(node, Date.now());
    const line = t('Announcement from {time}: {text}', { time, text });
    return this.repository.announce({ ...messageFrom(node), kind: 'announcement', text, line });
  }

  async context(principal: Principal, nodeId: string): Promise<ContextDto> {
    return { code: 0, data: await this.lines.contextOf(this.registry.visibleNode(principal, nodeId)) };
  }
}
