import { Body, Controller, Post } from '@nestjs/common';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import { type SelectionDto, selectionSchema, type SelectTrialDto, selectTrialSchema } from './tools.dto.js';
import { ToolsService } from './tools.service.js';

@Controller('api/select')
export class SelectController {
  constructor(private readonly tools: ToolsService) {}

  @Post()
  @Route('node.write', 'Say what a `select` would pick from a result, without saving it', selectionSchema)
  trySelect(
    @Auth() principal: Principal,
    @Body({ schema: selectTrialSchema }) body: SelectTrialDto,
  ): Promise<SelectionDto> {
    return this.tools.trySelect(principal, body);
  }
}
