import { Injectable } from '@nestjs/common';
import { maskDefinition, reviseDefinition } from '../../engine/state/definition.js';
import type { ServiceRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { ServiceStore } from '../../engine/state/service-store.js';
import { Upstream } from '../../engine/upstream/upstream.js';
import { isoOrNull, type List, type ListQuery, pageOf } from '../../platform/http/conventions.js';
import { ServiceWriter } from './service-writer.js';
import type {
  CatalogDto,
  ServiceTestDto,
  NewServiceDto,
  ServiceDetailDto,
  ServiceDto,
  ServiceEditDto,
} from './services.dto.js';

@Injectable()
export class ServicesService {
  constructor(
    private readonly registry: Registry,
    private readonly store: ServiceStore,
    private readonly writer: ServiceWriter,
    private readonly upstream: Upstream,
  ) {}

  list(query: ListQuery): List<ServiceDto> {
    return pageOf(this.registry.services.values(), query, (service) => this.present(service));
  }

  get(id: string): ServiceDetailDto {
    const service = this.registry.service(id);
    const { hasResources, ...catalog } = service.catalog;
    return { ...this.present(service), ...catalog };
  }

  /** It waits briefly for the first sync, so that the answer can show the tools or the cause. */
  async create({ name, description = '', source, ...input }: NewServiceDto): Promise<ServiceDetailDto> {
    const id = await this.writer.create(
      { name, description, definition: reviseDefinition(input), isEnabled: true },
      source,
    );
    await this.upstream.firstCatalogs([id]);
    return this.get(id);
  }

  async update(id: string, edit: ServiceEditDto): Promise<ServiceDetailDto> {
    const stored = this.registry.service(id);
    const { name = stored.name, description = stored.description, ...input } = edit;
    await this.writer.update(stored, {
      name,
      description,
      definition: reviseDefinition(input, stored.definition),
    });
    return this.get(id);
  }

  delete(id: string): Promise<void> {
    return this.writer.delete(this.registry.service(id));
  }

  test({ id, ...input }: ServiceTestDto): Promise<CatalogDto> {
    const definition = reviseDefinition(input, id ? this.registry.service(id).definition : undefined);
    this.writer.assertAllowed(definition);
    return this.upstream.test(definition, id);
  }

  async setEnabled(id: string, isEnabled: boolean): Promise<ServiceDetailDto> {
    await this.store.setEnabled(id, isEnabled);
    return this.get(id);
  }

  async sync(id: string): Promise<ServiceDetailDto> {
    await this.upstream.sync(id);
    return this.get(id);
  }

  present(service: ServiceRecord): ServiceDto {
    const { id, name, description, source, isEnabled, health } = service;
    const nodes = this.registry.nodesBoundTo([id]);
    return {
      id,
      name,
      description,
      source,
      ...maskDefinition(service.definition),
      isEnabled,
      isEditable: this.writer.isEditable(service),
      isMissing: service.missingSince !== null,
      isOverridden: service.overriddenBy !== undefined,
      health,
      syncedAt: isoOrNull(service.syncedAt),
      toolCount: service.catalog.tools.length,
      nodeCount: nodes.length,
      nodes: nodes.slice(0, 10).map((node) => ({ id: node.id, name: node.name })),
    };
  }
}
