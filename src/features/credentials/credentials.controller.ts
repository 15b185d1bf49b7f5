import { Body, Controller, Delete, Get, Param, Put } from '@nestjs/common';
import { Audited } from '../../platform/http/audited.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import {
  type CredentialsDto,
  type CredentialsEditDto,
  credentialsEditSchema,
  credentialsSchema,
} from './credentials.dto.js';
import { CredentialsService } from './credentials.service.js';

@Controller('api/mcp-servers/:id/credentials/:serviceId')
export class CredentialsController {
  constructor(private readonly credentials: CredentialsService) {}

  @Get()
  @Route('node.read', "Get the names of a node's credentials for a service", credentialsSchema)
  get(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Param('serviceId') serviceId: string,
  ): Promise<CredentialsDto> {
    return this.credentials.get(principal, id, serviceId);
  }

  @Put()
  @Audited('credentials.update')
  @Route('node.write', 'Replace them. They are sealed', credentialsSchema)
  replace(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Param('serviceId') serviceId: string,
    @Body({ schema: credentialsEditSchema }) body: CredentialsEditDto,
  ): Promise<CredentialsDto> {
    return this.credentials.replace(principal, id, serviceId, body);
  }

  @Delete()
  @Audited('credentials.update')
  @Route('node.write', 'Remove them')
  async delete(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Param('serviceId') serviceId: string,
  ): Promise<void> {
    await this.credentials.replace(principal, id, serviceId, { values: {} });
  }
}
