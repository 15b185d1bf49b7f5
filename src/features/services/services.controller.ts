import { Body, Controller, Delete, Get, Param, Patch, Post, Query, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import type { JsonObject } from '../../contracts/json.js';
import { Audited } from '../../platform/http/audited.js';
import { DisconnectSignal } from '../../platform/http/disconnect-signal.js';
import { type List, listOf, type ListQuery, listQuerySchema } from '../../platform/http/dto.js';
import { TakesBack } from '../../platform/http/parsed-request.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import { Revises } from '../../platform/http/sizes.interceptor.js';
import { BridgeAddresses } from './bridge-addresses.js';
import {
  bridgeAddressSchema,
  type CatalogDto,
  catalogSchema,
  type GivenValuesDto,
  givenValuesSchema,
  type NewServiceDto,
  newServiceSchema,
  outputSchema,
  type ServiceDetailDto,
  serviceDetailSchema,
  type ServiceDto,
  type ServiceEditDto,
  serviceEditSchema,
  serviceSchema,
  type ServiceTestDto,
  serviceTestSchema,
  type ServiceTrialDto,
  serviceTrialSchema,
  trialResultSchema,
} from './services.dto.js';
import { ServicesService } from './services.service.js';
import { streamTest, TestEventsRoute } from './streamed-trial.js';

const RevisesService = Revises(ServicesService, (services, principal, { id }) => services.get(principal, id));

@Controller('api/mcp-services')
export class ServicesController {
  constructor(
    private readonly services: ServicesService,
    private readonly addresses: BridgeAddresses,
  ) {}

  @Get()
  @Route('service.read', 'List the services', listOf(serviceSchema))
  list(
    @Auth() principal: Principal,
    @Query({ schema: listQuerySchema }) query: ListQuery,
  ): Promise<List<ServiceDto>> {
    return this.services.list(principal, query);
  }

  @Post()
  @Audited('service.create')
  @Route('service.write', 'Add a service', serviceDetailSchema, 201)
  async create(
    @Auth() principal: Principal,
    @Body({ schema: newServiceSchema }) body: NewServiceDto,
    @Req() request: Request,
  ): Promise<ServiceDetailDto> {
    return this.addresses.addTo(principal, await this.services.create(principal, body), request);
  }

  @Post('test')
  @TakesBack(serviceDetailSchema)
  @RevisesService
  @Route('service.write', 'Try a definition without saving it', catalogSchema)
  test(
    @Auth() principal: Principal,
    @Body({ schema: serviceTestSchema }) body: ServiceTestDto,
  ): Promise<CatalogDto> {
    return this.services.test(principal, body);
  }

  @Post('test/events')
  @TakesBack(serviceDetailSchema)
  @RevisesService
  @TestEventsRoute('Try a definition without saving it')
  watchTest(
    @Auth() principal: Principal,
    @Body({ schema: serviceTestSchema }) body: ServiceTestDto,
    @DisconnectSignal() signal: AbortSignal,
    @Res() response: Response,
  ): Promise<void> {
    return streamTest(response, signal, (watch) => this.services.test(principal, body, watch));
  }

  @Post('try')
  @TakesBack(serviceDetailSchema)
  @RevisesService
  @Route(
    'service.write',
    'Call a tool of a definition without saving it. The call is real',
    trialResultSchema,
  )
  tryTool(
    @Auth() principal: Principal,
    @Body({ schema: serviceTrialSchema }) body: ServiceTrialDto,
    @DisconnectSignal() signal: AbortSignal,
  ): Promise<JsonObject> {
    return this.services.tryTool(principal, body, signal);
  }

  @Get(':id')
  @Route('service.read', 'Get a service and its catalog', serviceDetailSchema)
  get(@Auth() principal: Principal, @Param('id') id: string): Promise<ServiceDetailDto> {
    return this.services.get(principal, id);
  }

  @Patch(':id')
  @RevisesService
  @Audited('service.update')
  @Route(
    'service.write',
    'Change a service. A secret that is left out or left masked is kept',
    serviceDetailSchema,
  )
  update(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Body({ schema: serviceEditSchema }) body: ServiceEditDto,
  ): Promise<ServiceDetailDto> {
    return this.services.update(principal, id, body);
  }

  @Delete(':id')
  @Audited('service.delete')
  @Route('service.write', 'Delete a service and its bindings')
  delete(@Auth() principal: Principal, @Param('id') id: string): Promise<void> {
    return this.services.delete(principal, id);
  }

  @Post(':id/values')
  @Audited('service.update')
  @Route('service.write', 'Give the values that it needs', serviceDetailSchema)
  giveValues(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Body({ schema: givenValuesSchema }) body: GivenValuesDto,
  ): Promise<ServiceDetailDto> {
    return this.services.giveValues(principal, id, body);
  }

  @Get(':id/output')
  @Route('service.write', 'Get the last lines that its program has printed', outputSchema)
  output(@Auth() principal: Principal, @Param('id') id: string): Promise<{ lines: string[] }> {
    return this.services.output(principal, id);
  }

  @Post(':id/sync')
  @Audited('service.sync')
  @Route('service.write', 'Read its catalog again', serviceDetailSchema)
  sync(@Auth() principal: Principal, @Param('id') id: string): Promise<ServiceDetailDto> {
    return this.services.sync(principal, id);
  }

  @Post(':id/bridge-address')
  @Audited('service.replace-address')
  @Route(
    'service.write',
    "Make a bridge's address, and close the sockets of its former one",
    bridgeAddressSchema,
  )
  replaceAddress(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Req() request: Request,
  ): Promise<{ bridgeAddress: string }> {
    return this.addresses.replace(principal, id, request);
  }

  @Post(':id/restart')
  @Audited('service.restart')
  @Route(
    'service.write',
    'Start its program or its connection afresh, and read its catalog',
    serviceDetailSchema,
  )
  restart(@Auth() principal: Principal, @Param('id') id: string): Promise<ServiceDetailDto> {
    return this.services.restart(principal, id);
  }

  @Post(':id/enable')
  @Audited('service.enable')
  @Route('service.write', 'Switch it on', serviceDetailSchema)
  enable(@Auth() principal: Principal, @Param('id') id: string): Promise<ServiceDetailDto> {
    return this.services.setEnabled(principal, id, true);
  }

  @Post(':id/disable')
  @Audited('service.disable')
  @Route('service.write', 'Switch it off for every node', serviceDetailSchema)
  disable(@Auth() principal: Principal, @Param('id') id: string): Promise<ServiceDetailDto> {
    return this.services.setEnabled(principal, id, false);
  }
}
