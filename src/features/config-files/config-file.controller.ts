import { Body, Controller, Get, Post, Query } from '@nestjs/common';
import { Route } from '../../platform/http/conventions.js';
import { ConfigImportService } from '../fleet/config-import.service.js';
import { ImportBody, importText } from '../fleet/import-body.js';
import {
  type ConfigFileDto,
  configFileSchema,
  type ServiceImportDto,
  type ServiceImportQuery,
  serviceImportQuerySchema,
  serviceImportSchema,
} from './config-file.dto.js';
import { ConfigLoader } from './config-loader.js';

@Controller('api')
export class ConfigFileController {
  constructor(
    private readonly files: ConfigLoader,
    private readonly importer: ConfigImportService,
  ) {}

  @Get('config-file')
  @Route("The state of the user's config file", configFileSchema)
  state(): ConfigFileDto {
    const { path, error, config } = this.files.state;
    const problems = (config?.problems ?? []).map((problem) => ({
      entry: problem.field ?? '',
      error: problem.toFault(),
    }));
    return {
      path,
      isEditable: this.files.isEditable,
      error: error?.toFault() ?? null,
      problems,
      ignoredSections: config?.ignoredSections ?? [],
    };
  }

  @Post('mcp-services/import')
  @ImportBody()
  @Route("Import another program's config, or a snippet of one", serviceImportSchema)
  import(
    @Body() body: unknown,
    @Query({ schema: serviceImportQuerySchema }) query: ServiceImportQuery,
  ): Promise<ServiceImportDto> {
    return this.importer.import(importText(body), query);
  }
}
