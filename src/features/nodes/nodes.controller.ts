import { Body, Controller, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import { Route } from '../../platform/http/conventions.js';
import {
  type NewNodeDto,
  newNodeSchema,
  type NodeDto,
  type NodeEditDto,
  nodeEditSchema,
  type NodeListDto,
  nodeListSchema,
  type NodeQuery,
  nodeQuerySchema,
  nodeSchema,
} from './nodes.dto.js';
import { NodesService } from './nodes.service.js';

@Controller('api/mcp-servers')
export class NodesController {
  constructor(private readonly nodes: NodesService) {}

  @Get()
  @Route('List the nodes', nodeListSchema)
  list(@Query({ schema: nodeQuerySchema }) query: NodeQuery): NodeListDto {
    return this.nodes.list(query);
  }

  @Post()
  @Route('Create a node, disabled', nodeSchema, 201)
  create(@Body({ schema: newNodeSchema }) body: NewNodeDto): Promise<NodeDto> {
    return this.nodes.create(body);
  }

  @Get(':id')
  @Route('Get a node', nodeSchema)
  get(@Param('id') id: string): NodeDto {
    return this.nodes.get(id);
  }

  @Patch(':id')
  @Route('Change a node. Its bindings stay', nodeSchema)
  update(@Param('id') id: string, @Body({ schema: nodeEditSchema }) body: NodeEditDto): Promise<NodeDto> {
    return this.nodes.update(id, body);
  }

  @Delete(':id')
  @Route('Delete a node and its bindings')
  delete(@Param('id') id: string): Promise<void> {
    return this.nodes.delete(id);
  }

  @Post(':id/enable')
  @Route('Connect the node, and keep it connected', nodeSchema)
  enable(@Param('id') id: string): Promise<NodeDto> {
    return this.nodes.setEnabled(id, true);
  }

  @Post(':id/disable')
  @Route('Close its socket at once', nodeSchema)
  disable(@Param('id') id: string): Promise<NodeDto> {
    return this.nodes.setEnabled(id, false);
  }

  @Post(':id/restart')
  @Route('Let its calls finish, then dial again', nodeSchema)
  restart(@Param('id') id: string): Promise<NodeDto> {
    return this.nodes.restart(id);
  }
}
