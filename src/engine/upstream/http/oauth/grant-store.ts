import { Injectable } from '@nestjs/common';
import { DistributedLock } from '../../../../platform/cluster/distributed-lock.js';
import { Batcher } from '../../../../platform/database/batcher.js';
import { Database } from '../../../../platform/database/database.js';
import { Sealer } from '../../../../platform/secrets/sealer.js';
import { EventBus } from '../../../state/event-bus.js';

/** Each service's OAuth registration and tokens, sealed. */
@Injectable()
export class GrantStore {
  /** A refresh token that has rotated exists nowhere else, so it waits here while the database cannot take it. */
  private readonly unsaved = new Map<string, string>();
  private readonly batcher = new Batcher('an OAuth grant', 0, () => this.save());

  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly lock: DistributedLock,
    private readonly bus: EventBus,
  ) {}

  /**
   * Lets `change` read a grant and save another, while no one else does, in any replica. Two refreshes at once would
   * destroy a grant whose tokens rotate.
   */
  revise<Grant extends object, Result>(
    serviceId: string,
    change: (grant: Grant | undefined, save: (grant: Grant) => Promise<void>) => Promise<Result>,
  ): Promise<Result> {
    const save = async (grant: Grant): Promise<void> => {
      this.unsaved.set(serviceId, this.sealer.seal(JSON.stringify(grant)));
      await this.batcher.flush();
    };
    return this.lock.run(`grant ${serviceId}`, async () => {
      const sealed =
        this.unsaved.get(serviceId) ??
        (await this.database.service.findUnique({ where: { id: serviceId }, select: { grant: true } }))
          ?.grant;
      return change(sealed ? (JSON.parse(this.sealer.open(sealed)) as Grant) : undefined, save);
    });
  }

  private async save(): Promise<void> {
    for (const [id, grant] of this.unsaved) {
      await this.database.service.updateMany({ where: { id }, data: { grant } });
      if (this.unsaved.get(id) === grant) this.unsaved.delete(id);
      this.bus.emit('stored');
    }
  }
}
