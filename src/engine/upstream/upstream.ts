import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import pTimeout from 'p-timeout';
import type { JsonObject } from '../../contracts/json.js';
import { Peers } from '../../platform/cluster/peers.js';
import { Problem } from '../../platform/errors/problem.js';
import { Settings } from '../../platform/settings/settings.js';
import { EventBus } from '../state/event-bus.js';
import { type Catalog, isInUse } from '../state/records.js';
import { Registry } from '../state/registry.js';
import { ServiceStore } from '../state/service-store.js';
import type { Definition } from './definition.js';
import { throwCause } from './failure.js';
import { AccessTokens } from './http/oauth/access-tokens.js';
import { usesOAuth } from './http/oauth/authorization-server.js';
import { GrantStore } from './http/oauth/grant-store.js';
import { readCatalog } from './mcp/catalog.js';
import { ServiceClient } from './mcp/mcp-client.js';
import { ServiceMonitor } from './service-monitor.js';

const FIRST_CATALOG_WAIT_MS = 3000;

/** Keeps one live client for each service in use, however many nodes bind it. */
@Injectable()
export class Upstream {
  private readonly watches = new Map<string, ServiceMonitor>();
  private isStopped = false;
  private readonly onChange = (ids: Iterable<string>): void => {
    if (!this.isStopped) for (const id of ids) this.reconcile(id);
  };

  constructor(
    private readonly registry: Registry,
    private readonly store: ServiceStore,
    private readonly grants: GrantStore,
    private readonly settings: Settings,
    private readonly peers: Peers,
    private readonly bus: EventBus,
  ) {
    peers.subscribe('grants', (ids = []) => ids.forEach((id) => this.forgetTokens(id)));
  }

  start(): void {
    this.bus.on('services', this.onChange);
    this.onChange(this.registry.services.keys());
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    for (const watch of this.watches.values()) watch.stop();
    await Promise.all([...this.watches.values()].map(({ client }) => client.close()));
  }

  client(serviceId: string): ServiceClient {
    return this.watch(serviceId).client;
  }

  /** A request other than a call, so it does not matter whether a failed one was delivered. @throws Problem */
  async ask(serviceId: string, ...request: Parameters<ServiceClient['request']>): Promise<JsonObject> {
    return this.client(serviceId)
      .request(...request)
      .catch(throwCause);
  }

  sync(serviceId: string): Promise<void> {
    return this.watch(serviceId).sync();
  }

  announceSignIn(serviceId: string): Promise<void> {
    this.forgetTokens(serviceId);
    return this.peers.publish('grants', [serviceId]);
  }

  /** Reads the catalog of a definition that is not saved, and keeps nothing. `serviceId` lends it a sign-in. */
  async test(definition: Definition, serviceId = ''): Promise<Catalog> {
    const live = this.watches.get(serviceId)?.client;
    const isLive = isDeepStrictEqual(live?.definition, definition);
    const client = this.newClient(serviceId, definition, isLive ? live?.tokens : undefined);
    return readCatalog(client, this.settings.connectTimeoutMs)
      .catch(throwCause)
      .finally(() => client.close());
  }

  /** Gives services that were never synced a short while to deliver their first catalog. */
  async firstCatalogs(serviceIds: string[]): Promise<void> {
    const awaited = serviceIds.flatMap((id) => {
      const watch = this.watches.get(id);
      return watch?.firstCheck && !watch.service.syncedAt ? [watch.firstCheck] : [];
    });
    if (awaited.length)
      await pTimeout(Promise.all(awaited), { milliseconds: FIRST_CATALOG_WAIT_MS, message: false });
  }

  private forgetTokens(serviceId: string): void {
    this.watches.get(serviceId)?.client.tokens?.forget();
  }

  private watch(serviceId: string): ServiceMonitor {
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
    this.watches.set(
      id,
      new ServiceMonitor(wanted, this.newClient(id, wanted.definition), this.store, this.settings),
    );
  }

  private newClient(id: string, definition: Definition, shared?: AccessTokens): ServiceClient {
    const tokens =
      shared ?? (usesOAuth(definition) ? new AccessTokens(id, definition, this.grants) : undefined);
    return new ServiceClient(definition, this.settings.connectTimeoutMs, tokens);
  }
}
