import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { Calls } from '../../engine/calls/calls.js';
import { Registry } from '../../engine/state/registry.js';
import { appUriOf } from '../../engine/toolset/apps.js';
import { endpointViewOf, Toolsets } from '../../engine/toolset/toolsets.js';
import { asFunction } from '../../fronts/openai/tool-loop.js';
import { DisconnectSignal, IsAdmin, Route, TakesNodeKey } from '../../platform/http/conventions.js';
import {
  type CallDto,
  type CallQuery,
  callQuerySchema,
  type CallResultDto,
  callResultSchema,
  callSchema,
  type FormatQuery,
  formatQuerySchema,
  type ToolListDto,
  toolListSchema,
} from './tools.dto.js';

@Controller('api/mcp-servers/:id')
export class ToolsController {
  constructor(
    private readonly registry: Registry,
    private readonly toolsets: Toolsets,
    private readonly calls: Calls,
  ) {}

  @Get('tools')
  @TakesNodeKey()
  @Route("List a node's tools as its endpoint gets them", toolListSchema)
  list(
    @Param('id') id: string,
    @Query({ schema: formatQuerySchema }) { format }: FormatQuery,
    @IsAdmin() isAdmin: boolean,
  ): ToolListDto {
    const { tools, entries, tokens } = this.toolsets.of(
      this.registry.node(id),
      format === 'openai' ? 'chat' : undefined,
    );
    const origins = entries
      .filter(({ leftOut }) => isAdmin || !leftOut)
      .map(({ tool, serviceId, original, ...entry }) => ({
        name: tool.name,
        serviceId,
        serviceName: this.registry.service(serviceId).name,
        originalName: original.name,
        tokens: entry.tokens,
        leftOut: entry.leftOut,
        appUri: appUriOf(original),
      }));
    return { tools: format === 'openai' ? tools.map(asFunction) : tools, origins, tokens };
  }

  @Post('call')
  @TakesNodeKey()
  @Route("Call one of a node's tools", callResultSchema)
  call(
    @Param('id') id: string,
    @Body({ schema: callSchema }) body: CallDto,
    @Query({ schema: callQuerySchema }) query: CallQuery,
    @DisconnectSignal() signal: AbortSignal,
  ): Promise<CallResultDto> {
    const node = this.registry.node(id);
    const isOffered = (view?: 'chat'): boolean => this.toolsets.of(node, view).routes.has(body.name);
    const isFunctionName = query.format ? query.format === 'openai' : !isOffered() && isOffered('chat');
    const call = {
      node,
      front: 'api' as const,
      view: isFunctionName ? ('chat' as const) : endpointViewOf(node),
      ...body,
      caller: { signal },
    };
    return query.as === 'endpoint' ? this.calls.callAsEndpoint(call, 0) : this.calls.call(call);
  }
}
