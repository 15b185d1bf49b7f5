import { Body, Controller, Delete, Get, Param, Patch, Post } from '@nestjs/common';
import { Audited } from '../../platform/http/audited.js';
import { DisconnectSignal } from '../../platform/http/disconnect-signal.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import { type PhrasesDto, type PhrasesEditDto, phrasesEditSchema, phrasesSchema } from './phrases.dto.js';
import { PhrasesService } from './phrases.service.js';

@Controller('api/mcp-services/:id/phrases')
export class PhrasesController {
  constructor(private readonly phrases: PhrasesService) {}

  @Get()
  @Route('service.read', "Get the phrases by which the search finds a service's tools", phrasesSchema)
  get(@Auth() principal: Principal, @Param('id') id: string): Promise<PhrasesDto> {
    return this.phrases.get(principal, id);
  }

  @Patch()
  @Audited('service.edit-phrases')
  @Route('service.write', "Replace one tool's phrases", phrasesSchema)
  edit(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Body({ schema: phrasesEditSchema }) body: PhrasesEditDto,
  ): Promise<PhrasesDto> {
    return this.phrases.edit(principal, id, body);
  }

  @Delete()
  @Audited('service.edit-phrases')
  @Route('service.write', "Delete the phrases of all the service's tools")
  delete(@Auth() principal: Principal, @Param('id') id: string): Promise<void> {
    return this.phrases.delete(principal, id);
  }

  @Post('write')
  @Audited('service.write-phrases')
  @Route('service.write', 'Have the chat provider write phrases for the tools that have none', phrasesSchema)
  write(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @DisconnectSignal() signal: AbortSignal,
  ): Promise<PhrasesDto> {
    return this.phrases.write(principal, id, signal);
  }
}
