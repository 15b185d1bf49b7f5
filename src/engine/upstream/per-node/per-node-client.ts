import { EventEmitter } from 'node:events';
import { partition } from 'es-toolkit/array';
import { once } from 'es-toolkit/function';
import { attempt } from 'es-toolkit/util';
import type { JsonObject } from '../../../contracts/json.js';
import { areTrusted } from '../../../contracts/sharing.js';
import { Problem } from '../../../platform/errors/problem.js';
import { log, logError } from '../../../platform/logging/log.js';
import type { Redact } from '../../../platform/secrets/redaction.js';
import type { Sealer } from '../../../platform/secrets/sealer.js';
import { connectionKey, credentialOf, lackingFor } from '../../state/node-values.js';
import type { Catalog, NodeRecord, ServiceRecord } from '../../state/records.js';
import type { Registry } from '../../state/registry.js';
import type { User } from '../../state/sharing.js';
import type { ClientEvents, RequestOptions, ServiceCaller, ServiceClient } from '../driver.js';
import { driverOf } from '../drivers/index.js';
import { ServiceFailure } from '../failure.js';
import type { ServiceStore } from '../service-store.js';
import type { ConnectionPool } from './connection-pool.js';

/** How many nodes are tried in one reading of the catalog. */
const MAX_READERS = 3;

/** No value of a node can cause these, since none stands in a host or a command. */
const OF_THE_SERVICE =
  /^(host_not_found|connection_refused|tls_failed|connect_timeout|proxy_.*|network_(failed|forbidden)|program_forbidden|program_not_started|folder_not_found|variable_missing)$/;

interface Context {
  pool: ConnectionPool;
  registry: Registry;
  store: ServiceStore;
  sealer: Sealer;
  /** @throws Problem */
  createClient(node: NodeRecord): ServiceClient;
}

type Service = Pick<ServiceRecord, 'id' | 'definition'> & { owner: User };

/**
 * The nodes whose values a service's catalog may be read with: first those that bind it, and last those that have failed.
 * Another user's values are not sent to it, and do not decide its tools, unless an admin chooses so for a service of theirs.
 */
export function readersOf(service: Service, registry: Registry): NodeRecord[] {
  const isTrusted = ({ owner }: NodeRecord): boolean => areTrusted(owner, service.owner);
  const chosen = registry.nodes.get(registry.services.get(service.id)?.catalogNodeId ?? '');
  const candidates =
    chosen && (isTrusted(chosen) || service.owner.role === 'admin')
      ? [chosen]
      : new Set([...registry.nodesBoundTo([service.id]), ...registry.nodes.values()].filter(isTrusted));
  const able = [...candidates].filter((node) => lackingFor(node, service).length === 0);
  return partition(able, (node) => !credentialOf(node, service.id)?.failure)
    .flat()
    .slice(0, MAX_READERS);
}

/**
 * Stands for a service whose connections belong to nodes. It keeps none open: `of` gives what a node calls through, and
 * whatever is asked of the service itself goes through the node that its catalog is read with.
 */
export class PerNodeClient extends EventEmitter<ClientEvents> implements ServiceClient {
  readonly mayBeBusy = false;
  /** Each node's own client has redacted what it returns. */
  readonly redact: Redact = (text) => text;
  /** The connection that each node last used. */
  private readonly keys = new Map<string, string>();
  private isReached = false;

  constructor(
    private readonly service: Service & Pick<ServiceRecord, 'name'>,
    private readonly context: Context,
  ) {
    super();
  }

  of(node: NodeRecord): ServiceCaller {
    const key = connectionKey(node, this.service);
    const redactor = once(() => this.context.pool.get(key)?.client.redact ?? this.tryRedactor(node));
    return {
      redact: (text, isIdentifier) => redactor()(text, isIdentifier),
      callTool: (tool, args, options) =>
        this.use(node, true, (client) => client.callTool(tool, args, options)),
      request: (method, params, options) =>
        this.use(node, true, (client) => client.request(method, params, options)),
    };
  }

  /** Closes what these nodes no longer use, since their values have changed or they have gone. */
  review(nodeIds: Iterable<string>): void {
    const left = new Set<string>();
    for (const id of nodeIds) {
      const [key, node] = [this.keys.get(id), this.context.registry.nodes.get(id)];
      if (key && (!node || connectionKey(node, this.service) !== key) && this.keys.delete(id)) left.add(key);
    }
    for (const key of left.size ? this.keys.values() : []) left.delete(key);
    for (const key of left) void this.context.pool.close(key);
  }

  /** Whether the node's present values have been used. */
  hasTried(nodeId: string): boolean {
    return this.keys.has(nodeId);
  }

  async connect(): Promise<void> {}

  async ping(): Promise<void> {}

  /** The resources that it lists to one node may be that person's own, so only those of its Apps are kept. */
  async readCatalog(): Promise<Catalog> {
    const catalog = await this.asReader((client) => client.readCatalog());
    return { ...catalog, resources: catalog.resources.filter(({ uri }) => uri.startsWith('ui://')) };
  }

  callTool(): Promise<never> {
    return Promise.reject(new Error('A call needs its node'));
  }

  request(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject> {
    return this.asReader((client) => client.request(method, params, options));
  }

  /** One node's bad key is no outage of a service whose tools are known. */
  setHealth(problem: Problem | undefined): void {
    const isKnown = this.context.registry.services.get(this.service.id)?.syncedAt;
    if (problem && (!isKnown || OF_THE_SERVICE.test(problem.code)))
      this.emit('health', new Problem(problem.code, { ...problem.params, foundBy: 'check' }));
    else if (this.isReached && !problem) this.emit('health', undefined);
    else this.emit('checked');
  }

  retire(): void {
    void this.close();
  }

  async close(): Promise<void> {
    await Promise.all([...new Set(this.keys.values())].map((key) => this.context.pool.close(key)));
  }

  private async asReader<T>(work: (client: ServiceClient) => Promise<T>): Promise<T> {
    let failure = new ServiceFailure(new Problem('no_node_with_values'), 'unsent');
    for (const node of readersOf(this.service, this.context.registry)) {
      try {
        return await this.use(node, false, work);
      } catch (error) {
        if (!(error instanceof ServiceFailure) || OF_THE_SERVICE.test(error.problem.code)) throw error;
        failure = error;
      }
    }
    throw failure;
  }

  private use<T>(node: NodeRecord, isCall: boolean, work: (client: ServiceClient) => Promise<T>): Promise<T> {
    const key = connectionKey(node, this.service);
    const open = (): { client: ServiceClient; isProgram: boolean } => {
      try {
        return {
          client: this.context.createClient(node),
          isProgram: Boolean(driverOf(this.service.definition).runsProgram),
        };
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        this.record(node.id, key, error);
        throw new ServiceFailure(error, 'unsent');
      }
    };
    this.keys.set(node.id, key);
    return this.context.pool.use(key, open, isCall, async (connection) => {
      try {
        const result = await work(connection.client);
        if (connection.problem !== null) connection.client.setHealth(undefined);
        return result;
      } finally {
        const { problem } = connection;
        if (problem && OF_THE_SERVICE.test(problem.code)) this.reportOutage(problem, isCall);
        else if (problem !== undefined) this.record(node.id, key, problem);
      }
    });
  }

  /** Its catalog is then read until that works, which is how it is seen to be back. */
  private reportOutage(problem: Problem, isFromCall: boolean): void {
    this.isReached = false;
    if (!isFromCall) return;
    this.emit('health', problem);
    this.emit('catalogStale');
  }

  /** Only a change is written, and never on the path of the call. */
  private record(nodeId: string, key: string, problem: Problem | null): void {
    const { registry, store, sealer } = this.context;
    const { id, name } = this.service;
    this.isReached ||= !problem;
    if (!problem && registry.services.get(id)?.health.state !== 'up') this.emit('health', undefined);
    const node = registry.nodes.get(nodeId);
    const stored = node && credentialOf(node, id)?.failure;
    if (!node || (!stored && !problem)) return;
    const failure = problem && { cause: problem.toFault(), digest: sealer.hash(key) };
    if (failure && failure.digest === stored?.digest && failure.cause.message === stored.cause.message)
      return;
    if (problem) log.warn({ service: name, node: node.name }, `Down for this node: ${problem.message}`);
    store.saveFailure(nodeId, id, failure).catch((error) => logError(`Storing the health of ${name}`, error));
  }

  private tryRedactor(node: NodeRecord): Redact {
    return attempt(() => this.context.createClient(node).redact)[1] ?? this.redact;
  }
}
