import { Injectable } from '@nestjs/common';
import type { JsonObject } from '../../contracts/json.js';
import { isPerNode, placeholdersOfService } from '../../engine/state/node-values.js';
import type { ConnectionConfig, Definition } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { type DefinitionInput, reviseDefinition, unusedFields } from '../../engine/upstream/definition.js';
import { driverOf } from '../../engine/upstream/drivers/index.js';
import { needsOf } from '../../engine/upstream/needs/needs.js';
import { Upstream } from '../../engine/upstream/upstream.js';
import { type Changes, isoOrNull, type List, type ListQuery } from '../../platform/http/dto.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import type { Principal } from '../../platform/http/principal.js';
import { type Warning, withWarnings } from '../../platform/http/warnings.js';
import { ServiceWriter } from './service-writer.js';
import type {
  CatalogDto,
  GivenValuesDto,
  NewServiceDto,
  ServiceDetailDto,
  ServiceDto,
  ServiceEditDto,
  ServiceTestDto,
  ServiceTrialDto,
} from './services.dto.js';
import { ServicesRepository, type StoredService } from './services.repository.js';
import type { Watch } from './streamed-trial.js';

@Injectable()
export class ServicesService {
  constructor(
    private readonly repository: ServicesRepository,
    private readonly writer: ServiceWriter,
    private readonly registry: Registry,
    private readonly upstream: Upstream,
  ) {}

  async list(principal: Principal, query: ListQuery): Promise<List<ServiceDto>> {
    const { items, total } = await this.repository.list(principal, query);
    return { items: items.map((service) => this.present(service)), total };
  }

  async getMany(principal: Principal, ids: string[]): Promise<ServiceDto[]> {
    return (await this.repository.findMany(principal, ids)).map((service) => this.present(service));
  }

  async get(principal: Principal, id: string): Promise<ServiceDetailDto> {
    const service = await this.repository.find(principal, id);
    const { hasResources, isUnstable, notes, ...catalog } = this.registry.service(id).catalog;
    return { ...this.present(service), ...catalog };
  }

  /** For the live feed. */
  async changes(principal: Principal, ids: string[]): Promise<Changes<ServiceDto>> {
    const items = await this.getMany(principal, ids);
    return { items, deletedIds: ids.filter((id) => !items.some((item) => item.id === id)) };
  }

  /** It waits briefly for the first sync, so that the answer can show the tools or the cause. */
  async create(
    principal: Principal,
    { name, description = '', source, ...input }: NewServiceDto,
  ): Promise<ServiceDetailDto> {
    const service = { name, description, definition: reviseDefinition(input), isEnabled: true };
    const id = await this.writer.exclusively(() => this.writer.create(principal, service, source));
    await this.upstream.firstCatalogs([id]);
    return warnOfUnused(await this.get(principal, id), input);
  }

  async update(
    principal: Principal,
    id: string,
    { expected, catalogNodeId, ...edit }: ServiceEditDto,
  ): Promise<ServiceDetailDto> {
    await this.writer.exclusively(async () => {
      const stored = await this.repository.find(principal, id);
      assertUnchanged(this.present(stored), expected);
      if (catalogNodeId) this.registry.visibleNode(principal, catalogNodeId);
      if (catalogNodeId !== undefined) await this.repository.setCatalogNode(id, catalogNodeId);
      // That choice is no part of its definition, and so is open for a service that cannot be edited.
      if (catalogNodeId !== undefined && Object.keys(edit).length === 0) return;
      const { name = stored.name, description = stored.description, ...input } = edit;
      const definition = reviseDefinition(input, stored.definition);
      await this.writer.update(principal, stored, { name, description, definition });
    });
    return warnOfUnused(await this.get(principal, id), edit);
  }

  async delete(principal: Principal, id: string): Promise<void> {
    await this.writer.exclusively(async () => this.writer.delete(await this.repository.find(principal, id)));
  }

  async test(principal: Principal, body: ServiceTestDto, watch?: Watch): Promise<CatalogDto> {
    return this.upstream.test(await this.unsaved(principal, body), { ...watch, serviceId: body.id });
  }

  async tryTool(
    principal: Principal,
    { tool, arguments: args, ...body }: ServiceTrialDto,
    signal: AbortSignal,
  ): Promise<JsonObject> {
    return this.upstream.tryTool(await this.unsaved(principal, body), tool, args, {
      signal,
      serviceId: body.id,
    });
  }

  async giveValues(principal: Principal, id: string, { values }: GivenValuesDto): Promise<ServiceDetailDto> {
    await this.writer.exclusively(async () =>
      this.writer.giveValues(principal, await this.repository.find(principal, id), values),
    );
    await this.upstream.firstCatalogs([id]);
    return this.get(principal, id);
  }

  async output(principal: Principal, id: string): Promise<{ lines: string[] }> {
    await this.repository.find(principal, id);
    return { lines: this.upstream.outputOf(id) };
  }

  async setEnabled(principal: Principal, id: string, isEnabled: boolean): Promise<ServiceDetailDto> {
    await this.repository.find(principal, id);
    await this.repository.setEnabled(id, isEnabled);
    return this.get(principal, id);
  }

  async sync(principal: Principal, id: string): Promise<ServiceDetailDto> {
    await this.repository.find(principal, id);
    await this.upstream.sync(id);
    return this.get(principal, id);
  }

  private async unsaved(
    principal: Principal,
    { id, expected, source, ...input }: ServiceTestDto,
  ): Promise<Definition> {
    const stored = id ? await this.repository.find(principal, id) : undefined;
    if (stored) assertUnchanged(this.present(stored), expected);
    const definition = await this.writer.asSaved(reviseDefinition(input, stored?.definition), source, stored);
    this.writer.assertAllowed(definition);
    return definition;
  }

  private present(service: StoredService): ServiceDto {
    const { id, name, description, source, definition, isEnabled, health, nodeCount, nodes } = service;
    const served = this.registry.services.get(id);
    return {
      id,
      name,
      description,
      source,
      ...this.writer.shown(service),
      needs: needsOf(definition),
      placeholders: placeholdersOfService(definition),
      isPerNode: isPerNode(definition),
      sharesProgram: Boolean(driverOf(definition).runsProgram) && !isPerNode(definition),
      catalogNodeId: this.registry.nodes.get(service.catalogNodeId ?? '')?.id ?? null,
      profiles: service.profiles,
      isEnabled,
      isEditable: this.writer.isEditable(service),
      isMissing: service.missingSince !== null,
      isOverridden: served?.overriddenBy !== undefined,
      health,
      syncedAt: isoOrNull(service.syncedAt),
      toolCount: served?.catalog.tools.length ?? 0,
      nodeCount,
      nodes,
    };
  }
}

const warnOfUnused = (service: ServiceDetailDto, given: DefinitionInput): ServiceDetailDto =>
  withWarnings(service, unusedFieldWarnings(given, service));

export const unusedFieldWarnings = (
  given: DefinitionInput,
  service: ConnectionConfig,
  prefix = '',
): Warning[] =>
  unusedFields(given, service).map((field) => ({
    code: 'unused_field',
    field: prefix + field,
    message: `A service with the transport ${service.transport} does not use "${field}", so it was not kept.`,
  }));
