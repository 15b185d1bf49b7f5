import { Body, Controller, Get, Param, Post } from '@nestjs/common';
import { z } from 'zod';
import type { JsonObject } from '../../contracts/json.js';
import { Content } from '../../engine/calls/content.js';
import { Registry } from '../../engine/state/registry.js';
import { DisconnectSignal, Route } from '../../platform/http/conventions.js';
import { catalogSchema } from '../services/services.dto.js';

const librarySchema = catalogSchema
  .pick({ prompts: true, resources: true, resourceTemplates: true })
  .meta({ id: 'Library' });
const promptRequestSchema = z.object({
  name: z.string(),
  arguments: z.record(z.string(), z.string()).optional(),
});
const promptSchema = z.looseObject({
  messages: z.array(z.looseObject({ role: z.string(), content: z.looseObject({ type: z.string() }) })),
});
const resourceSchema = z.looseObject({ contents: z.array(z.looseObject({ uri: z.string() })) });

@Controller('api/mcp-servers/:id')
export class ContentController {
  constructor(
    private readonly registry: Registry,
    private readonly content: Content,
  ) {}

  @Get('library')
  @Route("List a node's prompts and resources", librarySchema)
  list(@Param('id') id: string): z.infer<typeof librarySchema> {
    const { prompts, resources, resourceTemplates } = this.content.libraryOf(this.registry.node(id));
    return { prompts, resources, resourceTemplates };
  }

  @Post('prompts/get')
  @Route('Get a prompt', promptSchema)
  getPrompt(
    @Param('id') id: string,
    @Body({ schema: promptRequestSchema }) body: JsonObject,
    @DisconnectSignal() signal: AbortSignal,
  ): Promise<JsonObject> {
    return this.content.getPrompt(this.registry.node(id), body, { signal });
  }

  @Post('resources/read')
  @Route('Read a resource', resourceSchema)
  readResource(
    @Param('id') id: string,
    @Body({ schema: z.object({ uri: z.string() }) }) body: JsonObject,
    @DisconnectSignal() signal: AbortSignal,
  ): Promise<JsonObject> {
    return this.content.readResource(this.registry.node(id), body, { signal });
  }
}
