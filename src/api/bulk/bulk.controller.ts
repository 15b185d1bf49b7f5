import { Body, Controller, Post } from '@nestjs/common';
import { Route } from '../conventions.js';
import { type BulkDto, type BulkResultDto, bulkResultSchema, bulkSchema } from './bulk.dto.js';
import { BulkService } from './bulk.service.js';

@Controller('api/mcp-servers')
export class BulkController {
  constructor(private readonly bulk: BulkService) {}

  @Post('bulk')
  @Route('Act on many nodes, with a result for each', bulkResultSchema)
  apply(@Body({ schema: bulkSchema }) body: BulkDto): Promise<BulkResultDto> {
    return this.bulk.apply(body);
  }
}
