import { Injectable } from '@nestjs/common';
import { Calls } from '../../engine/calls/calls.js';
import { Registry } from '../../engine/state/registry.js';
import { appUriOf } from '../../engine/toolset/apps.js';
import { endpointViewOf, Toolsets } from '../../engine/toolset/toolsets.js';
import { asFunction } from '../../fronts/openai/tool-offer.js';
import { hasPermission, type Principal } from '../../platform/http/principal.js';
import type { CallDto, CallQuery, CallResultDto, FormatQuery, ToolListDto } from './tools.dto.js';

@Injectable()
export class ToolsService {
  constructor(
    private readonly registry: Registry,
    private readonly toolsets: Toolsets,
    private readonly calls: Calls,
  ) {}

  list(principal: Principal, nodeId: string, { format }: FormatQuery): ToolListDto {
    const { tools, entries, tokens } = this.toolsets.of(
      this.registry.visibleNode(principal, nodeId),
      format === 'openai' ? 'chat' : undefined,
    );
    const origins = entries
      .filter(({ leftOut }) => hasPermission(principal, 'node.read') || !leftOut)
      .map(({ tool, serviceId, original, ...entry }) => ({
        name: tool.name,
        serviceId,
        serviceName: this.registry.service(serviceId).name,
        originalName: original.name,
        tokens: entry.tokens,
        leftOut: entry.leftOut,
        appUri: appUriOf(original),
        isReadOnly: original.annotations?.readOnlyHint === true || undefined,
      }));
    return { tools: format === 'openai' ? tools.map(asFunction) : tools, origins, tokens };
  }

  call(
    principal: Principal,
    nodeId: string,
    body: CallDto,
    query: CallQuery,
    signal: AbortSignal,
  ): Promise<CallResultDto> {
    const node = this.registry.visibleNode(principal, nodeId);
    const isOffered = (view?: 'chat'): boolean => this.toolsets.of(node, view).routes.has(body.name);
    const isFunctionName = query.format ? query.format === 'openai' : !isOffered() && isOffered('chat');
    return this.calls.call({
      node,
      front: 'api',
      view: isFunctionName ? 'chat' : endpointViewOf(node),
      ...body,
      caller: { signal },
      frameId: query.as === 'endpoint' ? 0 : undefined,
    });
  }
}
