import { Injectable } from '@nestjs/common';
import { DistributedLock } from '../../platform/cluster/distributed-lock.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List, ListQuery } from '../../platform/http/dto.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import type { Principal } from '../../platform/http/principal.js';
import { NodesRepository } from '../nodes/nodes.repository.js';
import type { NewProfileDto, ProfileDto, ProfileEditDto } from './profiles.dto.js';
import { ProfilesRepository } from './profiles.repository.js';

/** Writes go one at a time, since at most one profile is the default. */
@Injectable()
export class ProfilesService {
  constructor(
    private readonly repository: ProfilesRepository,
    private readonly nodes: NodesRepository,
    private readonly lock: DistributedLock,
  ) {}

  list(principal: Principal, query: ListQuery): Promise<List<ProfileDto>> {
    return this.repository.list(principal, query);
  }

  get(principal: Principal, id: string): Promise<ProfileDto> {
    return this.repository.find(principal, id);
  }

  create(principal: Principal, { fromNodeId, ...fields }: NewProfileDto): Promise<ProfileDto> {
    return this.lock.run('profiles', async () => {
      await this.assertFree(fields.name);
      const node = fromNodeId === undefined ? undefined : await this.nodes.find(principal, fromNodeId);
      return this.get(principal, await this.repository.create(fields, node));
    });
  }

  update(principal: Principal, id: string, { expected, ...fields }: ProfileEditDto): Promise<ProfileDto> {
    return this.lock.run('profiles', async () => {
      const stored = await this.get(principal, id);
      assertUnchanged(stored, expected);
      if (fields.name && fields.name !== stored.name) await this.assertFree(fields.name);
      await this.repository.update(id, fields);
      return this.get(principal, id);
    });
  }

  async delete(principal: Principal, id: string, nodeCount: number): Promise<void> {
    await this.get(principal, id);
    await this.repository.delete(id, nodeCount);
  }

  private async assertFree(name: string): Promise<void> {
    if (await this.repository.isTaken(name)) throw new Problem('name_taken', { name }, 'name');
  }
}
