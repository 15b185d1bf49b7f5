import { Module } from '@nestjs/common';
import { McpHosts } from './mcp-hosts.js';
import { McpController } from './mcp.controller.js';

@Module({
  controllers: [McpController],
  providers: [McpHosts],
})
export class McpModule {}
