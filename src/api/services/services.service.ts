import { Injectable } from '@nestjs/common';
import { Problem } from '../../reporting/problem.js';
import { maskDefinition } from '../../store/definition.js';
import type { ServiceRecord } from '../../store/records.js';
import { Registry } from '../../store/registry.js';
import { ServiceStore } from '../../store/service-store.js';
import { Upstream } from '../../upstream/upstream.js';
import { isoOrNull, type List, type ListQuery, pageOf } from '../conventions.js';
import type { NewServiceDto, ServiceDetailDto, ServiceDto, ServiceEditDto } from './services.dto.js';

@Injectable()
export class ServicesService {
  constructor(
    private readonly registry: Registry,
    private readonly store: ServiceStore,
    private readonly upstream: Upstream,
  ) {}

  list(query: ListQuery): List<ServiceDto> {
    return pageOf(this.registry.services.values(), query, (service) => this.present(service));
  }

  get(id: string): ServiceDetailDto {
    const service = this.registry.service(id);
    return { ...this.present(service), ...service.catalog };
  }

  /** It waits briefly for the first sync, so that the answer can show the tools or the cause. */
  async create(body: NewServiceDto): Promise<ServiceDetailDto> {
    const { id } = await this.store.create(body);
    await this.upstream.firstCatalogs([id]);
    return this.get(id);
  }

  async update(id: string, body: ServiceEditDto): Promise<ServiceDetailDto> {
    if (this.registry.service(id).source !== 'database') throw new Problem('service_in_file');
    await this.store.update(id, body);
    return this.get(id);
  }

  async delete(id: string): Promise<void> {
    const { source, missingSince } = this.registry.service(id);
    if (source !== 'database' && !missingSince) throw new Problem('service_in_file');
    await this.store.delete(id);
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
      isMissing: service.missingSince !== null,
      health,
      syncedAt: isoOrNull(service.syncedAt),
      toolCount: service.catalog.tools.length,
      nodeCount: nodes.length,
      nodes: nodes.slice(0, 10).map((node) => ({ id: node.id, name: node.name })),
    };
  }
}
