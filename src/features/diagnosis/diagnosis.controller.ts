import { Controller, Get, Param, Query } from '@nestjs/common';
import { z } from 'zod';
import { LANGUAGES } from '../../contracts/language.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import { DiagnosisService } from './diagnosis.service.js';
import { type Finding, findingSchema } from './findings.js';

const querySchema = z.object({ language: z.enum(LANGUAGES).default('en') });

@Controller('api/mcp-servers/:id')
export class DiagnosisController {
  constructor(private readonly diagnosis: DiagnosisService) {}

  @Get('diagnosis')
  @Route(
    'node.read',
    'Say what keeps a node from working, worst first',
    z.object({ findings: z.array(findingSchema) }),
  )
  diagnose(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Query({ schema: querySchema }) query: z.infer<typeof querySchema>,
  ): Promise<{ findings: Finding[] }> {
    return this.diagnosis.diagnose(principal, id, query.language);
  }
}
