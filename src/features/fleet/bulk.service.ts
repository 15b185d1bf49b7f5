import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { omit, pick } from 'es-toolkit/object';
import { textOf } from '../../contracts/json.js';
import { defaultsOf } from '../../engine/bindings/defaults.js';
import { restrictionsLacking } from '../../engine/state/differences.js';
import { type SourcedBinding } from '../../engine/state/effective-bindings.js';
import { type BindingRecord, CHOICE_FIELDS, type Choices, NO_CHOICES } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { type Shareable, whyNotUsable } from '../../engine/state/sharing.js';
import { cached } from '../../platform/cached.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Principal } from '../../platform/http/principal.js';
import { BindingsRepository } from '../bindings/bindings.repository.js';
import { type NodeIdentity, NodesRepository } from '../nodes/nodes.repository.js';
import { ServicesRepository } from '../services/services.repository.js';
import type { BulkDto, BulkResultDto } from './bulk.dto.js';

interface Action {
  run: (nodeIds: string[]) => Promise<void>;
  /** The services whose bindings it changes. A node that has one from its profile is skipped, or its rules would be lifted. */
  serviceIds?: string[];
  /** The services or the profile that it gives to each node, whose owner must be able to use them. */
  gives?: Shareable[];
  losesChoices?: (bindings: SourcedBinding[]) => boolean;
}

@Injectable()
export class BulkService {
  constructor(
    private readonly nodes: NodesRepository,
    private readonly services: ServicesRepository,
    private readonly bindings: BindingsRepository,
    private readonly registry: Registry,
  ) {}

  /** A node that cannot take the action is reported, and holds up no other. */
  async apply(principal: Principal, body: BulkDto): Promise<BulkResultDto> {
    const { items, action } = await this.plan(principal, body);
    await action.run(items.filter((item) => item.ok).map((item) => item.id));
    return { items, total: items.length };
  }

  async preview(principal: Principal, body: BulkDto): Promise<BulkResultDto> {
    const { items: planned, action } = await this.plan(principal, body);
    const loses = (id: string): boolean =>
      this.registry.nodes
        .pick([id])
        .some((node) => action.losesChoices?.(this.registry.sourcedBindings(node)));
    const items = planned.map((item) => ({ ...item, losesChoices: item.ok && loses(item.id) }));
    return { items, total: items.length };
  }

  private async plan(
    principal: Principal,
    body: BulkDto,
  ): Promise<{ items: BulkResultDto['items']; action: Action }> {
    const action = await this.actionOf(principal, body);
    const found = await this.nodes.identities(principal, body.filter ?? body.ids ?? []);
    const byId = new Map(found.map((node) => [node.id, node]));
    const notFound = new Problem('node_not_found');
    const items = [...new Set(body.ids ?? byId.keys())].map((id) => {
      const node = byId.get(id);
      const error = (node ? this.whyNot(node, body, action) : notFound)?.toFault();
      return { id, ok: !error, error };
    });
    return { items, action };
  }

  private whyNot(
    node: NodeIdentity,
    body: BulkDto,
    { serviceIds = [], gives = [] }: Action,
  ): Problem | undefined {
    if (body.action === 'enable' && !node.address) return new Problem('address_required');
    const [unusable] = gives.flatMap((thing) => whyNotUsable(node.owner, thing) ?? []);
    if (unusable) return unusable;
    const followed = serviceIds.find((id) => this.registry.isBoundByProfile(node, id));
    return followed
      ? new Problem('bound_by_profile', { name: this.registry.service(followed).name })
      : undefined;
  }

  private async actionOf(principal: Principal, body: BulkDto): Promise<Action> {
    const { nodes, bindings } = this;
    switch (body.action) {
      case 'enable':
      case 'disable':
        return { run: (ids) => nodes.setEnabled(ids, body.action === 'enable') };
      case 'delete':
        return { run: (ids) => nodes.delete(ids) };
      case 'set-profile': {
        const { profileId } = body;
        const gives = profileId === null ? [] : [await nodes.findProfile(principal, profileId)];
        const shared = gives.flatMap((profile) => profile.bindings);
        return {
          gives,
          run: (ids) => nodes.setProfile(ids, profileId),
          losesChoices: (all) => all.some(({ binding }) => shared.some((each) => overrules(each, binding))),
        };
      }
      case 'follow-profile':
        return {
          run: (ids) => bindings.removeDifferences(ids),
          losesChoices: (all) => all.some(({ source }) => source === 'customised'),
        };
      case 'bind':
      case 'unbind': {
        const service = await this.services.find(principal, body.serviceId);
        const { id } = service;
        return body.action === 'bind'
          ? { serviceIds: [id], gives: [service], run: (ids) => bindings.bindMany(ids, id) }
          : {
              serviceIds: [id],
              run: (ids) => bindings.unbindMany(ids, id),
              losesChoices: (all) => this.hasChoicesUnlike(all, id),
            };
      }
      case 'copy-bindings': {
        const from = await nodes.find(principal, body.fromNodeId);
        const sources = this.registry.sourcedBindings(from);
        const serviceIds = sources.map(({ binding }) => binding.serviceId);
        return {
          serviceIds,
          gives: this.registry.services.pick(serviceIds),
          run: (ids) => bindings.copy(ids, sources),
          losesChoices: (all) =>
            sources.some(({ binding }) => this.hasChoicesUnlike(all, binding.serviceId, binding)),
        };
      }
    }
  }

  /** Whether someone has made choices for the service, other than its defaults and those that replace them. */
  private hasChoicesUnlike(bindings: SourcedBinding[], serviceId: string, replacement?: Choices): boolean {
    const own = bindings.find(({ binding }) => binding.serviceId === serviceId)?.own;
    const usual = { ...NO_CHOICES, ...defaultsOf(this.registry.service(this.registry.servingId(serviceId))) };
    const chosen = (choices: Choices): object => omit(pick(choices, CHOICE_FIELDS), ['reviews', 'awaited']);
    // The defaults count too where a replacement would allow more than they do.
    const harmless =
      replacement && restrictionsLacking(replacement, usual) ? [replacement] : [usual, replacement ?? usual];
    return own !== undefined && !harmless.some((each) => isDeepStrictEqual(chosen(each), chosen(own)));
  }
}

/** Whether a profile's binding hides a parameter that the node has fixed, or fixes it otherwise. */
function overrules(shared: BindingRecord, had: BindingRecord): boolean {
  if (shared.serviceId !== had.serviceId) return false;
  const decided = decidedIn(shared);
  return decidedIn(had).some(
    ([name, value]) =>
      value !== undefined &&
      decided.some(([each, other]) => each === name && textOf(other) !== textOf(value)),
  );
}

/** The parameters that the model cannot choose, each with its value if it has one. */
const decidedIn = cached(({ fixedArguments, rules }: BindingRecord): [string, unknown][] => [
  ...Object.entries(fixedArguments),
  ...Object.values(rules)
    .flatMap((rule) => Object.entries(rule.arguments ?? {}))
    .filter(([, { value, isHidden }]) => value !== undefined || isHidden)
    .map(([name, bound]): [string, unknown] => [name, bound.value ?? bound.default]),
]);
