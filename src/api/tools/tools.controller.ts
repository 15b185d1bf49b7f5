import { Body, Controller, Get, Param, Post } from '@nestjs/common';
import { Calls } from '../../calls/calls.js';
import { Registry } from '../../store/registry.js';
import { Toolsets } from '../../toolset/toolsets.js';
import { HangUp, Route } from '../conventions.js';
import {
  type CallDto,
  type CallResultDto,
  callResultSchema,
  callSchema,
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
  @Route("List a node's tools as its endpoint gets them", toolListSchema)
  list(@Param('id') id: string): ToolListDto {
    const { tools, routes } = this.toolsets.of(this.registry.node(id));
    const origins = [...routes].map(([name, { serviceId, original }]) => ({
      name,
      serviceId,
      serviceName: this.registry.service(serviceId).name,
      originalName: original.name,
    }));
    return { tools, origins };
  }

  @Post('call')
  @Route("Call one of a node's tools", callResultSchema)
  call(
    @Param('id') id: string,
    @Body({ schema: callSchema }) body: CallDto,
    @HangUp() signal: AbortSignal,
  ): Promise<CallResultDto> {
    return this.calls.call({ node: this.registry.node(id), ...body, signal });
  }
}
