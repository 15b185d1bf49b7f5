import { Module } from '@nestjs/common';
import { AlertChannels } from './alert-channels.js';
import { ChannelsController } from './channels.controller.js';
import { ChannelsRepository } from './channels.repository.js';
import { ChannelsService } from './channels.service.js';
import { LinkNotifier } from './link-notifier.js';
import { MessagesController } from './messages.controller.js';
import { MessagesRepository } from './messages.repository.js';
import { MessagesService } from './messages.service.js';
import { Outbox } from './outbox.js';
import { OutboxRepository } from './outbox.repository.js';

const shared = [AlertChannels, ChannelsRepository, ChannelsService, MessagesRepository];

@Module({
  controllers: [ChannelsController, MessagesController],
  providers: [...shared, LinkNotifier, MessagesService, Outbox, OutboxRepository],
  exports: shared,
})
export class ChannelsModule {}
