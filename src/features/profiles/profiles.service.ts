import { Injectable } from '@nestjs/common';
import { pick } from 'es-toolkit/object';
import { OwnerStore } from '../../engine/state/owner-store.js';
import type { BindingRecord, ServiceRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import {
  assertMayShare,
  assertOwn,
  assertShareable,
  assertUsable,
  ownerAsSeenBy,
} from '../../engine/state/sharing.js';
import { DistributedLock } from '../../platform/cluster/distributed-lock.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List, ListQuery } from '../../platform/http/dto.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import { canSee, type Principal } from '../../platform/http/principal.js';
import { NodesRepository } from '../nodes/nodes.repository.js';
import type { NewProfileDto, ProfileDto, ProfileEditDto } from './profiles.dto.js';
import { type ListedProfile, ProfilesRepository } from './profiles.repository.js';

/** Writes go one at a time, since each owner has at most one default. */
@Injectable()
export class ProfilesService {
  constructor(
    private readonly repository: ProfilesRepository,
    private readonly nodes: NodesRepository,
    private readonly owners: OwnerStore,
    private readonly registry: Registry,
    private readonly lock: DistributedLock,
  ) {}

  async list(principal: Principal, query: ListQuery): Promise<List<ProfileDto>> {
    const { items, total } = await this.repository.list(principal, query);
    return { items: items.map((profile) => present(principal, profile)), total };
  }

  async get(principal: Principal, id: string): Promise<ProfileDto> {
    return present(principal, await this.repository.find(principal, id));
  }

  /** One that is made from a node belongs to that node's owner. */
  create(principal: Principal, { fromNodeId, ...fields }: NewProfileDto): Promise<ProfileDto> {
    return this.lock.run('profiles', async () => {
      const node = fromNodeId === undefined ? undefined : await this.nodes.find(principal, fromNodeId);
      const owner = node?.owner ?? (await this.owners.find(principal.userId));
      await this.assertFree(owner.id, fields.name);
      (await this.owners.quotaOf('profiles', owner.id)).take();
      const services = this.servicesOf(node ? this.registry.bindingsOf(node) : []);
      for (const service of services) assertUsable(owner, service, 'fromNodeId');
      if (fields.isShared) assertMayShare(principal, owner);
      if (fields.isShared) for (const service of services) assertShareable(service, 'isShared');
      return this.get(principal, await this.repository.create({ ...fields, ownerId: owner.id }, node));
    });
  }

  update(principal: Principal, id: string, { expected, ...fields }: ProfileEditDto): Promise<ProfileDto> {
    return this.lock.run('profiles', async () => {
      const stored = await this.repository.find(principal, id);
      assertOwn(principal, stored);
      assertUnchanged(present(principal, stored), expected);
      if (fields.name && fields.name !== stored.name) await this.assertFree(stored.owner.id, fields.name);
      if (fields.isShared && !stored.isShared) {
        assertMayShare(principal, stored.owner);
        for (const service of this.servicesOf(stored.bindings)) assertShareable(service, 'isShared');
      }
      await this.repository.update(stored, fields);
      return this.get(principal, id);
    });
  }

  async delete(principal: Principal, id: string, nodeCount: number): Promise<void> {
    assertOwn(principal, await this.repository.find(principal, id));
    await this.repository.delete(id, nodeCount);
  }

  private servicesOf(bindings: BindingRecord[]): ServiceRecord[] {
    return this.registry.services.pick(bindings.map(({ serviceId }) => serviceId));
  }

  private async assertFree(ownerId: string, name: string): Promise<void> {
    if (await this.repository.isTaken(ownerId, name)) throw new Problem('name_taken', { name }, 'name');
  }
}

const present = (principal: Principal, { owner, ...profile }: ListedProfile): ProfileDto => ({
  ...pick(profile, ['id', 'name', 'description', 'isShared', 'nodeCount']),
  ...ownerAsSeenBy(principal, owner),
  isDefault: profile.isDefault && canSee(principal, owner.id),
});
