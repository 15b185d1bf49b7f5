import { Injectable } from '@nestjs/common';
import { type Language, translator } from '../../contracts/language.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { Registry } from '../../engine/state/registry.js';
import { causeAsSeenBy } from '../../engine/state/sharing.js';
import { StatusStore } from '../../engine/state/status-store.js';
import { Toolsets } from '../../engine/toolset/toolsets.js';
import { canSee, type Principal } from '../../platform/http/principal.js';
import { Settings } from '../../platform/settings/settings.js';
import { HOUR_MS } from '../../platform/time.js';
import { ActivityRepository } from '../activity/activity.repository.js';
import { NodesRepository } from '../nodes/nodes.repository.js';
import { diagnose } from './diagnose.js';
import type { Finding } from './findings.js';

@Injectable()
export class DiagnosisService {
  constructor(
    private readonly nodes: NodesRepository,
    private readonly registry: Registry,
    private readonly statuses: StatusStore,
    private readonly activity: ActivityRepository,
    private readonly toolsets: Toolsets,
    private readonly preferences: PreferenceStore,
    private readonly settings: Settings,
  ) {}

  async diagnose(principal: Principal, id: string, language: Language): Promise<{ findings: Finding[] }> {
    const node = await this.nodes.find(principal, id);
    const status = this.statuses.of(id);
    const wasCalledLately = Math.abs(Date.now() - Number(status.lastCalledAt)) < HOUR_MS;
    const hasSelect = this.registry
      .bindingsOf(node)
      .some(({ overrides }) => Object.values(overrides).some(({ select }) => select));
    const withheld = this.registry
      .sourcedBindings(node)
      .filter((sourced) => this.registry.isWithheld(node, sourced));
    const evidence = {
      node,
      status,
      bound: this.registry.servedBindings(node).map((each) => ({
        ...each,
        cause: causeAsSeenBy(principal, each.service, this.registry.causeFor(node, each.service)),
        isOwn: canSee(principal, each.service.owner.id),
      })),
      unshared: this.registry.services
        .pick(withheld.map(({ binding }) => binding.serviceId))
        .map(({ name }) => name),
      isProfileUnshared: node.profileId !== null && !this.registry.profileOf(node),
      lastCall: wasCalledLately ? await this.activity.lastEndpointCall(principal, node) : undefined,
      failedSelects: hasSelect ? await this.activity.failedSelects(principal, node) : [],
      toolset: this.toolsets.of(node),
      tokenBudget: this.preferences.current.tokenBudget,
      isInContainer: this.settings.isInContainer,
      now: Date.now(),
    };
    return { findings: diagnose(evidence, translator(language)) };
  }
}
