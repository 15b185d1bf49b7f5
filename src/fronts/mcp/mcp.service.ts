import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { Request, Response } from 'express';
import { McpMethods } from '../../engine/calls/mcp-methods.js';
import { EventBus } from '../../engine/state/event-bus.js';
import { Registry } from '../../engine/state/registry.js';
import { Toolsets } from '../../engine/toolset/toolsets.js';
import type { Principal } from '../../platform/http/principal.js';
import type { McpHosts } from './mcp-hosts.js';

/** Loads the SDK's server when the first host connects. */
@Injectable()
export class McpService implements OnModuleDestroy {
  private hosts?: McpHosts;

  constructor(
    private readonly registry: Registry,
    private readonly toolsets: Toolsets,
    private readonly methods: McpMethods,
    private readonly bus: EventBus,
  ) {}

  async serve(principal: Principal, nodeId: string, request: Request, response: Response): Promise<void> {
    const { McpHosts } = await import('./mcp-hosts.js');
    this.hosts ??= new McpHosts(this.registry, this.toolsets, this.methods, this.bus);
    return this.hosts.serve(principal, nodeId, request, response);
  }

  onModuleDestroy(): void {
    this.hosts?.close();
  }
}
