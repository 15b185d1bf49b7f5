import { Body, Controller, Post, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { Route } from '../../platform/http/conventions.js';
import {
  type ServiceImportDto,
  type ServiceImportQuery,
  serviceImportQuerySchema,
  serviceImportSchema,
} from './config-import.dto.js';
import { ConfigImportService } from './config-import.service.js';
import { ImportBody, importText } from './import-body.js';

@Controller('api')
@ApiTags('ConfigFile')
export class ConfigImportController {
  constructor(private readonly importer: ConfigImportService) {}

  @Post('mcp-services/import')
  @ImportBody()
  // Generated clients know it by this name.
  @ApiOperation({ operationId: 'ConfigFileController_import' })
  @Route("Import another program's config, or a snippet of one", serviceImportSchema)
  import(
    @Body() body: unknown,
    @Query({ schema: serviceImportQuerySchema }) query: ServiceImportQuery,
  ): Promise<ServiceImportDto> {
    return this.importer.import(importText(body), query);
  }
}
