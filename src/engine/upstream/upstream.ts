import { Injectable } from '@nestjs/common';
import { omit } from 'es-toolkit/object';
import pTimeout from 'p-timeout';
import type { JsonObject } from '../../contracts/json.js';
import { Peers } from '../../platform/cluster/peers.js';
import { Problem } from '../../platform/errors/problem.js';
import { Settings } from '../../platform/settings/settings.js';
import { systemClock } from '../../platform/time.js';
import { EventBus } from '../state/event-bus.js';
import { type Catalog, connectionOf, type Definition, isInUse, isSameConnection } from '../state/records.js';
import { Registry } from '../state/registry.js';
import { ServiceStore } from '../state/service-store.js';
import type { ClientContext, RequestOptions, ServiceClient } from './driver.js';
import { authorizationServerOf, driverOf } from './drivers/index.js';
import { throwCause } from './failure.js';
import { AccessTokens } from './http/oauth/access-tokens.js';
import { usesOAuth } from './http/oauth/authorization-server.js';
import { GrantStore } from './http/oauth/grant-store.js';
import { ServiceMonitor } from './service-monitor.js';

const FIRST_CATALOG_WAIT_MS = 3000;

interface LiveService {
  client: ServiceClient;
  monitor: ServiceMonitor;
  tokens?: AccessTokens;
  output?: () => string[];
}

interface TestOptions extends Pick<ClientContext, 'onOutput'> {
  /** Lends its sign-in. */
  serviceId?: string;
  signal?: AbortSignal;
}

/** Keeps one live client for each service in use, however many nodes bind it. */
@Injectable()
export class Upstream {
  private readonly live = new Map<string, LiveService>();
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
    for (const { monitor } of this.live.values()) monitor.stop();
    await Promise.all([...this.live.values()].map(({ client }) => client.close()));
  }

  client(serviceId: string): ServiceClient {
    return this.find(serviceId).client;
  }

  /** A request other than a call, so it does not matter whether a failed one was delivered. @throws Problem */
  async ask(
    serviceId: string,
    method: string,
    params: JsonObject,
    options: Partial<RequestOptions>,
  ): Promise<JsonObject> {
    const { timeoutMs } = this.registry.service(serviceId).definition;
    return this.client(serviceId)
      .request(method, params, { timeoutMs, ...options })
      .catch(throwCause);
  }

  sync(serviceId: string): Promise<void> {
    return this.find(serviceId).monitor.sync();
  }

  /** The last lines that its program has printed on this replica. */
  outputOf(serviceId: string): string[] {
    return this.live.get(serviceId)?.output?.() ?? [];
  }

  /** Call this when its stored sign-in has changed. */
  announceSignIn(serviceId: string): Promise<void> {
    this.forgetTokens(serviceId);
    return this.peers.publish('grants', [serviceId]);
  }

  /** Reads the catalog of a definition that is not saved, and keeps nothing. */
  test(definition: Definition, options?: TestOptions): Promise<Omit<Catalog, 'notes'>> {
    return this.withOwnClient(definition, options, async (client) =>
      omit(await client.readCatalog(), ['notes']),
    );
  }

  /** Calls a tool of a definition that is not saved. No node is involved, and so no rule and no log. */
  tryTool(definition: Definition, name: string, args: JsonObject, options: TestOptions): Promise<JsonObject> {
    return this.withOwnClient(definition, options, async (client) => {
      const catalog = await client.readCatalog();
      const tool = catalog.tools.find((each) => each.name === name);
      if (!tool) throw new Problem('tool_not_in_service', { name }, 'tool');
      return client.callTool(tool, args, {
        catalog,
        signal: options.signal,
        timeoutMs: definition.timeoutMs,
      });
    });
  }

  private async withOwnClient<T>(
    definition: Definition,
    { serviceId = '', signal, onOutput }: TestOptions = {},
    use: (client: ServiceClient) => Promise<T>,
  ): Promise<T> {
    const live = this.live.get(serviceId);
    const isLive = live && isSameConnection(live.monitor.service.definition, definition);
    const client = this.createClient(
      definition,
      isLive ? live.tokens : this.createTokens(serviceId, definition),
      onOutput,
    );
    signal?.addEventListener('abort', () => void client.close());
    return use(client)
      .catch(throwCause)
      .finally(() => client.close());
  }

  /** Gives services that were never synced a short while to deliver their first catalog. */
  async firstCatalogs(serviceIds: string[]): Promise<void> {
    const awaited = serviceIds.flatMap((id) => {
      const monitor = this.live.get(id)?.monitor;
      return monitor?.firstCheck && !monitor.service.syncedAt ? [monitor.firstCheck] : [];
    });
    if (awaited.length)
      await pTimeout(Promise.all(awaited), { milliseconds: FIRST_CATALOG_WAIT_MS, message: false });
  }

  private forgetTokens(serviceId: string): void {
    this.live.get(serviceId)?.tokens?.forget();
  }

  private find(serviceId: string): LiveService {
    const live = this.live.get(this.registry.service(serviceId).id);
    if (!live) throw new Problem('service_disabled');
    return live;
  }

  /** A change to what is offered keeps the connection, and with it a program's state. */
  private reconcile(id: string): void {
    const service = this.registry.services.get(id);
    const wanted = service && isInUse(service) ? service : undefined;
    const live = this.live.get(id);
    if (wanted && live && isSameConnection(live.monitor.service.definition, wanted.definition)) {
      live.monitor.service = wanted;
      return;
    }
    live?.monitor.stop();
    live?.client.retire();
    this.live.delete(id);
    if (!wanted) return;
    const tokens = this.createTokens(id, wanted.definition);
    const client = this.createClient(wanted.definition, tokens, (lines) => (started.output = lines));
    const monitor = new ServiceMonitor(wanted, client, this.store, this.settings, systemClock);
    const started: LiveService = { client, monitor, tokens };
    this.live.set(id, started);
  }

  private createTokens(serviceId: string, definition: Definition): AccessTokens | undefined {
    return usesOAuth(definition)
      ? new AccessTokens(serviceId, definition, this.grants, () => authorizationServerOf(definition))
      : undefined;
  }

  private createClient(
    definition: Definition,
    tokens?: AccessTokens,
    onOutput?: ClientContext['onOutput'],
  ): ServiceClient {
    const { connectTimeoutMs } = this.settings;
    const [name] = definition.unsetVariables ?? [];
    const refusal = name ? new Problem('variable_missing', { name }) : undefined;
    return driverOf(definition).createClient(connectionOf(definition), {
      connectTimeoutMs,
      tokens,
      refusal,
      onOutput,
    });
  }
}
