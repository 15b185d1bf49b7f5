import { Injectable } from '@nestjs/common';
import type { BindingRecord } from '../../engine/state/records.js';
import { Problem } from '../../platform/errors/problem.js';
import type { List, ListQuery } from '../../platform/http/dto.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import type { Principal } from '../../platform/http/principal.js';
import { withWarnings } from '../../platform/http/warnings.js';
import { NodesRepository } from '../nodes/nodes.repository.js';
import { ServicesService, unusedFieldWarnings } from '../services/services.service.js';
import type { BindingDto, BindingEditDto, NewBindingDto } from './bindings.dto.js';
import { BindingsRepository } from './bindings.repository.js';

@Injectable()
export class BindingsService {
  constructor(
    private readonly repository: BindingsRepository,
    private readonly nodes: NodesRepository,
    private readonly services: ServicesService,
  ) {}

  async list(principal: Principal, nodeId: string, query: ListQuery): Promise<List<BindingDto>> {
    await this.nodes.find(principal, nodeId);
    const { items, total } = await this.repository.list(nodeId, query);
    return { items: await this.present(principal, items), total };
  }

  async create(principal: Principal, nodeId: string, body: NewBindingDto): Promise<BindingDto> {
    const { bindings } = await this.nodes.find(principal, nodeId);
    const { service, serviceId = '', ...choices } = body;
    const { id, name } = await (service
      ? this.services.create(principal, service)
      : this.services.get(principal, serviceId));
    if (bindings.some((each) => each.serviceId === id))
      throw new Problem('already_bound', { name }, 'serviceId');
    const binding = await this.get(principal, nodeId, await this.repository.create(nodeId, id, choices));
    return withWarnings(binding, unusedFieldWarnings(service ?? {}, binding.service, 'service.'));
  }

  async update(
    principal: Principal,
    nodeId: string,
    id: string,
    { expected, ...body }: BindingEditDto,
  ): Promise<BindingDto> {
    assertUnchanged(await this.find(principal, nodeId, id), expected);
    await this.repository.update(nodeId, id, body);
    return this.get(principal, nodeId, id);
  }

  async delete(principal: Principal, nodeId: string, id: string): Promise<void> {
    await this.find(principal, nodeId, id);
    await this.repository.delete(nodeId, id);
  }

  private async get(principal: Principal, nodeId: string, id: string): Promise<BindingDto> {
    const [binding] = await this.present(principal, [await this.find(principal, nodeId, id)]);
    if (!binding) throw new Problem('binding_not_found');
    return binding;
  }

  private async find(principal: Principal, nodeId: string, id: string): Promise<BindingRecord> {
    const binding = (await this.nodes.find(principal, nodeId)).bindings.find((each) => each.id === id);
    if (!binding) throw new Problem('binding_not_found');
    return binding;
  }

  /** A binding whose service was deleted meanwhile went with it. */
  private async present(principal: Principal, bindings: BindingRecord[]): Promise<BindingDto[]> {
    const ids = bindings.map(({ serviceId }) => serviceId);
    const services = await this.services.getMany(principal, ids);
    return bindings.flatMap((binding) => {
      const service = services.find(({ id }) => id === binding.serviceId);
      return service ? { ...binding, service } : [];
    });
  }
}
