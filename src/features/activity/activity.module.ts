import { Module } from '@nestjs/common';
import { NodesModule } from '../nodes/nodes.module.js';
import { AbandonedCalls } from './abandoned-calls.js';
import { ActivityController } from './activity.controller.js';
import { ActivityRepository } from './activity.repository.js';
import { ActivityService } from './activity.service.js';
import { CallBlocks } from './call-blocks.js';
import { CallLog } from './call-log.js';
import { LongCalls } from './long-calls.js';
import { Metrics } from './metrics.js';
import { Retention } from './retention.js';
import { RunningCalls } from './running-calls.js';

@Module({
  imports: [NodesModule],
  controllers: [ActivityController],
  providers: [
    AbandonedCalls,
    ActivityService,
    ActivityRepository,
    CallBlocks,
    CallLog,
    LongCalls,
    Metrics,
    Retention,
    RunningCalls,
  ],
  exports: [ActivityRepository, CallLog],
})
export class ActivityModule {}
