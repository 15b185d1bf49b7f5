import type { Tool } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import type { BindingRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { reviewedToolsOf } from '../../engine/toolset/review.js';
import { DistributedLock } from '../../platform/cluster/distributed-lock.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List, ListQuery } from '../../platform/http/dto.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import type { Principal } from '../../platform/http/principal.js';
import { type Warning, warningOf, withWarnings } from '../../platform/http/warnings.js';
import { Settings } from '../../platform/settings/settings.js';
import { NodesRepository } from '../nodes/nodes.repository.js';
import { ServicesService, unusedFieldWarnings } from '../services/services.service.js';
import type { BindingDto, BindingEditDto, NewBindingDto } from './bindings.dto.js';
import { type BindingChoices, BindingsRepository } from './bindings.repository.js';
import { unmetNeeds } from './rule-needs.js';
import { assertRulesFit, assertSelectsParse, NO_CHOICES, reviewsAfter, warningsFor } from './vet-choices.js';

@Injectable()
export class BindingsService {
  constructor(
    private readonly repository: BindingsRepository,
    private readonly nodes: NodesRepository,
    private readonly services: ServicesService,
    private readonly registry: Registry,
    private readonly preferences: PreferenceStore,
    private readonly settings: Settings,
    private readonly lock: DistributedLock,
  ) {}

  async list(principal: Principal, nodeId: string, query: ListQuery): Promise<List<BindingDto>> {
    await this.nodes.find(principal, nodeId);
    const { items, total } = await this.repository.list(nodeId, query);
    return { items: await this.present(principal, items), total };
  }

  async create(principal: Principal, nodeId: string, body: NewBindingDto): Promise<BindingDto> {
    const { bindings } = await this.nodes.find(principal, nodeId);
    const { service, serviceId = '', reviewedTools, ...choices } = body;
    const { id, name } = await (service
      ? this.services.create(principal, service)
      : this.services.get(principal, serviceId));
    if (bindings.some((each) => each.serviceId === id))
      throw new Problem('already_bound', { name }, 'serviceId');
    const catalog = this.catalogOf(id);
    try {
      assertSelectsParse(choices);
      assertRulesFit(NO_CHOICES, { ...NO_CHOICES, ...choices }, catalog);
    } catch (error) {
      if (service) await this.services.delete(principal, id);
      throw error;
    }
    const reviews = reviewsAfter(NO_CHOICES, { ...choices, reviewedTools }, catalog);
    const binding = await this.get(
      principal,
      nodeId,
      await this.repository.create(nodeId, id, { ...choices, reviews }),
    );
    return withWarnings(binding, [
      ...unusedFieldWarnings(service ?? {}, binding.service, 'service.'),
      ...this.warningsOf(choices, binding),
    ]);
  }

  /** One at a time, since the tools that count as looked at follow from the binding as it was. */
  update(
    principal: Principal,
    nodeId: string,
    id: string,
    { expected, reviewedTools, ...edit }: BindingEditDto,
  ): Promise<BindingDto> {
    return this.lock.run(`binding ${id}`, async () => {
      const before = await this.find(principal, nodeId, id);
      const catalog = this.catalogOf(before.serviceId);
      assertUnchanged({ ...before, reviewedTools: reviewedToolsOf(before, catalog) }, expected);
      assertSelectsParse(edit);
      assertRulesFit(before, { ...before, ...edit }, catalog);
      await this.repository.update(nodeId, id, {
        ...edit,
        reviews: reviewsAfter(before, { ...edit, reviewedTools }, catalog),
      });
      const binding = await this.get(principal, nodeId, id);
      return withWarnings(binding, this.warningsOf(edit, binding));
    });
  }

  async delete(principal: Principal, nodeId: string, id: string): Promise<void> {
    await this.find(principal, nodeId, id);
    await this.repository.delete(nodeId, id);
  }

  /** Of the service that really serves the binding. */
  private catalogOf(serviceId: string): Tool[] {
    return this.registry.service(this.registry.service(serviceId).overriddenBy ?? serviceId).catalog.tools;
  }

  private warningsOf(edit: BindingChoices, binding: BindingDto): Warning[] {
    return [
      ...unmetNeeds(edit.rules ?? {}, this.preferences.current, this.settings.publicUrl),
      ...warningsFor(edit, binding, this.catalogOf(binding.serviceId)),
    ].map(warningOf);
  }

  private async get(principal: Principal, nodeId: string, id: string): Promise<BindingDto> {
    const [binding] = await this.present(principal, [await this.find(principal, nodeId, id)]);
    if (!binding) throw new Problem('binding_not_found');
    return binding;
  }

  private async find(principal: Principal, nodeId: string, id: string): Promise<BindingRecord> {
    const binding = (await this.nodes.find(principal, nodeId)).bindings.find((each) => each.id === id);
    if (!binding) throw new Problem('binding_not_found');
    return binding;
  }

  /** A binding whose service was deleted meanwhile went with it. */
  private async present(principal: Principal, bindings: BindingRecord[]): Promise<BindingDto[]> {
    const ids = bindings.map(({ serviceId }) => serviceId);
    const services = await this.services.getMany(principal, ids);
    return bindings.flatMap(({ reviews, ...binding }) => {
      const service = services.find(({ id }) => id === binding.serviceId);
      if (!service) return [];
      return { ...binding, reviewedTools: reviewedToolsOf({ reviews }, this.catalogOf(service.id)), service };
    });
  }
}
