import { Module } from '@nestjs/common';
import { OpenAiModule } from '../../fronts/openai/openai.module.js';
import { NodesModule } from '../nodes/nodes.module.js';
import { ConversationsController } from './conversations.controller.js';
import { ConversationsRepository } from './conversations.repository.js';
import { ConversationsService } from './conversations.service.js';
import { PlaygroundService } from './playground.service.js';
import { ProviderController } from './provider.controller.js';
import { ProviderService } from './provider.service.js';
import { RunningTurns } from './running-turns.js';

@Module({
  imports: [NodesModule, OpenAiModule],
  controllers: [ConversationsController, ProviderController],
  providers: [
    ConversationsService,
    ConversationsRepository,
    PlaygroundService,
    ProviderService,
    RunningTurns,
  ],
})
export class ChatModule {}
