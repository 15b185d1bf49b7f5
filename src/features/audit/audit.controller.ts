import { Controller, Get, Param, Query } from '@nestjs/common';
import { type List, listOf } from '../../platform/http/dto.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import {
  type AuditEntryDto,
  auditEntrySchema,
  type AuditQuery,
  auditQuerySchema,
  type NodeAuditQuery,
  nodeAuditQuerySchema,
} from './audit.dto.js';
import { AuditService } from './audit.service.js';

@Controller('api')
export class AuditController {
  constructor(private readonly audit: AuditService) {}

  @Get('audit')
  @Route('audit.read', 'List who changed what, newest first', listOf(auditEntrySchema))
  list(@Query({ schema: auditQuerySchema }) query: AuditQuery): Promise<List<AuditEntryDto>> {
    return this.audit.list(query);
  }

  @Get('mcp-servers/:id/audit')
  @Route('node.read', 'List the changes to a node, newest first', listOf(auditEntrySchema))
  ofNode(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Query({ schema: nodeAuditQuerySchema }) query: NodeAuditQuery,
  ): Promise<List<AuditEntryDto>> {
    return this.audit.ofNode(principal, id, query);
  }
}
