import { All, Controller, Param, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Documented } from '../../platform/http/documented.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Requires } from '../../platform/http/route.js';
import { McpService } from './mcp.service.js';

@Controller('mcp')
@Documented((swagger) => [swagger.ApiExcludeController()])
export class McpController {
  constructor(private readonly hosts: McpService) {}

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
