import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { DisconnectSignal } from '../../platform/http/disconnect-signal.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import {
  type CallDto,
  type CallQuery,
  callQuerySchema,
  type CallResultDto,
  callResultSchema,
  callSchema,
  type FormatQuery,
  formatQuerySchema,
  type RulingDto,
  rulingSchema,
  type ToolListDto,
  toolListSchema,
  type ToolQuery,
  toolQuerySchema,
} from './tools.dto.js';
import { ToolsService } from './tools.service.js';

@Controller('api/mcp-servers/:id')
export class ToolsController {
  constructor(private readonly tools: ToolsService) {}

  @Get('tools')
  @Route('tool.list', "List a node's tools as its endpoint gets them, or search them", toolListSchema)
  list(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Query({ schema: toolQuerySchema }) query: ToolQuery,
  ): ToolListDto {
    return this.tools.list(principal, id, query);
  }

  @Post('call')
  @Route('tool.call', "Call one of a node's tools", callResultSchema)
  call(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Body({ schema: callSchema }) body: CallDto,
    @Query({ schema: callQuerySchema }) query: CallQuery,
    @DisconnectSignal() signal: AbortSignal,
  ): Promise<CallResultDto> {
    return this.tools.call(principal, id, body, query, signal);
  }

  @Post('check')
  @Route('node.read', 'Say what the rules would do with a call, without running it', rulingSchema)
  check(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Body({ schema: callSchema }) body: CallDto,
    @Query({ schema: formatQuerySchema }) query: FormatQuery,
  ): Promise<RulingDto> {
    return this.tools.check(principal, id, body, query);
  }
}
