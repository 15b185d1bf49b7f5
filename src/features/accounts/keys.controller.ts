import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { Audited } from '../../platform/http/audited.js';
import { type List, listOf, type ListQuery, listQuerySchema } from '../../platform/http/dto.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import {
  type IssuedKeyDto,
  issuedKeySchema,
  type KeyDto,
  keySchema,
  type NewKeyDto,
  newKeySchema,
} from './accounts.dto.js';
import { KeysService } from './keys.service.js';

@Controller('api/keys')
export class KeysController {
  constructor(private readonly keys: KeysService) {}

  @Get()
  @Route('key.read', 'List the API keys', listOf(keySchema))
  list(
    @Auth() principal: Principal,
    @Query({ schema: listQuerySchema }) query: ListQuery,
  ): Promise<List<KeyDto>> {
    return this.keys.list(principal, query);
  }

  @Post()
  @Audited('key.create')
  @Route('key.write', 'Create an API key', issuedKeySchema, 201)
  create(
    @Auth() principal: Principal,
    @Body({ schema: newKeySchema }) body: NewKeyDto,
  ): Promise<IssuedKeyDto> {
    return this.keys.create(principal, body);
  }

  @Delete(':id')
  @Audited('key.delete')
  @Route('key.write', 'Revoke an API key')
  revoke(@Auth() principal: Principal, @Param('id') id: string): Promise<void> {
    return this.keys.revoke(principal, id);
  }
}
