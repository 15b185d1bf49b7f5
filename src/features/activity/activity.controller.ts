import { Controller, Get, Param, Query, Res } from '@nestjs/common';
import type { Response } from 'express';
import { z } from 'zod';
import { Documented } from '../../platform/http/documented.js';
import { type ListQuery, listQuerySchema } from '../../platform/http/dto.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import {
  type CallListDto,
  callListSchema,
  type CallQuery,
  callQuerySchema,
  type HeartbeatListDto,
  heartbeatListSchema,
  heartbeatQuerySchema,
  type HistoryDto,
  historySchema,
  type StatsDto,
  type StatsQuery,
  statsQuerySchema,
  statsSchema,
} from './activity.dto.js';
import { ActivityService } from './activity.service.js';
import { Metrics } from './metrics.js';

@Controller()
export class ActivityController {
  constructor(
    private readonly activity: ActivityService,
    private readonly metrics: Metrics,
  ) {}

  @Get('api/calls')
  @Route('activity.read', 'List the logged calls, newest first', callListSchema)
  calls(
    @Auth() principal: Principal,
    @Query({ schema: callQuerySchema }) query: CallQuery,
  ): Promise<CallListDto> {
    return this.activity.calls(principal, query);
  }

  @Get('api/stats')
  @Route('activity.read', 'Get the rolled-up figures of calls', statsSchema)
  stats(
    @Auth() principal: Principal,
    @Query({ schema: statsQuerySchema }) query: StatsQuery,
  ): Promise<StatsDto> {
    return this.activity.stats(principal, query);
  }

  @Get('api/heartbeats')
  @Route('activity.read', 'Get the last 24 hours of some nodes', heartbeatListSchema)
  heartbeats(
    @Auth() principal: Principal,
    @Query({ schema: heartbeatQuerySchema }) { ids }: { ids: string },
  ): Promise<HeartbeatListDto> {
    return this.activity.heartbeats(principal, ids.split(',').filter(Boolean));
  }

  @Get('api/mcp-servers/:id/history')
  @Route('activity.read', "List a node's connections of the last 30 days, newest first", historySchema)
  history(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Query({ schema: listQuerySchema }) query: ListQuery,
  ): Promise<HistoryDto> {
    return this.activity.history(principal, id, query);
  }

  @Get('metrics')
  @Documented((swagger) => [swagger.ApiProduces('text/plain')])
  @Route('metrics.read', 'Get metrics for Prometheus', z.string())
  async scrape(@Res({ passthrough: true }) response: Response): Promise<string> {
    response.type(this.metrics.contentType);
    return this.metrics.text();
  }
}
