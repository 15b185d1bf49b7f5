import { Body, Controller, Delete, Get, Param, Patch, Post, Query, Res } from '@nestjs/common';
import { ApiProduces } from '@nestjs/swagger';
import type { Response } from 'express';
import { z } from 'zod';
import { Registry } from '../../engine/state/registry.js';
import type { Conversation } from '../../platform/database/generated/client.js';
import {
  DisconnectSignal,
  type List,
  listOf,
  type ListQuery,
  listQuerySchema,
  pageOf,
  Route,
  timestamp,
} from '../../platform/http/conventions.js';
import { sendEvent } from '../../platform/http/server-sent-events.js';
import { storable } from '../../platform/text.js';
import { ConversationsRepository } from './conversations.repository.js';
import { PlaygroundService, type Turn } from './playground.service.js';

const text = (max: number): z.ZodString => z.string().max(max).overwrite(storable);

const fieldsSchema = z.object({
  title: text(100),
  nodeId: text(100).min(1).nullable(),
  model: text(200).describe("Empty for the provider's default."),
  systemPrompt: text(100_000),
  temperature: z.number().min(0).max(2).nullable(),
  maxTokens: z.int().min(1).max(10_000_000).nullable(),
  asSpeaker: z.boolean().describe("Gives the model the tools and the replies that the node's endpoint gets."),
  offServiceIds: z.array(text(100)).max(1000),
});
const summarySchema = z.object({ id: z.string(), title: z.string(), updatedAt: timestamp });
const conversationSchema = fieldsSchema
  .extend({ ...summarySchema.shape, messages: z.array(z.looseObject({ role: z.string() })) })
  .meta({ id: 'Conversation' });
const turnSchema = z.object({
  text: z.string().min(1).optional().describe('Left out, the last answer is asked for again.'),
  appContext: z.string().optional(),
});

type FieldsDto = Partial<z.infer<typeof fieldsSchema>>;
type ConversationDto = z.infer<typeof conversationSchema>;

const present = ({ messages, updatedAt, ...fields }: Conversation): ConversationDto => ({
  ...fields,
  updatedAt: updatedAt.toISOString(),
  messages: JSON.parse(messages) as ConversationDto['messages'],
});

@Controller('api/conversations')
export class ConversationsController {
  constructor(
    private readonly store: ConversationsRepository,
    private readonly playground: PlaygroundService,
    private readonly registry: Registry,
  ) {}

  @Get()
  @Route('List the conversations, the latest first', listOf(summarySchema))
  async list(
    @Query({ schema: listQuerySchema }) query: ListQuery,
  ): Promise<List<z.infer<typeof summarySchema>>> {
    const named = (await this.store.list()).map(({ id, title, updatedAt }) => ({
      id,
      name: title,
      updatedAt,
    }));
    return pageOf(named, query, ({ id, name, updatedAt }) => ({
      id,
      title: name,
      updatedAt: updatedAt.toISOString(),
    }));
  }

  @Post()
  @Route('Start a conversation', conversationSchema, 201)
  async create(@Body({ schema: fieldsSchema.partial() }) body: FieldsDto): Promise<ConversationDto> {
    if (body.nodeId) this.registry.node(body.nodeId);
    return present(await this.store.create(body));
  }

  @Get(':id')
  @Route('Get a conversation', conversationSchema)
  async get(@Param('id') id: string): Promise<ConversationDto> {
    return present(await this.store.get(id));
  }

  @Patch(':id')
  @Route("Change a conversation's settings", conversationSchema)
  async update(
    @Param('id') id: string,
    @Body({ schema: fieldsSchema.partial() }) body: FieldsDto,
  ): Promise<ConversationDto> {
    if (body.nodeId) this.registry.node(body.nodeId);
    await this.store.update(id, body);
    return this.get(id);
  }

  @Delete(':id')
  @Route('Delete a conversation')
  delete(@Param('id') id: string): Promise<void> {
    return this.store.delete(id);
  }

  @Post(':id/turns')
  @ApiProduces('text/event-stream')
  @Route('Say something, and stream the answer. Hanging up stops it', z.string())
  async take(
    @Param('id') id: string,
    @Body({ schema: turnSchema }) turn: Turn,
    @DisconnectSignal() signal: AbortSignal,
    @Res() response: Response,
  ): Promise<void> {
    await this.playground.take(id, turn, signal, (event) => sendEvent(response, event));
    response.end();
  }
}
