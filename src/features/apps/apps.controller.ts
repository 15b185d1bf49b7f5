import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { z } from 'zod';
import type { JsonObject } from '../../contracts/json.js';
import { DisconnectSignal } from '../../platform/http/disconnect-signal.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import { resourceSchema } from '../tools/content.dto.js';
import { type CallDto, type CallResultDto, callResultSchema, callSchema } from '../tools/tools.dto.js';
import {
  type AppListDto,
  appListSchema,
  type AppResourcesDto,
  appResourcesSchema,
  type TemplateDto,
  templateSchema,
} from './apps.dto.js';
import { AppsService } from './apps.service.js';

@Controller('api')
export class AppsController {
  constructor(private readonly apps: AppsService) {}

  @Get('mcp-services/:id/apps')
  @Route(
    'service.read',
    "List a service's Apps, with the policy and the permissions that each asks for",
    appListSchema,
  )
  list(@Auth() principal: Principal, @Param('id') id: string): Promise<AppListDto> {
    return this.apps.list(principal, id);
  }

  @Get('mcp-services/:id/apps/template')
  @Route('app.use', "Get an App's template", templateSchema)
  template(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Query({ schema: z.object({ uri: z.string() }) }) { uri }: { uri: string },
  ): Promise<TemplateDto> {
    return this.apps.template(principal, id, uri);
  }

  @Post('mcp-servers/:id/apps/:serviceId/call')
  @Route(
    'app.use',
    "Call a tool for an App: one of its own service, by the service's name for it, and visible to Apps",
    callResultSchema,
  )
  call(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Param('serviceId') serviceId: string,
    @Body({ schema: callSchema }) body: CallDto,
    @DisconnectSignal() signal: AbortSignal,
  ): Promise<CallResultDto> {
    return this.apps.call(principal, id, serviceId, body, signal);
  }

  @Get('mcp-servers/:id/apps/:serviceId/resources')
  @Route('app.use', "List the resources of an App's own service", appResourcesSchema)
  resources(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Param('serviceId') serviceId: string,
  ): AppResourcesDto {
    return this.apps.resources(principal, id, serviceId);
  }

  @Post('mcp-servers/:id/apps/:serviceId/resources/read')
  @Route('app.use', "Read a resource of an App's own service", resourceSchema)
  readResource(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Param('serviceId') serviceId: string,
    @Body({ schema: z.object({ uri: z.string() }) }) { uri }: { uri: string },
    @DisconnectSignal() signal: AbortSignal,
  ): Promise<JsonObject> {
    return this.apps.readResource(principal, id, serviceId, uri, signal);
  }
}
