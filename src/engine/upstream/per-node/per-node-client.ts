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
import { connectionKey, credentialOf, lackingFor, takesOwnValues } from '../../state/node-values.js';
import type { Catalog, CredentialRecord, NodeRecord, ServiceRecord } from '../../state/records.js';
import type { Registry } from '../../state/registry.js';
import type { User } from '../../state/sharing.js';
import type { ClientEvents, RequestOptions } from '../client.js';
import { driverOf } from '../driver.js';
import { ServiceFailure } from '../failure.js';
import type { ServiceClient } from '../service-client.js';
import type { ServiceStore } from '../service-store.js';
import type { ConnectionPool } from './connection-pool.js';

/** How many nodes are tried in one reading of the catalog. */
const MAX_READERS = 3;

/** These problems affect every node, since a node's values cannot stand in a host or a command. */
const SERVICE_PROBLEM =
  /^(host_not_found|connection_refused|tls_failed|connect_timeout|proxy_.*|network_(failed|forbidden)|program_forbidden|program_not_started|module_not_.*|script_invalid|folder_not_found|variable_missing)$/;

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
 * Lists the nodes whose values may be used to read a service's catalog. Those that bind it come first, and those that have
 * failed come last. Another user's node is used only if an admin has chosen it for a service of their own.
 */
export function readersOf(service: Service, registry: Registry): NodeRecord[] {
  const isTrusted = ({ owner }: NodeRecord): boolean => areTrusted(owner, service.owner);
  const chosen = registry.nodes.get(registry.services.get(service.id)?.catalogNodeId ?? '');
  const candidates =
    chosen && (isTrusted(chosen) || service.owner.role === 'admin')
      ? [chosen]
      : new Set([...registry.nodesBoundTo([service.id]), ...registry.nodes.values()].filter(isTrusted));
  const able = [...candidates].filter((node) => lackingFor(node, service).length === 0);
  return partition(able, (node) => !credentialOf(node, service.id)?.trial?.cause)
    .flat()
    .slice(0, MAX_READERS);
}

/**
 * The client of a service whose connections belong to nodes, and are kept in the pool. A node calls through `of`.
 * A request that has no node, such as reading the catalog, uses one of `readersOf`.
 */
export class PerNodeClient extends EventEmitter<ClientEvents> {
  /** The key of the connection that each node last used. */
  private readonly keys = new Map<string, string>();
  private isReached = false;

  constructor(
    private readonly service: Service & Pick<ServiceRecord, 'name'>,
    private readonly context: Context,
  ) {
    super();
  }

  of(node: NodeRecord): Pick<ServiceClient, 'redact' | 'callTool' | 'request'> {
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

  /** Closes the connections that these nodes no longer use, because their values have changed or they were deleted. */
  closeUnused(nodeIds: Iterable<string>): void {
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

  /** The resources that a service lists to one node may be private, so only those of its Apps are kept. */
  async readCatalog(): Promise<Catalog> {
    const catalog = await this.asReader((client) => client.readCatalog());
    return { ...catalog, resources: catalog.resources.filter(({ uri }) => uri.startsWith('ui://')) };
  }

  request(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject> {
    return this.asReader((client) => client.request(method, params, options));
  }

  /** One node's bad key is no outage of a service whose tools are known. */
  setHealth(problem: Problem | undefined): void {
    const isKnown = this.context.registry.services.get(this.service.id)?.syncedAt;
    if (problem && (!isKnown || SERVICE_PROBLEM.test(problem.code)))
      this.emit('health', new Problem(problem.code, { ...problem.params, foundBy: 'check' }));
    else if (this.isReached && !problem) this.emit('health', undefined);
    else this.emit('checked');
    this.emit('documentRead', problem?.code.startsWith('document_') ? problem : undefined);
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
        if (!(error instanceof ServiceFailure) || SERVICE_PROBLEM.test(error.problem.code)) throw error;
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
        this.recordResult(node.id, key, error);
        throw new ServiceFailure(error, 'unsent');
      }
    };
    this.keys.set(node.id, key);
    return this.context.pool.use(key, open, isCall ? node.owner : undefined, async (connection) => {
      try {
        const result = await work(connection.client);
        if (connection.problem !== null) connection.client.setHealth(undefined);
        return result;
      } catch (error) {
        if (error instanceof ServiceFailure && error.problem === connection.refusal)
          this.recordRefusal(node, key, error.problem);
        throw error;
      } finally {
        const { problem } = connection;
        if (problem && SERVICE_PROBLEM.test(problem.code)) this.reportOutage(problem, isCall);
        else if (problem !== undefined) this.recordResult(node.id, key, problem);
      }
    });
  }

  /** The monitor then retries reading the catalog, and so notices when the service is back. */
  private reportOutage(problem: Problem, isFromCall: boolean): void {
    this.isReached = false;
    if (!isFromCall) return;
    this.emit('health', problem);
    this.emit('catalogStale');
  }

  /** Some APIs refuse a key with HTTP 200, so a failure that one reports is the node's unless its call before it worked. */
  private recordRefusal(node: NodeRecord, key: string, problem: Problem): void {
    const { registry, sealer } = this.context;
    const { id, definition } = this.service;
    const trial = registry.trialOf(node, this.service);
    // A success is stored only for a node's own values, so the service's health speaks for any other node.
    const hasWorked = trial
      ? !trial.cause && !trial.lastFailure
      : !takesOwnValues(definition) && registry.services.get(id)?.health.state === 'up';
    if (problem.code === 'service_error' && !hasWorked) this.recordResult(node.id, key, problem);
    else this.saveTrial(node.id, { cause: null, lastFailure: problem.toFault(), digest: sealer.hash(key) });
  }

  private recordResult(nodeId: string, key: string, problem: Problem | null): void {
    const { registry, sealer } = this.context;
    const { id, definition } = this.service;
    this.isReached ||= !problem;
    if (!problem && registry.services.get(id)?.health.state !== 'up') this.emit('health', undefined);
    const isKept = problem || takesOwnValues(definition);
    this.saveTrial(nodeId, isKept ? { cause: problem?.toFault() ?? null, digest: sealer.hash(key) } : null);
  }

  /** Only a change is written, and the call does not wait for it. */
  private saveTrial(nodeId: string, trial: CredentialRecord['trial']): void {
    const { registry, store } = this.context;
    const { id, name } = this.service;
    const node = registry.nodes.get(nodeId);
    const stored = node && credentialOf(node, id)?.trial;
    const isSame =
      trial?.digest === stored?.digest &&
      trial?.cause?.message === stored?.cause?.message &&
      trial?.lastFailure?.message === stored?.lastFailure?.message;
    if (!node || isSame) return;
    if (trial?.cause)
      log.warn({ service: name, node: node.name }, `Down for this node: ${trial.cause.message}`);
    store.saveTrial(nodeId, id, trial).catch((error) => logError(`Storing the health of ${name}`, error));
  }

  private tryRedactor(node: NodeRecord): Redact {
    return attempt(() => this.context.createClient(node).redact)[1] ?? ((text) => text);
  }
}
