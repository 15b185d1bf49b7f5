import { Body, Controller, Get, Param, Post } from '@nestjs/common';
import { z } from 'zod';
import type { JsonObject } from '../../contracts/json.js';
import { DisconnectSignal } from '../../platform/http/disconnect-signal.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import {
  type LibraryDto,
  librarySchema,
  promptRequestSchema,
  promptSchema,
  resourceSchema,
} from './content.dto.js';
import { ContentService } from './content.service.js';

@Controller('api/mcp-servers/:id')
export class ContentController {
  constructor(private readonly content: ContentService) {}

  @Get('library')
  @Route('node.read', "List a node's prompts and resources", librarySchema)
  list(@Auth() principal: Principal, @Param('id') id: string): LibraryDto {
    return this.content.list(principal, id);
  }

  @Post('prompts/get')
  @Route('library.use', 'Get a prompt', promptSchema)
  getPrompt(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Body({ schema: promptRequestSchema }) body: JsonObject,
    @DisconnectSignal() signal: AbortSignal,
  ): Promise<JsonObject> {
    return this.content.getPrompt(principal, id, body, signal);
  }

  @Post('resources/read')
  @Route('library.use', 'Read a resource', resourceSchema)
  readResource(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Body({ schema: z.object({ uri: z.string() }) }) body: JsonObject,
    @DisconnectSignal() signal: AbortSignal,
  ): Promise<JsonObject> {
    return this.content.readResource(principal, id, body, signal);
  }
}
