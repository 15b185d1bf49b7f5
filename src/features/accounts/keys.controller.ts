import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { Registry } from '../../engine/state/registry.js';
import type { Token } from '../../platform/database/generated/client.js';
import { Problem } from '../../platform/errors/problem.js';
import {
  type List,
  listOf,
  type ListQuery,
  listQuerySchema,
  pageOf,
  Route,
} from '../../platform/http/conventions.js';
import {
  type IssuedKeyDto,
  issuedKeySchema,
  type KeyDto,
  keySchema,
  type NewKeyDto,
  newKeySchema,
} from './accounts.dto.js';
import { TokensRepository } from './tokens.repository.js';

@Controller('api/keys')
export class KeysController {
  constructor(
    private readonly tokens: TokensRepository,
    private readonly registry: Registry,
  ) {}

  @Get()
  @Route('List the API keys', listOf(keySchema))
  async list(@Query({ schema: listQuerySchema }) query: ListQuery): Promise<List<KeyDto>> {
    return pageOf(await this.tokens.list('key'), query, (token) => this.present(token));
  }

  @Post()
  @Route('Create an API key', issuedKeySchema, 201)
  async create(@Body({ schema: newKeySchema }) body: NewKeyDto): Promise<IssuedKeyDto> {
    const token = await this.tokens.issue('key', {
      name: body.name,
      nodeId: body.nodeId && this.registry.node(body.nodeId).id,
    });
    return { ...this.present(token), key: token.secret };
  }

  @Delete(':id')
  @Route('Revoke an API key')
  async revoke(@Param('id') id: string): Promise<void> {
    if (!(await this.tokens.revoke({ kind: 'key', id }))) throw new Problem('key_not_found');
  }

  private present({ id, name, prefix, nodeId, createdAt }: Token): KeyDto {
    return {
      id,
      name,
      prefix,
      nodeId,
      nodeName: this.registry.nodes.get(nodeId ?? '')?.name ?? null,
      createdAt: createdAt.toISOString(),
    };
  }
}
