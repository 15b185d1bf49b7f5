import type { CallToolResult } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { isRecord, type JsonObject, withoutNulls } from '../../contracts/json.js';
import { sayFault, type Translate } from '../../contracts/language.js';
import { limits } from '../../platform/settings/limits.js';
import { PreferenceStore } from '../state/preference-store.js';
import { Registry } from '../state/registry.js';
import { explainLeftOut } from '../toolset/left-out.js';
import { isAdapted, routeForApp, type Toolset } from '../toolset/toolset.js';
import { Toolsets } from '../toolset/toolsets.js';
import { ServiceFailure } from '../upstream/failure.js';
import { Upstream } from '../upstream/upstream.js';
import { fitArguments, missingArguments, withFixedArguments } from './arguments.js';
import { type Call, type CallOutcome, failure } from './call.js';
import { InFlight } from './in-flight.js';

/** Takes a call to the service that owns its tool, and brings back the result or the reason why there is none. */
@Injectable()
export class Router {
  readonly inFlight = new InFlight();

  constructor(
    private readonly registry: Registry,
    private readonly toolsets: Toolsets,
    private readonly upstream: Upstream,
    private readonly preferences: PreferenceStore,
  ) {}

  async run(call: Call): Promise<CallOutcome> {
    const { t } = this.preferences;
    const { node, view, meta, caller, appOf } = call;
    const name = call.name.slice(0, 100);
    const toolset = this.toolsets.of(node, view);
    const entry = appOf ? routeForApp(toolset, appOf, call.name) : toolset.routes.get(call.name);
    const served = this.registry.servedBindings(node).find(({ service }) => service.id === entry?.serviceId);
    if (!entry || !served) return this.unknownTool(call, toolset);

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

    if (this.inFlight.on(node.id) >= limits.callsPerNode) {
      return failure(
        'refused',
        t(
          `The call failed: ${limits.callsPerNode} calls are already running, which is the limit. Try again shortly.`,
          `调用失败：已有 ${limits.callsPerNode} 个调用在运行，达到上限。请稍后再试。`,
        ),
        route,
      );
    }

    try {
      const params = { name: route.tool, arguments: args, _meta: meta };
      const options = { ...caller, inputSchema: entry.original.inputSchema };
      const result = await this.inFlight.count(node.id, client.request('tools/call', params, options));
      return {
        outcome: result.isError ? 'error' : 'ok',
        result: withPublicLinks(result, (uri) => toolset.library.publicUri(entry.serviceId, uri)),
        route,
      };
    } catch (error) {
      if (!(error instanceof ServiceFailure)) throw error;
      return failed(error, route, t);
    }
  }

  private unknownTool(call: Call, { entries }: Toolset): CallOutcome {
    const { t } = this.preferences;
    const name = call.name.slice(0, 100);
    const ending = failure(
      'refused',
      t(`The call failed: there is no tool named ${name}.`, `调用失败：没有名为 ${name} 的工具。`),
    );
    const { serviceId, leftOut } = entries.find(({ tool }) => tool.name === call.name) ?? {};
    const served = this.registry.servedBindings(call.node).find(({ service }) => service.id === serviceId);
    return served && leftOut
      ? { ...ending, cause: `${served.service.name}: ${explainLeftOut(leftOut, served.binding, t)}` }
      : ending;
  }
}

function failed(
  { delivery, problem }: ServiceFailure,
  route: NonNullable<CallOutcome['route']>,
  t: Translate,
): CallOutcome {
  const { name } = route.service;
  const doubt =
    delivery === 'broken' || delivery === 'abandoned'
      ? t(' The tool may have run.', '工具可能已经执行。')
      : '';
  const text = t(`The call to ${name} failed. `, `调用服务“${name}”失败。`) + sayFault(t, problem) + doubt;
  return { ...failure('failed', text, route), isOurText: !('reason' in problem.params) };
}

/** A link in a result must lead back to the service that gave it. Apart from nulls, nothing else is touched. */
function withPublicLinks(result: JsonObject, publicUri: (uri: string) => string): CallToolResult {
  if (result.resultType === 'input_required') return result as CallToolResult;
  const relink = (item: unknown): unknown =>
    isRecord(item) && item.type === 'resource_link' && typeof item.uri === 'string'
      ? { ...item, uri: publicUri(item.uri) }
      : item;
  return {
    ...withoutNulls(result),
    content: [result.content ?? []].flat().map((item) => relink(withoutNulls(item))),
  } as CallToolResult;
}
