import type { CallToolResult } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { sayFault } from '../reporting/language.js';
import { isRecord, type JsonObject } from '../settings/json.js';
import { limits } from '../settings/limits.js';
import { PreferenceStore } from '../store/preference-store.js';
import { Registry } from '../store/registry.js';
import { isAdapted, routeForApp } from '../toolset/toolset.js';
import { Toolsets } from '../toolset/toolsets.js';
import { ServiceFailure } from '../upstream/failure.js';
import { Upstream } from '../upstream/upstream.js';
import { fitArguments, missingArguments, withFixedArguments } from './arguments.js';
import { type Call, type Ending, failure } from './call.js';

/** Takes a call to the service that owns its tool, and brings back the result or the reason why there is none. */
@Injectable()
export class Router {
  private readonly inFlight = new Map<string, number>();

  constructor(
    private readonly registry: Registry,
    private readonly toolsets: Toolsets,
    private readonly upstream: Upstream,
    private readonly preferences: PreferenceStore,
  ) {}

  async run(call: Call): Promise<Ending> {
    const { t } = this.preferences;
    const { node, view, meta, caller, appOf } = call;
    const name = call.name.slice(0, 100);
    const toolset = this.toolsets.of(node, view);
    const entry = appOf ? routeForApp(toolset, appOf, call.name) : toolset.routes.get(call.name);
    const served = this.registry.servedBindings(node).find(({ service }) => service.id === entry?.serviceId);
    if (!entry || !served)
      return failure(
        'refused',
        t(`The call failed: there is no tool named ${name}.`, `调用失败：没有名为 ${name} 的工具。`),
      );

    const given = isAdapted(view) ? fitArguments(call.arguments, entry.schema) : call.arguments;
    const args = withFixedArguments(given, served.binding.fixedArguments, entry.schema);
    const client = this.upstream.client(entry.serviceId);
    const route = {
      service: served.service,
      tool: entry.original.name,
      arguments: args,
      redact: client.redact,
    };
    const missing = isAdapted(view) ? missingArguments(args, entry.schema).join(', ') : '';
    if (missing)
      return failure(
        'refused',
        t(
          `The call failed, and ${name} was not run. Call it again, adding: ${missing}.`,
          `调用失败，${name} 没有执行。请补充以下参数后重新调用：${missing}。`,
        ),
        route,
      );

    const running = this.inFlight.get(node.id) ?? 0;
    if (running >= limits.callsPerNode) {
      return failure(
        'refused',
        t(
          `The call failed: ${running} calls are already running, which is the limit. Try again shortly.`,
          `调用失败：已有 ${running} 个调用在运行，达到上限。请稍后再试。`,
        ),
        route,
      );
    }
    this.inFlight.set(node.id, running + 1);
    try {
      const params = { name: entry.original.name, arguments: args, _meta: meta };
      const result = await client.request('tools/call', params, {
        ...caller,
        inputSchema: entry.original.inputSchema,
      });
      return {
        outcome: result.isError ? 'error' : 'ok',
        result: withPublicLinks(result, (uri) => toolset.library.publicUri(entry.serviceId, uri)),
        route,
      };
    } catch (error) {
      if (!(error instanceof ServiceFailure)) throw error;
      const doubt =
        error.fate === 'broken' || error.fate === 'abandoned'
          ? t(' The tool may have run.', '工具可能已经执行。')
          : '';
      const ending = failure(
        'failed',
        t(`The call to ${served.service.name} failed. `, `调用服务“${served.service.name}”失败。`) +
          sayFault(t, error.problem) +
          doubt,
        route,
      );
      return { ...ending, isOurText: !('reason' in error.problem.params) };
    } finally {
      const left = (this.inFlight.get(node.id) ?? 1) - 1;
      if (left) this.inFlight.set(node.id, left);
      else this.inFlight.delete(node.id);
    }
  }
}

/** A link in a result must lead back to the service that gave it. Nothing else is touched. */
function withPublicLinks(result: JsonObject, publicUri: (uri: string) => string): CallToolResult {
  if (result.resultType === 'input_required') return result as CallToolResult;
  const relink = (item: unknown): unknown =>
    isRecord(item) && item.type === 'resource_link' && typeof item.uri === 'string'
      ? { ...item, uri: publicUri(item.uri) }
      : item;
  return { ...result, content: [result.content ?? []].flat().map(relink) } as CallToolResult;
}
