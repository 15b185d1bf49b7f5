import { Controller, Get, Param, Query } from '@nestjs/common';
import { z } from 'zod';
import { LANGUAGES, translator } from '../../contracts/language.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { Registry } from '../../engine/state/registry.js';
import { StatusStore } from '../../engine/state/status-store.js';
import { Toolsets } from '../../engine/toolset/toolsets.js';
import { Route } from '../../platform/http/conventions.js';
import { Settings } from '../../platform/settings/settings.js';
import { HOUR_MS } from '../../platform/time.js';
import { ActivityRepository } from '../activity/activity.repository.js';
import { diagnose } from './diagnose.js';
import { type Finding, findingSchema } from './findings.js';

const querySchema = z.object({ language: z.enum(LANGUAGES).default('en') });

@Controller('api/mcp-servers/:id')
export class DiagnosisController {
  constructor(
    private readonly registry: Registry,
    private readonly statuses: StatusStore,
    private readonly activity: ActivityRepository,
    private readonly toolsets: Toolsets,
    private readonly preferences: PreferenceStore,
    private readonly settings: Settings,
  ) {}

  @Get('diagnosis')
  @Route('Say what keeps a node from working, worst first', z.object({ findings: z.array(findingSchema) }))
  async diagnose(
    @Param('id') id: string,
    @Query({ schema: querySchema }) query: z.infer<typeof querySchema>,
  ): Promise<{ findings: Finding[] }> {
    const node = this.registry.node(id);
    const status = this.statuses.of(id);
    const wasCalledLately = Date.now() - Number(status.lastCalledAt) < HOUR_MS;
    const evidence = {
      node,
      status,
      bound: this.registry.servedBindings(node),
      lastCall: wasCalledLately ? await this.activity.lastEndpointCall(id) : undefined,
      toolset: this.toolsets.of(node),
      tokenBudget: this.preferences.current.tokenBudget,
      isInContainer: this.settings.isInContainer,
      now: Date.now(),
    };
    return { findings: diagnose(evidence, translator(query.language)) };
  }
}
