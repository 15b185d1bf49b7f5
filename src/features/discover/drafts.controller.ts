import { Body, Controller, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import type { JsonObject } from '../../contracts/json.js';
import { Audited } from '../../platform/http/audited.js';
import { DisconnectSignal } from '../../platform/http/disconnect-signal.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import { BridgeAddresses } from '../services/bridge-addresses.js';
import { type ServiceDetailDto, serviceDetailSchema, trialResultSchema } from '../services/services.dto.js';
import { streamTest, TestEventsRoute } from '../services/streamed-trial.js';
import {
  type DraftListDto,
  draftListSchema,
  type DraftTextDto,
  draftTextSchema,
  type DraftTrialDto,
  draftTrialSchema,
  type NewFromDraftDto,
  newFromDraftSchema,
} from './drafts.dto.js';
import { DraftsService } from './drafts.service.js';

@Controller('api/drafts')
export class DraftsController {
  constructor(
    private readonly drafts: DraftsService,
    private readonly addresses: BridgeAddresses,
  ) {}

  @Post()
  @Route('service.write', 'Read a text as drafts of services, each with what it still needs', draftListSchema)
  read(
    @Auth() principal: Principal,
    @Body({ schema: draftTextSchema }) body: DraftTextDto,
  ): Promise<DraftListDto> {
    return this.drafts.read(principal, body);
  }

  @Post('test')
  @TestEventsRoute('Try a draft with its values, without saving it')
  test(
    @Auth() principal: Principal,
    @Body({ schema: newFromDraftSchema }) body: NewFromDraftDto,
    @DisconnectSignal() signal: AbortSignal,
    @Res() response: Response,
  ): Promise<void> {
    return streamTest(response, signal, (watch) => this.drafts.test(principal, body, watch));
  }

  @Post('try')
  @Route('service.write', 'Call a tool of a draft without saving it. The call is real', trialResultSchema)
  tryTool(
    @Auth() principal: Principal,
    @Body({ schema: draftTrialSchema }) body: DraftTrialDto,
    @DisconnectSignal() signal: AbortSignal,
  ): Promise<JsonObject> {
    return this.drafts.tryTool(principal, body, signal);
  }

  @Post('add')
  @Audited('service.create')
  @Route('service.write', 'Save a draft with its values as a service', serviceDetailSchema, 201)
  async add(
    @Auth() principal: Principal,
    @Body({ schema: newFromDraftSchema }) body: NewFromDraftDto,
    @Req() request: Request,
  ): Promise<ServiceDetailDto> {
    return this.addresses.addTo(principal, await this.drafts.add(principal, body), request);
  }
}
