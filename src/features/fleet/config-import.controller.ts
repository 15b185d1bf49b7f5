import { Body, Controller, Post, Query } from '@nestjs/common';
import { Audited } from '../../platform/http/audited.js';
import { Documented } from '../../platform/http/documented.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import {
  type ServiceImportDto,
  type ServiceImportQuery,
  serviceImportQuerySchema,
  serviceImportSchema,
} from './config-import.dto.js';
import { ConfigImportService } from './config-import.service.js';
import { ImportBody, importText } from './import-body.js';

@Controller('api')
@Documented((swagger) => [swagger.ApiTags('ConfigFile')])
export class ConfigImportController {
  constructor(private readonly importer: ConfigImportService) {}

  @Post('mcp-services/import')
  @Audited('service.import')
  @ImportBody()
  @Route(
    'service.write',
    "Import another program's config, a URL, a command line or a README's text",
    serviceImportSchema,
  )
  // Generated clients know it by this name.
  @Documented((swagger) => [swagger.ApiOperation({ operationId: 'ConfigFileController_import' })])
  import(
    @Auth() principal: Principal,
    @Body() body: unknown,
    @Query({ schema: serviceImportQuerySchema }) query: ServiceImportQuery,
  ): Promise<ServiceImportDto> {
    return this.importer.import(principal, importText(body), query);
  }
}
