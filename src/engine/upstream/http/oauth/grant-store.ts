import { Injectable } from '@nestjs/common';
import { DistributedLock } from '../../../../platform/cluster/distributed-lock.js';
import { Batcher } from '../../../../platform/database/batcher.js';
import { Database, type Transaction } from '../../../../platform/database/database.js';
import { withPriority } from '../../../../platform/database/priority-pool.js';
import { Sealer } from '../../../../platform/secrets/sealer.js';
import type { Grant } from './authorization-server.js';

/** A service's id, followed by a node's where that signs in by itself. */
export const grantIdOf = (serviceId: string, nodeId?: string): string =>
  nodeId ? `${serviceId}:${nodeId}` : serviceId;

export function parseGrantId(grantId: string): { serviceId: string; nodeId?: string } {
  const [serviceId = '', nodeId] = grantId.split(':');
  return { serviceId, nodeId };
}

/** The OAuth registrations and tokens, sealed. */
@Injectable()
export class GrantStore {
  /** A refresh token that has rotated exists nowhere else, so it waits here while the database cannot take it. */
  private readonly unsaved = new Map<string, string>();
  private readonly batcher = new Batcher('an OAuth grant', 0, () => this.save());

  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly lock: DistributedLock,
  ) {}

  /**
   * Lets `change` read a grant and save another, while no one else does, in any replica. Two refreshes at once would
   * destroy a grant whose tokens rotate.
   */
  revise<Result>(
    id: string,
    change: (grant: Grant | undefined, save: (grant: Grant) => Promise<void>) => Promise<Result>,
  ): Promise<Result> {
    const save = async (grant: Grant): Promise<void> => {
      this.unsaved.set(id, this.sealer.sealJson(grant));
      await this.batcher.flush();
    };
    return this.lock.run(`grant ${id}`, async () => {
      const sealed =
        this.unsaved.get(id) ?? (await withPriority('callers', async () => this.read(id)))?.grant;
      return change(sealed ? (this.sealer.openJson(sealed) as Grant) : undefined, save);
    });
  }

  /** For a person's sign-in or sign-out, which is stored at once or fails. */
  amend(id: string, fields: Grant): Promise<void> {
    const { serviceId, nodeId } = parseGrantId(id);
    return this.revise(id, async (grant) => {
      await this.batcher.flush();
      await this.database.change(async (transaction, record) => {
        await record({ serviceIds: [serviceId], nodeIds: [nodeId] });
        await write(transaction, id, this.sealer.sealJson({ ...grant, ...fields }));
        this.unsaved.delete(id);
      });
    });
  }

  private read(id: string): Promise<{ grant: string | null } | null> {
    const { serviceId, nodeId } = parseGrantId(id);
    const select = { grant: true } as const;
    return nodeId
      ? this.database.credential.findFirst({ where: { nodeId, serviceId }, select })
      : this.database.service.findUnique({ where: { id: serviceId }, select });
  }

  private async save(): Promise<void> {
    for (const [id, grant] of this.unsaved) {
      await this.database.change((transaction) => write(transaction, id, grant));
      if (this.unsaved.get(id) === grant) this.unsaved.delete(id);
    }
  }
}

function write(transaction: Transaction, id: string, grant: string): Promise<unknown> {
  const { serviceId, nodeId } = parseGrantId(id);
  return nodeId
    ? transaction.$executeRaw`
        INSERT INTO credentials ("nodeId", "serviceId", "grant")
        SELECT nodes.id, services.id, ${grant} FROM nodes, services WHERE nodes.id = ${nodeId} AND services.id = ${serviceId}
        ON CONFLICT ("nodeId", "serviceId") DO UPDATE SET "grant" = excluded."grant", failure = NULL`
    : transaction.service.updateMany({ where: { id: serviceId }, data: { grant } });
}
