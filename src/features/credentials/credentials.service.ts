import { Injectable } from '@nestjs/common';
import { pickBy } from 'es-toolkit/object';
import { credentialOf } from '../../engine/state/node-values.js';
import { DistributedLock } from '../../platform/cluster/distributed-lock.js';
import { Database } from '../../platform/database/database.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import type { Principal } from '../../platform/http/principal.js';
import { MASK, unmaskValues } from '../../platform/secrets/masking.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { NodesRepository } from '../nodes/nodes.repository.js';
import { ServicesRepository } from '../services/services.repository.js';
import type { CredentialsDto, CredentialsEditDto } from './credentials.dto.js';

const present = (values: object): CredentialsDto => ({
  values: Object.fromEntries(Object.keys(values).map((name) => [name, MASK])),
});

/** The secrets that one node has for one service. Its OAuth sign-in is beside them, and has routes of its own. */
@Injectable()
export class CredentialsService {
  constructor(
    private readonly nodes: NodesRepository,
    private readonly services: ServicesRepository,
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly lock: DistributedLock,
  ) {}

  async get(principal: Principal, nodeId: string, serviceId: string): Promise<CredentialsDto> {
    return present(await this.stored(principal, nodeId, serviceId));
  }

  /** An empty value takes its name away. */
  replace(
    principal: Principal,
    nodeId: string,
    serviceId: string,
    { values, expected }: CredentialsEditDto,
  ): Promise<CredentialsDto> {
    return this.lock.run(`credentials ${nodeId}`, async () => {
      const stored = await this.stored(principal, nodeId, serviceId);
      assertUnchanged(present(stored), expected);
      const kept = pickBy(unmaskValues(values, stored, 'values'), Boolean);
      const data = { values: Object.keys(kept).length ? this.sealer.sealJson(kept) : null };
      await this.database.change(async (transaction, record) => {
        await record({ nodeIds: [nodeId], serviceIds: [serviceId] });
        await transaction.credential.upsert({
          where: { nodeId_serviceId: { nodeId, serviceId } },
          create: { nodeId, serviceId, ...data },
          update: data,
        });
      });
      return present(kept);
    });
  }

  private async stored(
    principal: Principal,
    nodeId: string,
    serviceId: string,
  ): Promise<Record<string, string>> {
    const node = await this.nodes.find(principal, nodeId);
    await this.services.findOffered(principal, serviceId);
    return credentialOf(node, serviceId)?.values ?? {};
  }
}
