import { Body, Controller, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import { Audited } from '../../platform/http/audited.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import {
  type NewNodeDto,
  newNodeSchema,
  type NodeDto,
  type NodeEditDto,
  nodeEditSchema,
  nodeFilterSchema,
  type NodeListDto,
  nodeListSchema,
  type NodeNamesDto,
  nodeNamesSchema,
  type NodeQuery,
  nodeQuerySchema,
  nodeSchema,
} from './nodes.dto.js';
import type { NodeFilter } from './nodes.repository.js';
import { NodesService } from './nodes.service.js';

@Controller('api/mcp-servers')
export class NodesController {
  constructor(private readonly nodes: NodesService) {}

  @Get()
  @Route('node.read', 'List the nodes', nodeListSchema)
  list(
    @Auth() principal: Principal,
    @Query({ schema: nodeQuerySchema }) query: NodeQuery,
  ): Promise<NodeListDto> {
    return this.nodes.list(principal, query);
  }

  @Get('names')
  @Route('node.read', 'List the ids and names of all nodes that match, for a bulk action', nodeNamesSchema)
  names(
    @Auth() principal: Principal,
    @Query({ schema: nodeFilterSchema }) filter: NodeFilter,
  ): Promise<NodeNamesDto> {
    return this.nodes.names(principal, filter);
  }

  @Post()
  @Audited('node.create')
  @Route('node.write', 'Create a node, disabled', nodeSchema, 201)
  create(@Auth() principal: Principal, @Body({ schema: newNodeSchema }) body: NewNodeDto): Promise<NodeDto> {
    return this.nodes.create(principal, body);
  }

  @Get(':id')
  @Route('node.read', 'Get a node', nodeSchema)
  get(@Auth() principal: Principal, @Param('id') id: string): Promise<NodeDto> {
    return this.nodes.get(principal, id);
  }

  @Patch(':id')
  @Audited('node.update')
  @Route('node.write', 'Change a node. Its bindings stay', nodeSchema)
  update(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Body({ schema: nodeEditSchema }) body: NodeEditDto,
  ): Promise<NodeDto> {
    return this.nodes.update(principal, id, body);
  }

  @Delete(':id')
  @Audited('node.delete')
  @Route('node.write', 'Delete a node and its bindings')
  delete(@Auth() principal: Principal, @Param('id') id: string): Promise<void> {
    return this.nodes.delete(principal, id);
  }

  @Post(':id/enable')
  @Audited('node.enable')
  @Route('node.write', 'Connect the node, and keep it connected', nodeSchema)
  enable(@Auth() principal: Principal, @Param('id') id: string): Promise<NodeDto> {
    return this.nodes.setEnabled(principal, id, true);
  }

  @Post(':id/disable')
  @Audited('node.disable')
  @Route('node.write', 'Close its socket at once', nodeSchema)
  disable(@Auth() principal: Principal, @Param('id') id: string): Promise<NodeDto> {
    return this.nodes.setEnabled(principal, id, false);
  }

  @Post(':id/restart')
  @Audited('node.restart')
  @Route('node.write', 'Let its calls finish, then dial again', nodeSchema)
  restart(@Auth() principal: Principal, @Param('id') id: string): Promise<NodeDto> {
    return this.nodes.restart(principal, id);
  }
}
