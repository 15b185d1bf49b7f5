import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { pick } from 'es-toolkit/object';
import type { JsonObject } from '../../contracts/json.js';
import { defaultsOf } from '../../engine/bindings/defaults.js';
import { isPerNode, placeholdersOfService, signsInPerNode } from '../../engine/state/node-values.js';
import {
  type ConnectionConfig,
  type Definition,
  isInUse,
  type ServiceRecord,
} from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import {
  assertMayShare,
  assertShareable,
  healthAsSeenBy,
  isVisible,
  ownerAsSeenBy,
  type User,
  userOf,
} from '../../engine/state/sharing.js';
import { type DefinitionInput, reviseDefinition, unusedFields } from '../../engine/upstream/definition.js';
import { driverOf } from '../../engine/upstream/driver.js';
import { reviseStored } from '../../engine/upstream/moved-secrets.js';
import { needsOf } from '../../engine/upstream/needs/needs.js';
import { withSecrets } from '../../engine/upstream/needs/secrets.js';
import { settingsOf } from '../../engine/upstream/needs/settings.js';
import { Upstream } from '../../engine/upstream/upstream.js';
import { type Changes, changesOf, isoOrNull, type List, type ListQuery } from '../../platform/http/dto.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import { assertAdmin, canChange, canSee, canSeeNode, type Principal } from '../../platform/http/principal.js';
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
    return { items: items.map((service) => this.present(principal, service)), total };
  }

  /** The ids must be of services or bindings that the principal can see. */
  async getMany(principal: Principal, ids: string[]): Promise<ServiceDto[]> {
    return (await this.repository.withIds(principal, ids)).map((service) => this.present(principal, service));
  }

  async get(principal: Principal, id: string): Promise<ServiceDetailDto> {
    return this.detail(principal, await this.repository.find(principal, id));
  }

  /** After a node's sign-in, which may be to a service that it has only through a shared profile. */
  async getOffered(principal: Principal, id: string): Promise<ServiceDetailDto> {
    return this.detail(principal, await this.repository.findOffered(principal, id));
  }

  /** For the live feed. */
  async changes(principal: Principal, ids: string[], before: ServiceRecord[]): Promise<Changes<ServiceDto>> {
    const visible = (services: ServiceRecord[]): ServiceRecord[] =>
      services.filter((each) => isVisible(principal, each));
    const visibleIds = visible(this.registry.services.pick(ids)).map(({ id }) => id);
    return changesOf(
      ids,
      visible(before),
      visibleIds.length ? await this.getMany(principal, visibleIds) : [],
    );
  }

  /** It waits briefly for the first sync, so that the answer can show the tools or the cause. */
  async create(
    principal: Principal,
    { name, description = '', source, isShared, ...input }: NewServiceDto,
  ): Promise<ServiceDetailDto> {
    const service = { name, description, definition: reviseDefinition(input), isEnabled: true };
    if (isShared) assertMayShare(principal, userOf(principal));
    if (isShared) assertShareable(service, 'isShared');
    const id = await this.writer.exclusively(() => this.writer.create(principal, service, source));
    if (isShared) await this.repository.setChoices(id, { isShared });
    await this.upstream.firstCatalogs([id]);
    return warnOfUnused(await this.get(principal, id), input);
  }

  async update(
    principal: Principal,
    id: string,
    { expected, catalogNodeId, isShared, ...edit }: ServiceEditDto,
  ): Promise<ServiceDetailDto> {
    await this.writer.exclusively(async () => {
      const stored = await this.repository.findOwn(principal, id);
      const shown = this.present(principal, stored);
      assertUnchanged(shown, expected);
      // Defaults that are sent back as they were read go on following the tools.
      if (isDeepStrictEqual(edit.defaults, shown.defaults)) delete edit.defaults;
      if (catalogNodeId) this.registry.visibleNode(principal, catalogNodeId);
      const { name = stored.name, description = stored.description, secrets, ...given } = edit;
      const input = withSecrets(given, secrets, stored.definition);
      const hasChoices = catalogNodeId !== undefined || isShared !== undefined;
      const isEdited = !hasChoices || Object.keys(edit).length > 0;
      const fields = {
        name,
        description,
        definition: isEdited
          ? await reviseStored(input, stored, this.registry.services.get(id)?.catalog)
          : stored.definition,
      };
      if (isShared) assertMayShare(principal, stored.owner);
      if (isShared) assertShareable(fields, 'isShared');
      if (isEdited)
        await this.writer.update(principal, { ...stored, isShared: isShared ?? stored.isShared }, fields);
      if (hasChoices) await this.repository.setChoices(id, { catalogNodeId, isShared });
    });
    return warnOfUnused(await this.get(principal, id), edit);
  }

  async delete(principal: Principal, id: string): Promise<void> {
    await this.writer.exclusively(async () =>
      this.writer.delete(await this.repository.findOwn(principal, id)),
    );
  }

  async test(principal: Principal, body: ServiceTestDto, watch?: Watch): Promise<CatalogDto> {
    const { definition, owner } = await this.unsaved(principal, body);
    return this.upstream.test(definition, { ...watch, owner, serviceId: body.id });
  }

  async tryTool(
    principal: Principal,
    { tool, arguments: args, ...body }: ServiceTrialDto,
    signal: AbortSignal,
  ): Promise<JsonObject> {
    const { definition, owner } = await this.unsaved(principal, body);
    return this.upstream.tryTool(definition, tool, args, { signal, owner, serviceId: body.id });
  }

  async giveValues(principal: Principal, id: string, { values }: GivenValuesDto): Promise<ServiceDetailDto> {
    await this.writer.exclusively(async () =>
      this.writer.giveValues(principal, await this.repository.findOwn(principal, id), values),
    );
    await this.upstream.firstCatalogs([id]);
    return this.get(principal, id);
  }

  async output(principal: Principal, id: string): Promise<{ lines: string[] }> {
    await this.repository.findOwn(principal, id);
    return { lines: this.upstream.outputOf(id) };
  }

  async setEnabled(principal: Principal, id: string, isEnabled: boolean): Promise<ServiceDetailDto> {
    await this.repository.findOwn(principal, id);
    await this.repository.setEnabled(id, isEnabled);
    return this.get(principal, id);
  }

  async sync(principal: Principal, id: string): Promise<ServiceDetailDto> {
    await this.repository.findOwn(principal, id);
    if (isInUse(this.registry.service(id))) await this.repository.recordAction(id);
    await this.upstream.sync(id);
    return this.get(principal, id);
  }

  async restart(principal: Principal, id: string): Promise<ServiceDetailDto> {
    await this.repository.findOwn(principal, id);
    if (isInUse(this.registry.service(id))) await this.repository.recordAction(id);
    await this.upstream.restart(id);
    return this.get(principal, id);
  }

  private async unsaved(
    principal: Principal,
    { id, expected, source, name, description, secrets, ...given }: ServiceTestDto,
  ): Promise<{ definition: Definition; owner: User }> {
    if (source === 'file') assertAdmin(principal, 'source');
    const stored = id ? await this.repository.findOwn(principal, id) : undefined;
    if (stored) assertUnchanged(this.present(principal, stored), expected);
    const input = withSecrets(given, secrets, stored?.definition);
    const definition = await this.writer.asSaved(
      await reviseStored(input, stored, this.registry.services.get(id ?? '')?.catalog),
      source,
      stored,
    );
    const owner = stored?.owner ?? userOf(principal);
    this.writer.assertAllowed(definition, owner);
    return { definition, owner };
  }

  private detail(principal: Principal, service: StoredService): ServiceDetailDto {
    const { hasResources, isUnstable, notes, defaultTools, defaultRules, lateTools, goneTools, ...catalog } =
      this.registry.service(service.id).catalog;
    const isOwn = canSee(principal, service.owner.id);
    return {
      ...this.present(principal, service),
      ...catalog,
      problems: isOwn ? catalog.problems : [],
      settings: isOwn ? settingsOf(service.definition, this.writer.shown(service)) : [],
    };
  }

  private present(principal: Principal, service: StoredService): ServiceDto {
    const { id, name, description, source, definition, isEnabled, nodeCount, nodes, owner } = service;
    const isOwn = canSee(principal, owner.id);
    const served = this.registry.services.get(id);
    const reader = this.registry.nodes.get(service.catalogNodeId ?? '');
    return {
      id,
      name,
      description,
      source,
      ...ownerAsSeenBy(principal, owner),
      isShared: service.isShared,
      ...(isOwn ? this.writer.shown(service) : outlineOf(definition)),
      defaults: served?.catalog.tools.length ? defaultsOf(served) : definition.defaults,
      needs: isOwn ? needsOf(definition) : [],
      placeholders: placeholdersOfService(definition),
      isPerNode: isPerNode(definition),
      sharesProgram: Boolean(driverOf(definition).runsProgram) && !isPerNode(definition),
      hasBridgeAddress: driverOf(definition).dialsIn && service.tokenHash !== null,
      interpreter: isOwn ? driverOf(definition).interpreterOf?.(definition) : undefined,
      catalogNodeId: reader && canSeeNode(principal, reader) ? reader.id : null,
      profiles: service.profiles,
      isEnabled,
      isEditable: canChange(principal, owner.id) && this.writer.isEditable(service),
      isMissing: service.missingSince !== null,
      isOverridden: served?.overriddenBy !== undefined,
      health: healthAsSeenBy(principal, service),
      syncedAt: isoOrNull(service.syncedAt),
      toolCount: served?.catalog.tools.length ?? 0,
      nodeCount,
      nodes,
    };
  }
}

/** What someone who only uses a service needs of its definition. */
const outlineOf = (definition: Definition): Definition => ({
  ...pick(definition, ['transport', 'timeoutMs', 'toolsOff', 'toolsOnly', 'toolDescriptions']),
  labels: definition.labels && pick(definition.labels, placeholdersOfService(definition)),
  ...(signsInPerNode(definition) && { auth: { type: 'oauth', isPerNode: true } }),
});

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
