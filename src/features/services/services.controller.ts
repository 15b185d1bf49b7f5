import { Body, Controller, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import {
  type List,
  listOf,
  type ListQuery,
  listQuerySchema,
  Route,
} from '../../platform/http/conventions.js';
import {
  type CatalogDto,
  catalogSchema,
  type NewServiceDto,
  newServiceSchema,
  type ServiceDetailDto,
  serviceDetailSchema,
  type ServiceDto,
  type ServiceEditDto,
  serviceEditSchema,
  serviceSchema,
  type ServiceTestDto,
  serviceTestSchema,
} from './services.dto.js';
import { ServicesService } from './services.service.js';

@Controller('api/mcp-services')
export class ServicesController {
  constructor(private readonly services: ServicesService) {}

  @Get()
  @Route('List the services', listOf(serviceSchema))
  list(@Query({ schema: listQuerySchema }) query: ListQuery): List<ServiceDto> {
    return this.services.list(query);
  }

  @Post()
  @Route('Add a service', serviceDetailSchema, 201)
  create(@Body({ schema: newServiceSchema }) body: NewServiceDto): Promise<ServiceDetailDto> {
    return this.services.create(body);
  }

  @Post('test')
  @Route('Try a definition without saving it', catalogSchema)
  test(@Body({ schema: serviceTestSchema }) body: ServiceTestDto): Promise<CatalogDto> {
    return this.services.test(body);
  }

  @Get(':id')
  @Route('Get a service and its catalog', serviceDetailSchema)
  get(@Param('id') id: string): ServiceDetailDto {
    return this.services.get(id);
  }

  @Patch(':id')
  @Route('Change a service. A secret that is left out or left masked is kept', serviceDetailSchema)
  update(
    @Param('id') id: string,
    @Body({ schema: serviceEditSchema }) body: ServiceEditDto,
  ): Promise<ServiceDetailDto> {
    return this.services.update(id, body);
  }

  @Delete(':id')
  @Route('Delete a service and its bindings')
  delete(@Param('id') id: string): Promise<void> {
    return this.services.delete(id);
  }

  @Post(':id/sync')
  @Route('Read its catalog again', serviceDetailSchema)
  sync(@Param('id') id: string): Promise<ServiceDetailDto> {
    return this.services.sync(id);
  }

  @Post(':id/enable')
  @Route('Switch it on', serviceDetailSchema)
  enable(@Param('id') id: string): Promise<ServiceDetailDto> {
    return this.services.setEnabled(id, true);
  }

  @Post(':id/disable')
  @Route('Switch it off for every node', serviceDetailSchema)
  disable(@Param('id') id: string): Promise<ServiceDetailDto> {
    return this.services.setEnabled(id, false);
  }
}
