import { All, Controller, Param, Req, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { Request, Response } from 'express';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Requires } from '../../platform/http/route.js';
import { McpHosts } from './mcp-hosts.js';

@Controller('mcp')
@ApiExcludeController()
export class McpController {
  constructor(private readonly hosts: McpHosts) {}

  @All(':id')
  @Requires({ permission: 'tool.call', acceptsQueryKey: true })
  serve(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Req() request: Request,
    @Res() response: Response,
  ): Promise<void> {
    return this.hosts.serve(principal, id, request, response);
  }
}
