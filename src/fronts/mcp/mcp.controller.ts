import { All, Controller, Param, Req, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { Request, Response } from 'express';
import { TakesNodeKey } from '../../platform/http/conventions.js';
import { McpHosts } from './mcp-hosts.js';

@Controller('mcp')
@ApiExcludeController()
export class McpController {
  constructor(private readonly hosts: McpHosts) {}

  @All(':id')
  @TakesNodeKey({ alsoInQuery: true })
  serve(@Param('id') id: string, @Req() request: Request, @Res() response: Response): Promise<void> {
    return this.hosts.serve(id, request, response);
  }
}
