import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { pick } from 'es-toolkit/object';
import { type DefinitionInput, describeTarget, reviseDefinition } from '../../engine/upstream/definition.js';
import { driverOf } from '../../engine/upstream/drivers/index.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Principal } from '../../platform/http/principal.js';
import { warningOf, withWarnings } from '../../platform/http/warnings.js';
import { sharedEnvironment } from '../../platform/settings/env-file.js';
import { BindingsRepository } from '../bindings/bindings.repository.js';
import { parseConfig } from '../config-files/config.js';
import type { DeclaredService } from '../config-files/entry.js';
import { ServiceWriter } from '../services/service-writer.js';
import type { ServiceImportDto, ServiceImportQuery } from './config-import.dto.js';
import { NodeImportService } from './node-import.service.js';

type Item = ServiceImportDto['items'][number];

@Injectable()
export class ConfigImportService {
  constructor(
    private readonly writer: ServiceWriter,
    private readonly nodeImport: NodeImportService,
    private readonly bindings: BindingsRepository,
  ) {}

  async import(principal: Principal, text: string, query: ServiceImportQuery): Promise<ServiceImportDto> {
    const { services, addresses, problems, warnings, ignoredSections } = parseConfig(text, {
      variables: sharedEnvironment(),
    });
    if (services.length + addresses.length + problems.length + warnings.length === 0)
      throw new Problem('config_without_services', {}, 'text');

    const items: Item[] = [];
    for (const service of services)
      items.push(await this.writer.exclusively(() => this.importOne(principal, service, query)));
    for (const problem of problems)
      items.push({ name: problem.field ?? '', outcome: 'error', error: problem.toFault() });

    const nodes = addresses.length
      ? (await this.nodeImport.import(principal, addresses.join('\n'), query)).items
      : [];
    const newIds = query.preview
      ? []
      : nodes.flatMap(({ id, outcome }) => (id && outcome === 'create' ? id : []));
    for (const { id } of newIds.length ? items : []) if (id) await this.bindings.bindMany(newIds, id);
    return withWarnings({ items, total: items.length, nodes, ignoredSections }, warnings.map(warningOf));
  }

  private async importOne(
    principal: Principal,
    service: DeclaredService,
    { preview, overwrite, source }: ServiceImportQuery,
  ): Promise<Item> {
    const item = { name: service.name, target: describeTarget(service.definition) };
    const stored = await this.writer.named(principal, service.name);
    try {
      this.writer.assertAllowed(service.definition);
      if (!stored)
        return {
          ...item,
          outcome: 'create',
          id: preview ? undefined : await this.writer.create(principal, service, source),
        };
      // A pasted program names no folder, and stays in the one that it had.
      const paths = pick(
        stored.definition as DefinitionInput,
        driverOf(stored.definition).localFiles?.fields ?? [],
      );
      const definition = reviseDefinition({ ...paths, ...service.definition });
      if (isDeepStrictEqual(stored.definition, definition))
        return { ...item, outcome: 'unchanged', id: stored.id };
      if (!overwrite) return { ...item, outcome: 'conflict' };
      if (!preview) await this.writer.update(principal, stored, { ...service, definition });
      return { ...item, outcome: 'overwrite', id: stored.id };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return { ...item, outcome: 'error', error: error.toFault() };
    }
  }
}
