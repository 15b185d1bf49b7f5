import { Injectable } from '@nestjs/common';
import type { ServiceCall } from '../../engine/calls/call.js';
import { withoutLinks } from '../../engine/calls/questions/links.js';
import { Questions } from '../../engine/calls/questions/questions.js';
import { messageFrom, MessageStore } from '../../engine/state/message-store.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { Database } from '../../platform/database/database.js';
import { withPriority } from '../../platform/database/priority-pool.js';
import { clip } from '../../platform/text.js';
import { AlertChannels } from './alert-channels.js';

const MESSAGE_CHARACTERS = 300;

/** Sends the link that a service wants opened to the node's owner. A channel that speaks says only that there is one. */
@Injectable()
export class LinkNotifier {
  constructor(
    private readonly database: Database,
    private readonly messages: MessageStore,
    private readonly channels: AlertChannels,
    private readonly preferences: PreferenceStore,
    questions: Questions,
  ) {
    questions.onLink = (...link) => this.send(...link);
  }

  private send(
    { call: { node }, tool: { service } }: ServiceCall,
    message: string,
    url: string,
  ): Promise<void> {
    const { t } = this.preferences.of(node.owner.id);
    const lead = t('{service} asks you to open a link, for a call of {node}.', {
      service: service.name,
      node: node.name,
    });
    const said = clip(withoutLinks(message, t), MESSAGE_CHARACTERS);
    const channel = this.channels.byOwner.get(node.owner.id);
    const link = {
      ...messageFrom(node),
      ...(channel && { channelIds: [channel.id] }),
      kind: 'link',
      source: `link ${node.id} ${service.id}`,
      text: `${lead}\n${said}`,
      // The link comes before the service's words, which a chat's limit may cut.
      withLink: { text: `${lead}\n${url}\n${said}`, data: { url }, token: url },
    } as const;
    return withPriority(node.owner.id, () =>
      this.database.change((transaction) => this.messages.post(transaction, [link])),
    );
  }
}
