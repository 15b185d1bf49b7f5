import { Injectable } from '@nestjs/common';
import type { List } from '../../platform/http/dto.js';
import { canSee, type Principal } from '../../platform/http/principal.js';
import { NodesRepository } from '../nodes/nodes.repository.js';
import type { AuditEntryDto, AuditQuery, NodeAuditQuery } from './audit.dto.js';
import { AuditRepository } from './audit.repository.js';

@Injectable()
export class AuditService {
  constructor(
    private readonly repository: AuditRepository,
    private readonly nodes: NodesRepository,
  ) {}

  list(query: AuditQuery): Promise<List<AuditEntryDto>> {
    return this.repository.list(query);
  }

  async ofNode(principal: Principal, nodeId: string, query: NodeAuditQuery): Promise<List<AuditEntryDto>> {
    await this.nodes.find(principal, nodeId);
    const { items, total } = await this.repository.ofNode(principal, nodeId, query);
    return { items: items.map((entry) => asSeenBy(principal, entry)), total };
  }
}

const asSeenBy = (principal: Principal, entry: AuditEntryDto): AuditEntryDto => ({
  ...entry,
  ...(principal.role !== 'admin' && { address: null }),
  ...(!canSee(principal, entry.userId ?? '') && {
    userId: null,
    userName: null,
    keyName: null,
    // Those of any other action are about a key or a user.
    fields: /^(node|binding)\./.test(entry.action) ? entry.fields : [],
  }),
});
