import { Body, Controller, Post, Query } from '@nestjs/common';
import { Audited } from '../../platform/http/audited.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import { encodingOf } from '../../platform/text.js';
import {
  type BulkDto,
  type BulkResultDto,
  bulkResultSchema,
  bulkSchema,
  type NodeImportDto,
  type NodeImportQuery,
  nodeImportQuerySchema,
  nodeImportSchema,
} from './bulk.dto.js';
import { BulkService } from './bulk.service.js';
import { ImportBody, importText, type PreviewQuery, previewQuerySchema } from './import-body.js';
import { NodeImportService } from './node-import.service.js';

@Controller('api/mcp-servers')
export class BulkController {
  constructor(
    private readonly bulk: BulkService,
    private readonly importer: NodeImportService,
  ) {}

  @Post('bulk')
  @Audited('node.bulk')
  @Route('node.write', 'Act on many nodes, with a result for each', bulkResultSchema)
  apply(
    @Auth() principal: Principal,
    @Body({ schema: bulkSchema }) body: BulkDto,
    @Query({ schema: previewQuerySchema }) { preview }: PreviewQuery,
  ): Promise<BulkResultDto> {
    return preview ? this.bulk.preview(principal, body) : this.bulk.apply(principal, body);
  }

  @Post('import')
  @Audited('node.import')
  @ImportBody()
  @Route(
    'node.write',
    'Import lines or a CSV of names and addresses, with a result for each row',
    nodeImportSchema,
  )
  async import(
    @Auth() principal: Principal,
    @Body() body: unknown,
    @Query({ schema: nodeImportQuerySchema }) query: NodeImportQuery,
  ): Promise<NodeImportDto> {
    const encoding = Buffer.isBuffer(body) ? (query.encoding ?? encodingOf(body)) : undefined;
    return { ...(await this.importer.import(principal, importText(body, encoding), query)), encoding };
  }
}
