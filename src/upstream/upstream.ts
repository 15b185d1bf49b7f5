import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import pTimeout from 'p-timeout';
import { Problem } from '../reporting/problem.js';
import { Settings } from '../settings/settings.js';
import { ChangeBus } from '../store/change-bus.js';
import { isInUse } from '../store/records.js';
import { Registry } from '../store/registry.js';
import { ServiceStore } from '../store/service-store.js';
import { ServiceClient } from './service-client.js';
import { ServiceWatch } from './service-watch.js';

const FIRST_CATALOG_WAIT_MS = 3000;

/** Keeps one live client for each service in use, however many nodes bind it. */
@Injectable()
export class Upstream {
  private readonly watches = new Map<string, ServiceWatch>();
  private readonly onChange = (ids: Iterable<string>): void => {
    for (const id of ids) this.reconcile(id);
  };

  constructor(
    private readonly registry: Registry,
    private readonly store: ServiceStore,
    private readonly settings: Settings,
    private readonly bus: ChangeBus,
  ) {}

  start(): void {
    this.bus.on('services', this.onChange);
    this.onChange(this.registry.services.keys());
  }

  async stop(): Promise<void> {
    this.bus.off('services', this.onChange);
    for (const watch of this.watches.values()) watch.stop();
    await Promise.all([...this.watches.values()].map(({ client }) => client.close()));
  }

  client(serviceId: string): ServiceClient {
    return this.watch(serviceId).client;
  }

  sync(serviceId: string): Promise<void> {
    return this.watch(serviceId).sync();
  }

  /** Gives services that were never synced a short while to deliver their first catalog. */
  async firstCatalogs(serviceIds: string[]): Promise<void> {
    const awaited = serviceIds.flatMap((id) => {
      const watch = this.watches.get(id);
      return watch && !watch.service.syncedAt ? [watch.firstCheck] : [];
    });
    if (awaited.length)
      await pTimeout(Promise.all(awaited), { milliseconds: FIRST_CATALOG_WAIT_MS, message: false });
  }

  private watch(serviceId: string): ServiceWatch {
    const watch = this.watches.get(this.registry.service(serviceId).id);
    if (!watch) throw new Problem('service_disabled');
    return watch;
  }

  private reconcile(id: string): void {
    const service = this.registry.services.get(id);
    const wanted = service && isInUse(service) ? service : undefined;
    const watch = this.watches.get(id);
    if (wanted && watch && isDeepStrictEqual(watch.client.definition, wanted.definition)) {
      watch.service = wanted;
      return;
    }
    watch?.stop();
    watch?.client.retire();
    this.watches.delete(id);
    if (!wanted) return;
    const client = new ServiceClient(wanted.definition, this.settings.connectTimeoutMs);
    this.watches.set(id, new ServiceWatch(wanted, client, this.store, this.settings));
  }
}
