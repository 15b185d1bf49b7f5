import type { CallToolResult } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { log } from '../reporting/log.js';
import { limits } from '../settings/limits.js';
import type { NodeRecord } from '../store/records.js';
import { Registry } from '../store/registry.js';
import { Toolsets } from '../toolset/toolsets.js';
import { ServiceFailure } from '../upstream/failure.js';
import { Upstream } from '../upstream/upstream.js';

export interface Call {
  node: NodeRecord;
  name: string;
  arguments: Record<string, unknown>;
  meta?: Record<string, unknown>;
  signal?: AbortSignal;
}

/** The one path that every tool call takes, from any front. */
@Injectable()
export class Calls {
  private readonly inFlight = new Map<string, number>();

  constructor(
    private readonly registry: Registry,
    private readonly toolsets: Toolsets,
    private readonly upstream: Upstream,
  ) {}

  /** A failure is a result too, whose text says what failed. */
  async call(call: Call): Promise<CallToolResult> {
    const { node, name } = call;
    const started = performance.now();
    const result = await this.route(call);
    const ms = Math.round(performance.now() - started);
    if (result.isError)
      log.warn({ node: node.name, tool: name, ms }, `Call of ${name} failed after ${ms} ms`);
    else log.info({ node: node.name, tool: name, ms }, `Called ${name} in ${ms} ms`);
    return result;
  }

  private async route({ node, name, arguments: args, meta, signal }: Call): Promise<CallToolResult> {
    const route = this.toolsets.of(node).routes.get(name);
    if (!route) return failed(`There is no tool named ${name.slice(0, 100)}.`);
    const running = this.inFlight.get(node.id) ?? 0;
    if (running >= limits.callsPerNode) {
      return failed(
        `${name} was not run: ${limits.callsPerNode} calls are already in flight, which is the limit.`,
      );
    }

    const service = this.registry.service(route.serviceId);
    this.inFlight.set(node.id, running + 1);
    try {
      const params = { name: route.original.name, arguments: args, _meta: meta };
      return {
        content: [],
        ...(await this.upstream
          .client(service.id)
          .request('tools/call', params, { signal, inputSchema: route.original.inputSchema })),
      };
    } catch (error) {
      if (!(error instanceof ServiceFailure)) throw error;
      const doubt = error.fate === 'broken' || error.fate === 'abandoned' ? ' The tool may have run.' : '';
      return failed(`The call to ${service.name} failed. ${error.message}${doubt}`);
    } finally {
      const left = (this.inFlight.get(node.id) ?? 1) - 1;
      if (left) this.inFlight.set(node.id, left);
      else this.inFlight.delete(node.id);
    }
  }
}

const failed = (text: string): CallToolResult => ({ content: [{ type: 'text', text }], isError: true });
