import { Module } from '@nestjs/common';
import { EndpointMethods } from './endpoint-methods.js';
import { McpSessionManager } from './mcp-session-manager.js';

@Module({
  providers: [EndpointMethods, McpSessionManager],
})
export class SessionsModule {}
