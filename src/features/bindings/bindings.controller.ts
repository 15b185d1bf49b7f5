import { Body, Controller, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import { Audited } from '../../platform/http/audited.js';
import { type List, listOf, type ListQuery, listQuerySchema } from '../../platform/http/dto.js';
import { TakesBack } from '../../platform/http/parsed-request.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import { Revises } from '../../platform/http/sizes.interceptor.js';
import {
  type BindingDto,
  type BindingEditDto,
  bindingEditSchema,
  bindingSchema,
  type NewBindingDto,
  newBindingSchema,
  readBindingSchema,
} from './bindings.dto.js';
import { BindingsService } from './bindings.service.js';

@Controller('api/mcp-servers/:id/bindings')
export class BindingsController {
  constructor(private readonly bindings: BindingsService) {}

  @Get()
  @Route('node.read', "List a node's bindings, with its profile's, oldest first", listOf(bindingSchema))
  list(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Query({ schema: listQuerySchema }) query: ListQuery,
  ): Promise<List<BindingDto>> {
    return this.bindings.list(principal, { nodeId: id }, query);
  }

  @Post()
  @TakesBack(readBindingSchema)
  @Audited('binding.create')
  @Route('node.write', 'Bind a service, or create one and bind it', bindingSchema, 201)
  create(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Body({ schema: newBindingSchema }) body: NewBindingDto,
  ): Promise<BindingDto> {
    return this.bindings.create(principal, { nodeId: id }, body);
  }

  @Patch(':bindingId')
  @Revises(BindingsService, (bindings, principal, { id, bindingId }) =>
    bindings.get(principal, { nodeId: id }, bindingId),
  )
  @Audited('binding.update')
  @Route('node.write', "Change a binding. Of its profile's, a node changes only isActive", bindingSchema)
  update(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Param('bindingId') bindingId: string,
    @Body({ schema: bindingEditSchema }) body: BindingEditDto,
  ): Promise<BindingDto> {
    return this.bindings.update(principal, { nodeId: id }, bindingId, body);
  }

  @Post(':bindingId/customise')
  @Audited('binding.customise')
  @Route('node.write', 'Let the node differ from a binding of its profile', bindingSchema, 201)
  customise(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Param('bindingId') bindingId: string,
  ): Promise<BindingDto> {
    return this.bindings.customise(principal, id, bindingId);
  }

  @Delete(':bindingId')
  @Audited('binding.delete')
  @Route('node.write', 'Remove a binding. Its service stays')
  delete(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Param('bindingId') bindingId: string,
  ): Promise<void> {
    return this.bindings.delete(principal, { nodeId: id }, bindingId);
  }
}
