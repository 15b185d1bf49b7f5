import { METHOD_NOT_FOUND } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { isRecord, type JsonObject, recordIn } from '../../contracts/json.js';
import { mayUse } from '../../contracts/sharing.js';
import { Problem } from '../../platform/errors/problem.js';
import { isOffered, type NodeRecord, type ServiceRecord } from '../state/records.js';
import { Registry } from '../state/registry.js';
import { isAppOf } from '../toolset/apps.js';
import { Library, type Target } from '../toolset/library.js';
import { Toolsets } from '../toolset/toolsets.js';
import type { CallerOptions } from '../upstream/client.js';
import { Upstream } from '../upstream/upstream.js';

/** Routes a node's prompts, resources and completions to the services that own them. Each method throws a Problem. */
@Injectable()
export class Content {
  constructor(
    private readonly toolsets: Toolsets,
    private readonly upstream: Upstream,
    private readonly registry: Registry,
  ) {}

  libraryOf(node: NodeRecord): Library {
    const served = this.registry.servedBindings(node);
    if (served.every(({ binding }) => !this.isToolsOnly(node, binding.serviceId)))
      return this.toolsets.of(node, 'plain').library;
    return new Library(
      served.map(({ binding, service }) => ({
        service: this.isToolsOnly(node, binding.serviceId) ? withoutLibrary(service) : service,
        isOffered: isOffered(binding, service),
      })),
    );
  }

  /**
   * Rules cover only tools. So a member who has a service only through a profile gets its tools and Apps, and no
   * prompts or resources.
   */
  isToolsOnly({ owner }: NodeRecord, serviceId: string): boolean {
    return !mayUse(owner, this.registry.service(serviceId));
  }

  /** Reads a resource by the service's own URI. */
  async readAt(node: NodeRecord, { serviceId, id }: Target, caller: CallerOptions): Promise<JsonObject> {
    const { tools } = this.registry.service(serviceId).catalog;
    if (this.isToolsOnly(node, serviceId) && !isAppOf(tools, id)) throw new Problem('resource_not_found');
    return this.upstream.ask({ serviceId, node }, 'resources/read', { uri: id }, caller);
  }

  async getPrompt(node: NodeRecord, params: JsonObject, caller: CallerOptions = {}): Promise<JsonObject> {
    const target = this.libraryOf(node).prompt(textIn(params.name));
    if (!target) throw new Problem('prompt_not_found');
    return this.upstream.ask(
      { serviceId: target.serviceId, node },
      'prompts/get',
      { name: target.id, arguments: params.arguments },
      caller,
    );
  }

  async readResource(node: NodeRecord, params: JsonObject, caller: CallerOptions = {}): Promise<JsonObject> {
    const uri = textIn(params.uri);
    let problem: unknown = new Problem('resource_not_found');
    for (const { serviceId, id } of this.libraryOf(node).resource(uri)) {
      try {
        const result = await this.readAt(node, { serviceId, id }, caller);
        const asAsked = (item: unknown): unknown =>
          isRecord(item) && item.uri === id ? { ...item, uri } : item;
        return Array.isArray(result.contents)
          ? { ...result, contents: result.contents.map(asAsked) }
          : result;
      } catch (error) {
        problem = error;
      }
    }
    throw problem;
  }

  async complete(
    node: NodeRecord,
    { ref, argument, context }: JsonObject,
    caller: CallerOptions = {},
  ): Promise<JsonObject> {
    const { type, name, uri } = recordIn(ref);
    const isPrompt = type === 'ref/prompt';
    const target = isPrompt
      ? this.libraryOf(node).prompt(textIn(name))
      : this.libraryOf(node).resource(textIn(uri))[0];
    if (!target || this.isToolsOnly(node, target.serviceId))
      throw new Problem(isPrompt ? 'prompt_not_found' : 'resource_not_found');
    const params = { ref: { type, [isPrompt ? 'name' : 'uri']: target.id }, argument, context };
    return this.upstream
      .ask({ serviceId: target.serviceId, node }, 'completion/complete', params, caller)
      .catch((problem: Problem) => {
        // We offer completion for all services, also for those that have none.
        if (problem.params.rpcCode === METHOD_NOT_FOUND) return { completion: { values: [] } };
        throw problem;
      });
  }
}

const textIn = (value: unknown): string => (typeof value === 'string' ? value : '');

const withoutLibrary = (service: ServiceRecord): ServiceRecord => ({
  ...service,
  catalog: { ...service.catalog, prompts: [], resources: [], resourceTemplates: [], hasResources: false },
});
