import { Controller, Get, Query } from '@nestjs/common';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import {
  type DiscoverQuery,
  discoverQuerySchema,
  type TemplateListDto,
  templateListSchema,
} from './discover.dto.js';
import { DiscoverService } from './discover.service.js';

@Controller('api/discover')
export class DiscoverController {
  constructor(private readonly discover: DiscoverService) {}

  @Get()
  @Route('service.write', 'Search the templates of services, and the MCP Registry', templateListSchema)
  search(
    @Auth() principal: Principal,
    @Query({ schema: discoverQuerySchema }) query: DiscoverQuery,
  ): Promise<TemplateListDto> {
    return this.discover.search(principal, query);
  }
}
