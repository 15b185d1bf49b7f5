import { Module } from '@nestjs/common';
import { ActivityModule } from '../activity/activity.module.js';
import { NodesModule } from '../nodes/nodes.module.js';
import { DiagnosisController } from './diagnosis.controller.js';
import { DiagnosisService } from './diagnosis.service.js';

@Module({
  imports: [ActivityModule, NodesModule],
  controllers: [DiagnosisController],
  providers: [DiagnosisService],
})
export class DiagnosisModule {}
