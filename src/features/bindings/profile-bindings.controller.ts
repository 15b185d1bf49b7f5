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

@Controller('api/profiles/:id/bindings')
export class ProfileBindingsController {
  constructor(private readonly bindings: BindingsService) {}

  @Get()
  @Route('profile.read', "List a profile's bindings, oldest first", listOf(bindingSchema))
  list(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Query({ schema: listQuerySchema }) query: ListQuery,
  ): Promise<List<BindingDto>> {
    return this.bindings.list(principal, { profileId: id }, query);
  }

  @Post()
  @TakesBack(readBindingSchema)
  @Audited('binding.create')
  @Route('profile.write', 'Bind a service, or create one and bind it', bindingSchema, 201)
  create(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Body({ schema: newBindingSchema }) body: NewBindingDto,
  ): Promise<BindingDto> {
    return this.bindings.create(principal, { profileId: id }, body);
  }

  @Patch(':bindingId')
  @Revises(BindingsService, (bindings, principal, { id, bindingId }) =>
    bindings.get(principal, { profileId: id }, bindingId),
  )
  @Audited('binding.update')
  @Route('profile.write', 'Change a binding, for every node that follows the profile', bindingSchema)
  update(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Param('bindingId') bindingId: string,
    @Body({ schema: bindingEditSchema }) body: BindingEditDto,
  ): Promise<BindingDto> {
    return this.bindings.update(principal, { profileId: id }, bindingId, body);
  }

  @Delete(':bindingId')
  @Audited('binding.delete')
  @Route('profile.write', 'Remove a binding. Its service stays')
  delete(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Param('bindingId') bindingId: string,
  ): Promise<void> {
    return this.bindings.delete(principal, { profileId: id }, bindingId);
  }
}
