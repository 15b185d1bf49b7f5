import type { Tool } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import type { ProblemCode } from '../../contracts/problem-codes.js';
import { mayUse } from '../../contracts/sharing.js';
import { maskChoices } from '../../engine/calls/fixed-secrets.js';
import { type SourcedBinding, sourcedBindings } from '../../engine/state/effective-bindings.js';
import { lacksOf } from '../../engine/state/node-values.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import type { BindingRecord, NodeRecord, Owner, ProfileRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import {
  assertOwn,
  assertShareable,
  assertUsable,
  causeAsSeenBy,
  isVisible,
} from '../../engine/state/sharing.js';
import { reviewedToolsOf } from '../../engine/toolset/review.js';
import { DistributedLock } from '../../platform/cluster/distributed-lock.js';
import { Problem } from '../../platform/errors/problem.js';
import { type List, type ListQuery, matchesQuery } from '../../platform/http/dto.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import { canChange, canSeeNode, type Principal } from '../../platform/http/principal.js';
import { type Warning, warningOf, withWarnings } from '../../platform/http/warnings.js';
import { Settings } from '../../platform/settings/settings.js';
import { NodesRepository } from '../nodes/nodes.repository.js';
import { ServicesService, unusedFieldWarnings } from '../services/services.service.js';
import type { BindingDto, BindingEditDto, NewBindingDto } from './bindings.dto.js';
import { type BindingChoices, BindingsRepository, type Holder } from './bindings.repository.js';
import { unmetNeeds } from './rule-needs.js';
import { assertRulesFit, assertWellFormed, NO_CHOICES, reviewsAfter, warningsFor } from './vet-choices.js';

/** A holder's bindings as they are now. */
interface HolderBindings {
  bindings: SourcedBinding[];
  owner: Owner;
  /** One of the two is set. */
  node?: NodeRecord;
  profile?: ProfileRecord;
}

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

  /** Those whose service's name holds `q`, oldest first. */
  async list(
    principal: Principal,
    holder: Holder,
    { q, limit, offset }: ListQuery,
  ): Promise<List<BindingDto>> {
    const all = await this.present(principal, await this.read(principal, holder));
    const items = all.filter(({ service }) => matchesQuery(service.name, q));
    return { items: items.slice(offset, offset + limit), total: items.length };
  }

  async create(principal: Principal, holder: Holder, body: NewBindingDto): Promise<BindingDto> {
    const { bindings, owner, node, profile } = await this.readOwn(principal, holder);
    const { service, serviceId = '', reviewedTools, ...choices } = body;
    const { id, name } = await (service
      ? this.services.create(principal, service)
      : this.services.get(principal, serviceId));
    if (node && this.registry.isBoundByProfile(node, id))
      throw new Problem('bound_by_profile', { name }, 'serviceId');
    if (bindings.some(({ binding }) => binding.serviceId === id))
      throw new Problem('already_bound', { name }, 'serviceId');
    const catalog = this.catalogOf(id);
    try {
      assertUsable(owner, this.registry.service(id), 'serviceId');
      if (profile?.isShared) assertShareable(this.registry.service(id), 'serviceId');
      assertWellFormed(choices);
      assertRulesFit(NO_CHOICES, { ...NO_CHOICES, ...choices }, catalog);
    } catch (error) {
      if (service) await this.services.delete(principal, id);
      throw error;
    }
    const reviews = reviewsAfter(NO_CHOICES, { ...choices, reviewedTools }, catalog);
    const binding = await this.get(
      principal,
      holder,
      await this.repository.create(holder, id, { ...choices, reviews }),
    );
    const isShared = binding.service.sharesProgram && (!node || binding.service.nodeCount > 1);
    return withWarnings(binding, [
      ...unusedFieldWarnings(service ?? {}, binding.service, 'service.'),
      ...this.warningsOf(owner, choices, binding),
      ...(isShared ? [warningOf(new Problem('program_shared', { name }, 'serviceId'))] : []),
    ]);
  }

  /** One at a time, since the tools that count as looked at follow from the binding as it was. */
  update(
    principal: Principal,
    holder: Holder,
    id: string,
    { expected, reviewedTools, ...edit }: BindingEditDto,
  ): Promise<BindingDto> {
    return this.lock.run(`binding ${id}`, async () => {
      const { binding: before, source, owner, node } = await this.find(principal, holder, id);
      const catalog = this.catalogOf(before.serviceId);
      assertUnchanged({ ...before, reviewedTools: reviewedToolsOf(before, catalog) }, expected);
      const { isActive, ...others } = edit;
      if (node && source === 'profile') {
        if (Object.keys(others).length || reviewedTools !== undefined)
          throw this.refusal('bound_by_profile', before);
        if (
          isActive &&
          !this.registry.profiles.get(node.profileId ?? '')?.bindings.find((each) => each.id === id)?.isActive
        )
          throw this.refusal('off_in_profile', before);
      } else {
        assertWellFormed(edit);
        assertRulesFit(before, { ...before, ...edit }, catalog);
        await this.repository.update(holder, before, {
          ...edit,
          reviews: reviewsAfter(before, { ...edit, reviewedTools }, catalog),
        });
      }
      if (node && isActive !== undefined && (source === 'profile' || source === 'customised'))
        await this.nodes.switchService(node.id, before.serviceId, isActive);
      const binding = await this.get(principal, holder, id);
      return withWarnings(binding, this.warningsOf(owner, edit, binding));
    });
  }

  async delete(principal: Principal, holder: Holder, id: string): Promise<void> {
    const { binding, source, node } = await this.find(principal, holder, id);
    if (node && source === 'profile') throw this.refusal('bound_by_profile', binding);
    await this.repository.delete(holder, binding);
  }

  /** Gives a node a copy of its profile's binding, with its rules, which then serves in that one's place. */
  customise(principal: Principal, nodeId: string, id: string): Promise<BindingDto> {
    return this.lock.run(`binding ${id}`, async () => {
      const { binding, source, owner, node } = await this.find(principal, { nodeId }, id);
      if (source !== 'profile') throw new Problem('not_of_profile');
      assertUsable(owner, this.registry.service(binding.serviceId));
      if (node?.bindings.some(({ serviceId }) => serviceId === binding.serviceId))
        throw this.refusal('already_bound', binding);
      await this.repository.customise(nodeId, binding);
      const { bindings } = await this.nodes.find(principal, nodeId);
      return this.get(
        principal,
        { nodeId },
        bindings.find(({ serviceId }) => serviceId === binding.serviceId)?.id ?? '',
      );
    });
  }

  private refusal(code: ProblemCode, { serviceId }: BindingRecord): Problem {
    return new Problem(code, { name: this.registry.service(serviceId).name });
  }

  /** Of the service that really serves the binding. */
  private catalogOf(serviceId: string): Tool[] {
    return this.registry.service(this.registry.servingId(serviceId)).catalog.tools;
  }

  private warningsOf(owner: Owner, edit: BindingChoices, binding: BindingDto): Warning[] {
    return [
      ...unmetNeeds(edit.rules ?? {}, this.preferences.of(owner.id), this.settings.publicUrl),
      ...warningsFor(edit, binding, this.catalogOf(binding.serviceId)),
    ].map(warningOf);
  }

  private async read(principal: Principal, { nodeId, profileId }: Holder): Promise<HolderBindings> {
    if (nodeId === undefined) {
      const profile = await this.repository.profile(profileId);
      if (!profile || !isVisible(principal, profile)) throw new Problem('profile_not_found');
      return {
        profile,
        owner: profile.owner,
        bindings: profile.bindings.map((binding) => ({ binding, source: 'profile' })),
      };
    }
    const node = await this.nodes.find(principal, nodeId);
    const followed = node.profileId && (await this.repository.profile(node.profileId));
    const ofProfile = followed && mayUse(node.owner, followed) ? followed.bindings : [];
    return { node, owner: node.owner, bindings: sourcedBindings(node, ofProfile, this.registry.servingId) };
  }

  private async readOwn(principal: Principal, holder: Holder): Promise<HolderBindings> {
    const held = await this.read(principal, holder);
    if (held.profile) assertOwn(principal, held.profile);
    return held;
  }

  private async find(
    principal: Principal,
    holder: Holder,
    id: string,
  ): Promise<SourcedBinding & HolderBindings> {
    const held = await this.readOwn(principal, holder);
    const found = held.bindings.find(({ binding }) => binding.id === id);
    if (!found) throw new Problem('binding_not_found');
    return { ...held, ...found };
  }

  private async get(principal: Principal, holder: Holder, id: string): Promise<BindingDto> {
    const found = await this.find(principal, holder, id);
    const [binding] = await this.present(principal, { ...found, bindings: [found] });
    if (!binding) throw new Problem('binding_not_found');
    return binding;
  }

  /** A binding whose service was deleted meanwhile went with it. */
  private async present(
    principal: Principal,
    { bindings, owner, node, profile }: HolderBindings,
  ): Promise<BindingDto[]> {
    const services = await this.services.getMany(
      principal,
      bindings.map(({ binding }) => binding.serviceId),
    );
    const followers = profile
      ? this.registry.nodesFollowing([profile.id]).filter((each) => canSeeNode(principal, each))
      : [];
    return bindings.flatMap(({ binding, source }): BindingDto | [] => {
      const author = (node && source === 'profile' && this.registry.profileOf(node)?.owner) || owner;
      const { reviews, position, isCustomised, ...choices } = canChange(principal, author.id)
        ? binding
        : maskChoices(binding);
      const service = services.find(({ id }) => id === binding.serviceId);
      const serving = this.registry.services.get(this.registry.servingId(binding.serviceId));
      if (!service || !serving) return [];
      const isReached = ({ bindings: own }: NodeRecord): boolean =>
        !own.some((each) => each.isCustomised && each.serviceId === service.id);
      const state = node
        ? {
            isWithheld: this.registry.isWithheld(node, binding),
            lacks: lacksOf(node, binding, serving),
            failure: causeAsSeenBy(principal, serving, this.registry.causeFor(node, serving)),
          }
        : {
            isWithheld: !mayUse(owner, this.registry.service(service.id)),
            nodeCount: followers.filter(isReached).length,
          };
      return {
        ...choices,
        reviewedTools: reviewedToolsOf(binding, serving.catalog.tools),
        service,
        source,
        ...state,
      };
    });
  }
}
