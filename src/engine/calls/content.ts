import { METHOD_NOT_FOUND } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { isRecord, type JsonObject } from '../../contracts/json.js';
import { Problem } from '../../platform/errors/problem.js';
import type { NodeRecord } from '../state/records.js';
import type { Library } from '../toolset/library.js';
import { Toolsets } from '../toolset/toolsets.js';
import type { CallerOptions } from '../upstream/driver.js';
import { Upstream } from '../upstream/upstream.js';

/** Routes a node's prompts, resources and completions to the services that own them. Each method throws a Problem. */
@Injectable()
export class Content {
  constructor(
    private readonly toolsets: Toolsets,
    private readonly upstream: Upstream,
  ) {}

  libraryOf(node: NodeRecord): Library {
    return this.toolsets.of(node, 'plain').library;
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
        const result = await this.upstream.ask({ serviceId, node }, 'resources/read', { uri: id }, caller);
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
    const { type, name, uri } = isRecord(ref) ? ref : ({} as JsonObject);
    const isPrompt = type === 'ref/prompt';
    const target = isPrompt
      ? this.libraryOf(node).prompt(textIn(name))
      : this.libraryOf(node).resource(textIn(uri))[0];
    if (!target) throw new Problem(isPrompt ? 'prompt_not_found' : 'resource_not_found');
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
