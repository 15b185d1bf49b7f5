import { Body, Controller, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import { Audited } from '../../platform/http/audited.js';
import { type List, listOf, type ListQuery, listQuerySchema } from '../../platform/http/dto.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import {
  type NewProfileDto,
  newProfileSchema,
  profileDeletionSchema,
  type ProfileDto,
  type ProfileEditDto,
  profileEditSchema,
  profileSchema,
} from './profiles.dto.js';
import { ProfilesService } from './profiles.service.js';

@Controller('api/profiles')
export class ProfilesController {
  constructor(private readonly profiles: ProfilesService) {}

  @Get()
  @Route('profile.read', 'List profiles, oldest first', listOf(profileSchema))
  list(
    @Auth() principal: Principal,
    @Query({ schema: listQuerySchema }) query: ListQuery,
  ): Promise<List<ProfileDto>> {
    return this.profiles.list(principal, query);
  }

  @Post()
  @Audited('profile.create')
  @Route('profile.write', 'Create a profile, empty or from a node', profileSchema, 201)
  create(
    @Auth() principal: Principal,
    @Body({ schema: newProfileSchema }) body: NewProfileDto,
  ): Promise<ProfileDto> {
    return this.profiles.create(principal, body);
  }

  @Get(':id')
  @Route('profile.read', 'Get a profile', profileSchema)
  get(@Auth() principal: Principal, @Param('id') id: string): Promise<ProfileDto> {
    return this.profiles.get(principal, id);
  }

  @Patch(':id')
  @Audited('profile.update')
  @Route('profile.write', 'Change a profile', profileSchema)
  update(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Body({ schema: profileEditSchema }) body: ProfileEditDto,
  ): Promise<ProfileDto> {
    return this.profiles.update(principal, id, body);
  }

  @Delete(':id')
  @Audited('profile.delete')
  @Route('profile.write', 'Delete a profile. Its nodes are left with their own bindings')
  delete(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Query({ schema: profileDeletionSchema }) { nodeCount }: { nodeCount: number },
  ): Promise<void> {
    return this.profiles.delete(principal, id, nodeCount);
  }
}
