import { Body, Controller, Delete, Get, Param, Patch, Post, Query, Res } from '@nestjs/common';
import type { Response } from 'express';
import { z } from 'zod';
import { Audited } from '../../platform/http/audited.js';
import { DisconnectSignal } from '../../platform/http/disconnect-signal.js';
import { Documented } from '../../platform/http/documented.js';
import { type List, listOf, type ListQuery, listQuerySchema } from '../../platform/http/dto.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import { sendEvent } from '../../platform/http/server-sent-events.js';
import {
  type ConversationDto,
  type ConversationEditDto,
  conversationEditSchema,
  type ConversationFieldsDto,
  conversationFieldsSchema,
  conversationSchema,
  type ConversationSummaryDto,
  conversationSummarySchema,
  type TurnDto,
  turnSchema,
} from './chat.dto.js';
import { ConversationsService } from './conversations.service.js';
import { PlaygroundService } from './playground.service.js';

@Controller('api/conversations')
export class ConversationsController {
  constructor(
    private readonly conversations: ConversationsService,
    private readonly playground: PlaygroundService,
  ) {}

  @Get()
  @Route('conversation.read', 'List the conversations, the latest first', listOf(conversationSummarySchema))
  list(
    @Auth() principal: Principal,
    @Query({ schema: listQuerySchema }) query: ListQuery,
  ): Promise<List<ConversationSummaryDto>> {
    return this.conversations.list(principal, query);
  }

  @Post()
  @Audited('conversation.create')
  @Route('conversation.write', 'Start a conversation', conversationSchema, 201)
  create(
    @Auth() principal: Principal,
    @Body({ schema: conversationFieldsSchema.partial() }) body: ConversationFieldsDto,
  ): Promise<ConversationDto> {
    return this.conversations.create(principal, body);
  }

  @Get(':id')
  @Route('conversation.read', 'Get a conversation', conversationSchema)
  get(@Auth() principal: Principal, @Param('id') id: string): Promise<ConversationDto> {
    return this.conversations.get(principal, id);
  }

  @Patch(':id')
  @Audited('conversation.update')
  @Route('conversation.write', "Change a conversation's settings", conversationSchema)
  update(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Body({ schema: conversationEditSchema }) body: ConversationEditDto,
  ): Promise<ConversationDto> {
    return this.conversations.update(principal, id, body);
  }

  @Delete(':id')
  @Audited('conversation.delete')
  @Route('conversation.write', 'Delete a conversation')
  delete(@Auth() principal: Principal, @Param('id') id: string): Promise<void> {
    return this.conversations.delete(principal, id);
  }

  @Post(':id/stop')
  @Route('conversation.write', 'Stop the turn that is running, and its tools')
  stop(@Auth() principal: Principal, @Param('id') id: string): Promise<void> {
    return this.conversations.stop(principal, id);
  }

  @Post(':id/turns')
  @Documented((swagger) => [swagger.ApiProduces('text/event-stream')])
  @Route(
    'conversation.write',
    'Say something, and stream the answer. Hanging up stops it, unless it is detached',
    z.string(),
  )
  async take(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Body({ schema: turnSchema }) turn: TurnDto,
    @DisconnectSignal() signal: AbortSignal,
    @Res() response: Response,
  ): Promise<void> {
    await this.playground.take(principal, id, turn, signal, (event) => sendEvent(response, event));
    response.end();
  }
}
