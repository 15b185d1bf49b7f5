import { Body, Controller, Delete, Get, Post, Query, Req } from '@nestjs/common';
import type { Request } from 'express';
import { z } from 'zod';
import { Audited } from '../../platform/http/audited.js';
import { Documented } from '../../platform/http/documented.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import { type PreviewQuery, previewQuerySchema } from '../fleet/import-body.js';
import {
  type BackupRequestDto,
  backupRequestSchema,
  type BackupStateDto,
  backupStateSchema,
  type RestoredDto,
  restoredSchema,
  uploadSchema,
} from './backup.dto.js';
import { BackupService } from './backup.service.js';
import { readUpload } from './upload.js';

@Controller('api/backup')
export class BackupController {
  constructor(private readonly backups: BackupService) {}

  @Get()
  @Route(
    'backup.read',
    'Get the state of the automatic backups, and what the last restore lost',
    backupStateSchema,
  )
  state(): Promise<BackupStateDto> {
    return this.backups.state();
  }

  @Post()
  @Audited('backup.create')
  @Route('backup.write', 'Download a backup. It needs a login, and takes no key', z.looseObject({}))
  async make(
    @Auth() principal: Principal,
    @Body({ schema: backupRequestSchema }) { passphrase }: BackupRequestDto,
    @Req() { res: response }: Request,
  ): Promise<string> {
    const text = await this.backups.make(principal, passphrase);
    response?.attachment(`switchboard-${new Date().toISOString().slice(0, 10)}.json`);
    return text;
  }

  @Post('restore')
  @Audited('backup.restore')
  @Route(
    'backup.write',
    'Replace all configuration with a backup. It needs a login, and ends it',
    restoredSchema,
  )
  @Documented((swagger) => [
    swagger.ApiConsumes('multipart/form-data'),
    swagger.ApiBody({
      schema: z.toJSONSchema(uploadSchema, { target: 'openapi-3.0', io: 'input' }) as object,
    }),
  ])
  restore(
    @Auth() principal: Principal,
    @Query({ schema: previewQuerySchema }) { preview }: PreviewQuery,
    @Req() request: Request,
  ): Promise<RestoredDto> {
    return this.backups.restore(principal, () => readUpload(request), preview);
  }

  @Delete('report')
  @Audited('backup.dismiss')
  @Route('backup.write', 'Dismiss the report of the last restore')
  dismissReport(): Promise<void> {
    return this.backups.dismissReport();
  }
}
