import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { Audited } from '../../platform/http/audited.js';
import { type List, listOf } from '../../platform/http/dto.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import {
  type ApprovalDto,
  type ApprovalQuery,
  approvalQuerySchema,
  approvalSchema,
  type LinkDto,
  linkSchema,
} from './approvals.dto.js';
import { ApprovalsService } from './approvals.service.js';

@Controller('api/approvals')
export class ApprovalsController {
  constructor(private readonly approvals: ApprovalsService) {}

  @Get()
  @Route('approval.read', "List the last day's approvals, the pending ones first", listOf(approvalSchema))
  list(
    @Auth() principal: Principal,
    @Query({ schema: approvalQuerySchema }) query: ApprovalQuery,
  ): Promise<List<ApprovalDto>> {
    return this.approvals.list(principal, query);
  }

  @Get(':id')
  @Route('approval.read', 'Get an approval', approvalSchema)
  get(@Auth() principal: Principal, @Param('id') id: string): Promise<ApprovalDto> {
    return this.approvals.get(principal, id);
  }

  @Post(':id/approve')
  @Audited('approval.approve')
  @Route('approval.decide', 'Approve a call, which then runs once', approvalSchema)
  approve(@Auth() principal: Principal, @Param('id') id: string): Promise<ApprovalDto> {
    return this.approvals.decide(principal, id, true);
  }

  @Post(':id/deny')
  @Audited('approval.deny')
  @Route('approval.decide', 'Deny a call', approvalSchema)
  deny(@Auth() principal: Principal, @Param('id') id: string): Promise<ApprovalDto> {
    return this.approvals.decide(principal, id, false);
  }
}

/** For the page behind a webhook's link. The token travels in a body, so that no proxy logs it. */
@Controller('api/approval-link')
export class ApprovalLinkController {
  constructor(private readonly approvals: ApprovalsService) {}

  @Post()
  @Route('public', "Get a link's approval. This decides nothing", approvalSchema)
  get(@Body({ schema: linkSchema }) { token }: LinkDto): Promise<ApprovalDto> {
    return this.approvals.getByLink(token);
  }

  @Post('approve')
  @Audited('approval.approve')
  @Route('public', "Approve a link's call", approvalSchema)
  approve(@Body({ schema: linkSchema }) { token }: LinkDto): Promise<ApprovalDto> {
    return this.approvals.decideByLink(token, true);
  }

  @Post('deny')
  @Audited('approval.deny')
  @Route('public', "Deny a link's call", approvalSchema)
  deny(@Body({ schema: linkSchema }) { token }: LinkDto): Promise<ApprovalDto> {
    return this.approvals.decideByLink(token, false);
  }
}
