import { Body, Controller, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import type { BindingRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import {
  type List,
  listOf,
  type ListQuery,
  listQuerySchema,
  pageOf,
  Route,
} from '../../platform/http/conventions.js';
import { ServicesService } from '../services/services.service.js';
import {
  type BindingDto,
  type BindingEditDto,
  bindingEditSchema,
  bindingSchema,
  type NewBindingDto,
  newBindingSchema,
} from './bindings.dto.js';
import { BindingsRepository } from './bindings.repository.js';

@Controller('api/mcp-servers/:id/bindings')
export class BindingsController {
  constructor(
    private readonly registry: Registry,
    private readonly store: BindingsRepository,
    private readonly services: ServicesService,
  ) {}

  @Get()
  @Route("List a node's bindings, oldest first", listOf(bindingSchema))
  list(@Param('id') id: string, @Query({ schema: listQuerySchema }) query: ListQuery): List<BindingDto> {
    const named = this.registry
      .node(id)
      .bindings.map((binding) => ({ binding, name: this.registry.service(binding.serviceId).name }));
    return pageOf(named, query, ({ binding }) => this.present(binding));
  }

  @Post()
  @Route('Bind a service, or create one and bind it', bindingSchema, 201)
  async create(
    @Param('id') id: string,
    @Body({ schema: newBindingSchema }) body: NewBindingDto,
  ): Promise<BindingDto> {
    const node = this.registry.node(id);
    const { service, serviceId = '', ...choices } = body;
    const created = service && (await this.services.create(service));
    return this.present(await this.store.create(node.id, created?.id ?? serviceId, choices));
  }

  @Patch(':bindingId')
  @Route('Change a binding', bindingSchema)
  async update(
    @Param('id') id: string,
    @Param('bindingId') bindingId: string,
    @Body({ schema: bindingEditSchema }) body: BindingEditDto,
  ): Promise<BindingDto> {
    return this.present(await this.store.update(id, bindingId, body));
  }

  @Delete(':bindingId')
  @Route('Remove a binding. Its service stays')
  delete(@Param('id') id: string, @Param('bindingId') bindingId: string): Promise<void> {
    return this.store.delete(id, bindingId);
  }

  private present(binding: BindingRecord): BindingDto {
    return { ...binding, service: this.services.present(this.registry.service(binding.serviceId)) };
  }
}
