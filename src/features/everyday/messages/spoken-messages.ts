import { Injectable } from '@nestjs/common';
import { phrase } from '../../../contracts/language.js';
import { messageFrom } from '../../../engine/state/message-store.js';
import { sayTime } from '../../../platform/calendar.js';
import { invalidInput } from '../../../platform/errors/problem.js';
import { namesOf, sayFailing } from '../../channels/channel.js';
import { ChannelsRepository } from '../../channels/channels.repository.js';
import { MessagesRepository } from '../../channels/messages.repository.js';
import type { EverydayCall } from '../everyday-tool.js';
import { foldName, spelledAs } from '../fold.js';
import { forNode } from '../for-node.js';

@Injectable()
export class SpokenMessages {
  constructor(
    private readonly channels: ChannelsRepository,
    private readonly messages: MessagesRepository,
  ) {}

  /** Without a name, it goes to all the node's channels. */
  send(call: EverydayCall, text: string, to: string): Promise<string> {
    const { t, timeZone, now } = call;
    return forNode(call, async (node) => {
      const all = await this.channels.ofNode(node);
      if (all.length === 0)
        throw invalidInput(
          phrase(
            'Nothing was sent: this speaker has no channel. Its owner can give it one in the dashboard.',
          ),
        );
      // A near miss is never taken, since the message would reach the wrong person: "Bà" is Grandma and "Ba" is Dad.
      const chosen = to ? spelledAs(foldName(to), all, ({ name }) => foldName(name)) : all;
      if (chosen.length === 0)
        throw invalidInput(
          phrase('Nothing was sent: nobody here is called "{to}". Call again with one of: {names}.', {
            to,
            names: namesOf(all, t),
          }),
        );
      const [names, time] = [namesOf(chosen, t), sayTime(now, timeZone, t)];
      await this.messages.post({
        ...messageFrom(node),
        kind: 'message',
        channelIds: chosen.map(({ id }) => id),
        text,
        line: t('The message to {names} from {time} has not been delivered: {text}', { names, time, text }),
      });
      return t.sentences(t('The message is on its way to {names}.', { names }), sayFailing(chosen, t));
    });
  }
}
