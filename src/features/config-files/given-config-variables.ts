import { Injectable } from '@nestjs/common';
import { pickBy } from 'es-toolkit/object';
import { PropertyStore } from '../../engine/state/property-store.js';
import { DistributedLock } from '../../platform/cluster/distributed-lock.js';
import { Sealer } from '../../platform/secrets/sealer.js';

/** Values for the config file's variables that were given in the dashboard. They are sealed, and reach no program's environment. */
@Injectable()
export class GivenConfigVariables {
  constructor(
    private readonly properties: PropertyStore,
    private readonly sealer: Sealer,
    private readonly lock: DistributedLock,
  ) {}

  async read(): Promise<Record<string, string>> {
    const sealed = await this.properties.get('variables');
    return sealed ? (this.sealer.openJson(sealed) as Record<string, string>) : {};
  }

  /** Null takes a value away. */
  change(values: Record<string, string | null>): Promise<void> {
    return this.lock.run('variables', async () => {
      const kept = pickBy({ ...(await this.read()), ...values }, Boolean);
      await this.properties.set('variables', this.sealer.sealJson(kept), { isAudited: true });
    });
  }
}
