import { Injectable } from '@nestjs/common';
import { otherToolsOf } from '../../contracts/home-assistant.js';
import { Database, type Transaction } from '../../platform/database/database.js';
import { Prisma } from '../../platform/database/generated/client.js';
import { Problem } from '../../platform/errors/problem.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { limits } from '../../platform/settings/limits.js';
import { settleBindings } from '../bindings/new-bindings.js';
import type { Catalog, CredentialRecord, Health, Moment, ServiceRecord } from '../state/records.js';
import { Registry } from '../state/registry.js';
import { StorageCap } from '../state/storage-cap.js';
import { toolNamesOf } from '../toolset/name-order.js';
import { ServiceFailure } from './failure.js';

/** What is known of a service no longer holds once it is reached in another way. */
export const UNSYNCED = { syncedAt: null, health: Prisma.DbNull };

type Synced = Pick<ServiceRecord, 'catalog' | 'syncedAt'>;

/** Stores what the engine learns of a service. */
@Injectable()
export class ServiceStore {
  /** By service, what waits for the database to wake. */
  private readonly reworded = new Map<string, Health>();
  private readonly saveReworded = (): Promise<unknown> =>
    Promise.all([...this.reworded].map(([id, health]) => this.saveHealth(id, health)));

  constructor(
    private readonly database: Database,
    private readonly registry: Registry,
    private readonly sealer: Sealer,
    private readonly cap: StorageCap,
  ) {}

  /** Without a catalog, it records only that the stored one was confirmed. @throws ServiceFailure if its owner has no room */
  async saveCatalog(
    id: string,
    catalog: Catalog | undefined,
    before: Synced & Pick<ServiceRecord, 'owner'>,
  ): Promise<void> {
    const save = async (transaction: Transaction): Promise<void> => {
      const data: Prisma.ServiceUpdateManyMutationInput = { syncedAt: new Date() };
      if (catalog) {
        const { _max: newest } = await transaction.binding.aggregate({ _max: { position: true } });
        const others = [...this.registry.services.values()].filter((service) => service.id !== id);
        data.catalog = JSON.stringify(
          withHistory(catalog, before, [newest.position ?? 0, Date.now()], others),
        );
      }
      await transaction.service.updateMany({ where: { id }, data });
      await settleBindings(transaction, this.sealer, id);
    };
    await this.database
      .change((transaction) => this.cap.within(transaction, before.owner.id, () => save(transaction)))
      .catch((error: unknown) => {
        throw error instanceof Problem ? new ServiceFailure(error, 'unsent') : error;
      });
  }

  /** Stores a health of which only the text is new, as with a time in an error. That must not keep the database awake. */
  rewordHealth(id: string, health: Health): Promise<void> {
    this.reworded.set(id, health);
    return this.database.sleep.runChore(this.saveReworded);
  }

  async saveHealth(id: string, health: Health): Promise<void> {
    this.reworded.delete(id);
    await this.database.change(({ service }) => service.updateMany({ where: { id }, data: { health } }));
  }

  async saveTrial(nodeId: string, serviceId: string, trial: CredentialRecord['trial']): Promise<void> {
    await this.database.change(
      (transaction) => transaction.$executeRaw`
      INSERT INTO credentials ("nodeId", "serviceId", failure)
      SELECT nodes.id, services.id, ${trial && JSON.stringify(trial)}::jsonb FROM nodes, services WHERE nodes.id = ${nodeId} AND services.id = ${serviceId}
      ON CONFLICT ("nodeId", "serviceId") DO UPDATE SET failure = excluded.failure`,
    );
  }
}

/** Records when tools came and went, so that a change at the service cannot pass a tool's name to another, or loosen its rules. */
function withHistory(
  catalog: Catalog,
  { catalog: stored, syncedAt }: Synced,
  now: Moment,
  others: Synced[],
): Catalog {
  const [had, has] = [toolNamesOf(stored), toolNamesOf(catalog)];
  const since = new Map(stored.lateTools);
  const gone: Catalog['goneTools'] = [...had]
    .filter((name) => !has.has(name) && others.some((other) => toolNamesOf(other.catalog).has(name)))
    .map((name) => [name, since.get(name) ?? [0, 0], now]);
  for (const name of has) if (had.size > 0 && !had.has(name)) since.set(name, now);
  return {
    ...catalog,
    lateTools: [...since].filter(([name]) => has.has(name)),
    goneTools: [...(stored.goneTools ?? []), ...gone].slice(-limits.catalogEntries),
    otherTools: otherToolsOf(stored, catalog, syncedAt === null),
  };
}
