import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { difference, sortBy, uniqBy } from 'es-toolkit/array';
import { OwnerStore, type Quota } from '../../engine/state/owner-store.js';
import { Registry } from '../../engine/state/registry.js';
import { routinesOf } from '../../engine/state/service-kind.js';
import { userOf } from '../../engine/state/sharing.js';
import { describeTarget } from '../../engine/upstream/definition.js';
import { needsOf } from '../../engine/upstream/needs/needs.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Principal } from '../../platform/http/principal.js';
import { warningOf, withWarnings } from '../../platform/http/warnings.js';
import { BindingsRepository } from '../bindings/bindings.repository.js';
import type { DeclaredService } from '../config-files/entry.js';
import { readPasteOf } from '../config-files/read-paste.js';
import { lossesOf, replacing, sameAs } from '../services/conflicts.js';
import { ServiceWriter } from '../services/service-writer.js';
import { ServicesRepository } from '../services/services.repository.js';
import type { ServiceImportDto, ServiceImportQuery } from './config-import.dto.js';
import { NodeImportService } from './node-import.service.js';

type Item = ServiceImportDto['items'][number];

@Injectable()
export class ConfigImportService {
  constructor(
    private readonly writer: ServiceWriter,
    private readonly services: ServicesRepository,
    private readonly nodeImport: NodeImportService,
    private readonly bindings: BindingsRepository,
    private readonly registry: Registry,
    private readonly owners: OwnerStore,
  ) {}

  async import(principal: Principal, text: string, query: ServiceImportQuery): Promise<ServiceImportDto> {
    const {
      services: all,
      addresses,
      problems,
      warnings,
      ignoredSections,
    } = await readPasteOf(userOf(principal), text);
    const services = uniqBy(all, ({ name }) => name);
    for (const { name, definition } of difference(all, services))
      warnings.push(new Problem('alternative_left_out', { target: describeTarget(definition) }, name));

    const existing = await this.services.own(principal);
    // A preview adds nothing, and so counts for itself.
    const quota = await this.owners.quotaOf('services', principal.userId);
    const items: Item[] = [];
    // Routines come last, since their steps may name any of the other services.
    for (const service of sortBy(services, [({ definition }) => Math.sign(routinesOf(definition).size)])) {
      const item = await this.writer.exclusively(() => this.importOne(principal, service, query, quota));
      const same = item.outcome === 'create' ? sameAs(service.definition, existing) : undefined;
      items.push({ ...item, sameAs: same && { id: same.id, name: same.name } });
    }
    for (const problem of problems)
      items.push({ name: problem.field ?? '', outcome: 'error', error: problem.toFault() });

    const nodes = addresses.length
      ? (await this.nodeImport.import(principal, addresses.join('\n'), query)).items
      : [];
    const newIds = query.preview
      ? []
      : nodes.flatMap(({ id, outcome }) => (id && outcome === 'create' ? id : []));
    for (const { id, name } of newIds.length ? items : []) {
      if (!id) continue;
      await this.bindings.bindMany(newIds, id);
      if (this.registry.isBoundByProfile(this.registry.node(newIds[0] ?? ''), id))
        warnings.push(new Problem('bound_by_profile', { name }, name));
    }
    return withWarnings({ items, total: items.length, nodes, ignoredSections }, warnings.map(warningOf));
  }

  private async importOne(
    principal: Principal,
    service: DeclaredService,
    { preview, overwrite, source }: ServiceImportQuery,
    quota: Quota,
  ): Promise<Item> {
    const item: Omit<Item, 'outcome'> = { name: service.name, target: describeTarget(service.definition) };
    const stored = await this.writer.named(principal, service.name, source);
    try {
      this.writer.assertAllowed(service.definition, userOf(principal));
      item.needs = needsOf(service.definition);
      item.secretNames = service.definition.secretNames;
      if (!stored) quota.take();
      if (!stored)
        return {
          ...item,
          outcome: 'create',
          id: preview ? undefined : await this.writer.create(principal, service, source),
        };
      const definition = replacing(stored.definition, service.definition);
      if (isDeepStrictEqual(stored.definition, definition))
        return { ...item, outcome: 'unchanged', id: stored.id };
      const loses = lossesOf(stored, service);
      if (!overwrite) return { ...item, outcome: 'conflict', loses };
      // A service that works is not replaced by one that cannot be contacted.
      const [unset] = definition.unsetVariables ?? [];
      if (unset && service.isEnabled) throw new Problem('variable_missing', { name: unset });
      if (!preview) await this.writer.update(principal, stored, { ...service, definition });
      return { ...item, outcome: 'overwrite', id: stored.id, loses };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return { ...item, outcome: 'error', error: error.toFault() };
    }
  }
}
