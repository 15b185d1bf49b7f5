import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { Sealer } from '../database/sealer.js';
import { ChangeBus } from './change-bus.js';
import { Turns } from './replicas/turns.js';

/** Each service's OAuth registration and tokens, sealed. */
@Injectable()
export class GrantStore {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly turns: Turns,
    private readonly bus: ChangeBus,
  ) {}

  /**
   * Lets `change` read a grant and save another, while no one else does, in any replica. Two refreshes at once would
   * destroy a grant whose tokens rotate.
   */
  revise<Grant extends object, Result>(
    serviceId: string,
    change: (grant: Grant | undefined, save: (grant: Grant) => Promise<void>) => Promise<Result>,
  ): Promise<Result> {
    const where = { id: serviceId };
    const save = async (grant: Grant): Promise<void> => {
      await this.database.service.updateMany({
        where,
        data: { grant: this.sealer.seal(JSON.stringify(grant)) },
      });
      this.bus.emit('stored');
    };
    return this.turns.take(`grant ${serviceId}`, async () => {
      const row = await this.database.service.findUnique({ where, select: { grant: true } });
      return change(row?.grant ? (JSON.parse(this.sealer.open(row.grant)) as Grant) : undefined, save);
    });
  }
}
