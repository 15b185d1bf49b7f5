import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { z } from 'zod';
import { Calls } from '../../engine/calls/calls.js';
import { Registry } from '../../engine/state/registry.js';
import { DisconnectSignal, Route } from '../../platform/http/conventions.js';
import { type CallDto, type CallResultDto, callResultSchema, callSchema } from '../tools/tools.dto.js';
import { type AppListDto, appListSchema, type TemplateDto, templateSchema } from './apps.dto.js';
import { AppsService } from './apps.service.js';

@Controller('api')
export class AppsController {
  constructor(
    private readonly apps: AppsService,
    private readonly registry: Registry,
    private readonly calls: Calls,
  ) {}

  @Get('mcp-services/:id/apps')
  @Route("List a service's Apps, with the policy and the permissions that each asks for", appListSchema)
  list(@Param('id') id: string): Promise<AppListDto> {
    return this.apps.list(id);
  }

  @Get('mcp-services/:id/apps/template')
  @Route("Get an App's template", templateSchema)
  template(
    @Param('id') id: string,
    @Query({ schema: z.object({ uri: z.string() }) }) { uri }: { uri: string },
  ): Promise<TemplateDto> {
    return this.apps.template(id, uri);
  }

  @Post('mcp-servers/:id/apps/:serviceId/call')
  @Route(
    "Call a tool for an App: one of its own service, by the service's name for it, and visible to Apps",
    callResultSchema,
  )
  call(
    @Param('id') id: string,
    @Param('serviceId') appOf: string,
    @Body({ schema: callSchema }) body: CallDto,
    @DisconnectSignal() signal: AbortSignal,
  ): Promise<CallResultDto> {
    return this.calls.call({
      node: this.registry.node(id),
      front: 'app',
      view: 'plain',
      appOf,
      ...body,
      caller: { signal },
    });
  }
}
