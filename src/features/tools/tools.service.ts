import type { CallToolResult } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import type { JsonObject } from '../../contracts/json.js';
import { translator } from '../../contracts/language.js';
import { applySelect, sourceOf } from '../../engine/calls/answers/select.js';
import { answerSearch } from '../../engine/calls/built-ins/find-tools.js';
import type { Call } from '../../engine/calls/call.js';
import { asEndpoint, asProgram, voiceLimits } from '../../engine/calls/caller.js';
import { Calls } from '../../engine/calls/calls.js';
import { textOfResult } from '../../engine/calls/replies.js';
import type { Ruling } from '../../engine/calls/rules/checks.js';
import { shownArguments } from '../../engine/calls/rules/held-call.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { Registry } from '../../engine/state/registry.js';
import { appUriOf } from '../../engine/toolset/apps.js';
import { endpointViewOf, Toolsets } from '../../engine/toolset/toolsets.js';
import { asFunction } from '../../fronts/openai/tool-offer.js';
import { hasPermission, type Principal } from '../../platform/http/principal.js';
import { clip } from '../../platform/text.js';
import type {
  CallDto,
  CallQuery,
  CallResultDto,
  FormatQuery,
  RulingDto,
  SelectionDto,
  SelectTrialDto,
  ToolListDto,
  ToolQuery,
} from './tools.dto.js';

const SUMMARY_CHARACTERS = 160;

const presentRuling = ({ verdict, rule, text }: Ruling, args?: JsonObject): Omit<RulingDto, 'steps'> => ({
  verdict,
  arguments: args,
  rule,
  reason: verdict === 'refuse' ? text : undefined,
});

@Injectable()
export class ToolsService {
  constructor(
    private readonly registry: Registry,
    private readonly toolsets: Toolsets,
    private readonly calls: Calls,
    private readonly preferences: PreferenceStore,
  ) {}

  list(principal: Principal, nodeId: string, { format, q }: ToolQuery): ToolListDto {
    const node = this.registry.visibleNode(principal, nodeId);
    const toolset = this.toolsets.of(node, format === 'openai' ? 'chat' : undefined);
    const search = q
      ? answerSearch(toolset, q, voiceLimits(node), this.preferences.ofNode(node).t)
      : undefined;
    const tools = search?.found.map(({ tool }) => tool) ?? toolset.tools;
    const listed = new Set(toolset.tools);
    const origins = (search?.found ?? toolset.entries)
      .filter(({ leftOut }) => hasPermission(principal, 'node.read') || !leftOut)
      .map(({ tool, serviceId, original, ...entry }) => ({
        name: tool.name,
        serviceId,
        serviceName: this.registry.service(serviceId).name,
        originalName: original.name,
        isRoutine: entry.isRoutine,
        tokens: entry.tokens,
        isListed: listed.has(tool),
        isPinned: entry.isPinned,
        summary:
          entry.leftOut || listed.has(tool) ? undefined : clip(tool.description ?? '', SUMMARY_CHARACTERS),
        leftOut: entry.leftOut,
        appUri: appUriOf(original),
        isReadOnly: original.annotations?.readOnlyHint === true || undefined,
      }));
    return {
      tools: format === 'openai' ? tools.map(asFunction) : tools,
      origins,
      tokens: toolset.tokens,
      reply: search?.text,
    };
  }

  async call(
    principal: Principal,
    nodeId: string,
    body: CallDto,
    query: CallQuery,
    signal: AbortSignal,
  ): Promise<CallResultDto> {
    return (await this.calls.call(this.callOf(principal, nodeId, body, query, signal))).result;
  }

  async check(principal: Principal, nodeId: string, body: CallDto, query: FormatQuery): Promise<RulingDto> {
    const { args, steps, ...ruling } = await this.calls.dryRun(this.callOf(principal, nodeId, body, query));
    return {
      ...presentRuling(ruling, args),
      steps: steps?.map((step) => ({
        number: step.number,
        tool: step.call.name,
        afterSeconds: step.afterSeconds,
        isKnown: step.isKnown,
        ...presentRuling(step.ruling, shownArguments(step)),
      })),
    };
  }

  async trySelect(
    { userId }: Principal,
    { result: given, select, language }: SelectTrialDto,
  ): Promise<SelectionDto> {
    const result = given as CallToolResult;
    const [source, selected] = await Promise.all([
      sourceOf(userId, result),
      select ? applySelect(userId, result, select, translator(language)) : result,
    ]);
    const { t } = this.preferences.of(userId);
    const whole = textOfResult(result, t);
    const text = typeof selected === 'string' ? whole : textOfResult(selected, t);
    return {
      source,
      text,
      bytesBefore: Buffer.byteLength(whole),
      bytesAfter: Buffer.byteLength(text),
      problem: typeof selected === 'string' ? selected : undefined,
    };
  }

  private callOf(
    principal: Principal,
    nodeId: string,
    body: CallDto,
    { format, as }: Partial<CallQuery>,
    signal?: AbortSignal,
  ): Call {
    const node = this.registry.visibleNode(principal, nodeId);
    const isOffered = (view?: 'chat'): boolean => this.toolsets.of(node, view).routes.has(body.name);
    const isFunctionName = format ? format === 'openai' : !isOffered() && isOffered('chat');
    const view = isFunctionName ? 'chat' : endpointViewOf(node);
    const terms = as === 'endpoint' && !isFunctionName ? asEndpoint(node) : asProgram(view);
    return { node, caller: { front: 'api', ...terms, signal }, ...body };
  }
}
