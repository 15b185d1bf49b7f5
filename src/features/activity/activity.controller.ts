import { Controller, Get, Param, Query, Res } from '@nestjs/common';
import { ApiProduces } from '@nestjs/swagger';
import type { Response } from 'express';
import { z } from 'zod';
import { type ListQuery, listQuerySchema, Route } from '../../platform/http/conventions.js';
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
import { ActivityRepository } from './activity.repository.js';
import { ActivityService } from './activity.service.js';
import { Metrics } from './metrics.js';

@Controller()
export class ActivityController {
  constructor(
    private readonly reader: ActivityRepository,
    private readonly activity: ActivityService,
    private readonly metrics: Metrics,
  ) {}

  @Get('api/calls')
  @Route('List the logged calls, newest first', callListSchema)
  calls(@Query({ schema: callQuerySchema }) query: CallQuery): Promise<CallListDto> {
    return this.reader.calls(query);
  }

  @Get('api/stats')
  @Route('Get the rolled-up figures of calls', statsSchema)
  stats(@Query({ schema: statsQuerySchema }) query: StatsQuery): Promise<StatsDto> {
    return this.activity.stats(query);
  }

  @Get('api/heartbeats')
  @Route('Get the last 24 hours of some nodes', heartbeatListSchema)
  heartbeats(@Query({ schema: heartbeatQuerySchema }) { ids }: { ids: string }): Promise<HeartbeatListDto> {
    return this.activity.heartbeats(ids.split(',').filter(Boolean));
  }

  @Get('api/mcp-servers/:id/history')
  @Route("List a node's connections of the last 30 days, newest first", historySchema)
  history(
    @Param('id') id: string,
    @Query({ schema: listQuerySchema }) query: ListQuery,
  ): Promise<HistoryDto> {
    return this.activity.history(id, query);
  }

  @Get('metrics')
  @ApiProduces('text/plain')
  @Route('Get metrics for Prometheus', z.string())
  async scrape(@Res({ passthrough: true }) response: Response): Promise<string> {
    response.type(this.metrics.contentType);
    return this.metrics.text();
  }
}
