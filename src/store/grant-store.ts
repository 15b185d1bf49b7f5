import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { Sealer } from '../database/sealer.js';

/** Each service's OAuth registration and tokens, sealed. */
@Injectable()
export class GrantStore {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
  ) {}

  async read<Grant>(serviceId: string): Promise<Grant | undefined> {
    const row = await this.database.service.findUnique({ where: { id: serviceId }, select: { grant: true } });
    return row?.grant ? (JSON.parse(this.sealer.open(row.grant)) as Grant) : undefined;
  }

  async write(serviceId: string, grant: object): Promise<void> {
    await this.database.service.updateMany({
      where: { id: serviceId },
      data: { grant: this.sealer.seal(JSON.stringify(grant)) },
    });
  }
}
