import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { FIRST_ADMIN_ID } from '../../contracts/first-admin.js';
import type { RestoreReport } from '../../contracts/restore-report.js';
import { Peers } from '../../platform/cluster/peers.js';
import { type Backup, readBackup } from '../../platform/database/backup-file.js';
import { readConfiguration, rowsOf } from '../../platform/database/configuration.js';
import { Database } from '../../platform/database/database.js';
import { REPORT, reportOn } from '../../platform/database/restore.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Principal } from '../../platform/http/principal.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { Settings } from '../../platform/settings/settings.js';
import { decodeText } from '../../platform/text.js';
import { ConfigLoader } from '../config-files/config-loader.js';
import { AutomaticBackupWriter } from './automatic-backup-writer.js';
import type { BackupStateDto, RestoredDto, UploadDto } from './backup.dto.js';
import { newPrograms } from './new-programs.js';
import { relocate } from './relocate.js';
import { backupOf, countsOf, restoreBackup } from './transfer.js';

@Injectable()
export class BackupService {
  /** Each backup or restore holds the whole configuration in memory several times. */
  private readonly serially = pLimit(1);

  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly settings: Settings,
    private readonly peers: Peers,
    private readonly configLoader: ConfigLoader,
    private readonly automatic: AutomaticBackupWriter,
  ) {}

  async state(): Promise<BackupStateDto> {
    const { writtenAt, isFailing } = this.automatic;
    const stored = await this.database.property.findUnique({ where: { key: REPORT } });
    return {
      automatic: this.settings.databaseUrl
        ? null
        : { writtenAt: writtenAt?.toISOString() ?? null, isFailing },
      report: stored && (JSON.parse(stored.value) as RestoreReport),
    };
  }

  dismissReport(): Promise<void> {
    return this.database.change(async ({ property }, record) => {
      if ((await property.deleteMany({ where: { key: REPORT } })).count) await record();
    });
  }

  make(principal: Principal, passphrase: string): Promise<string> {
    assertLoggedIn(principal);
    return this.serially(async () => {
      const configuration = await readConfiguration(this.database.pool);
      const text = await backupOf({ configuration, createdAt: new Date() }, this.sealer, passphrase);
      await this.database.change((_, record) => record());
      return text;
    });
  }

  /** @param readUpload is called only for someone who may restore, since an upload may be large */
  restore(
    principal: Principal,
    readUpload: () => Promise<UploadDto>,
    isPreview: boolean,
  ): Promise<RestoredDto> {
    assertLoggedIn(principal);
    return this.serially(async () => {
      const backup = await this.open(await readUpload());
      if (!this.settings.allowStdio) await this.assertNoNewProgram(backup);
      const report = isPreview
        ? reportOn(await readConfiguration(this.database.pool), backup, 'asked')
        : await this.replaceWith(backup);
      return { counts: countsOf(backup.configuration), report };
    });
  }

  private async open({ file, passphrase }: UploadDto): Promise<Backup> {
    const backup = await readBackup(decodeText(Buffer.from(await file.arrayBuffer())), {
      passphrase: () => Promise.resolve(passphrase),
      sealer: () => Promise.resolve(this.sealer),
    });
    return { ...backup, configuration: await relocate(backup, this.settings) };
  }

  private async assertNoNewProgram(backup: Backup): Promise<void> {
    const [name] = newPrograms(backup, await readConfiguration(this.database.pool), this.sealer);
    if (name !== undefined) throw new Problem('backup_has_program', { name }, 'file');
  }

  private async replaceWith(backup: Backup): Promise<RestoreReport> {
    // Without any password, only a link that a start prints in the terminal would let anyone in again.
    const admin = rowsOf(backup.configuration, 'users').find(({ id }) => id === FIRST_ADMIN_ID);
    if (admin)
      admin.passwordHash ??= (await this.database.user.findUnique({ where: { id: FIRST_ADMIN_ID } }))
        ?.passwordHash;
    await this.automatic.flush();
    const report = await restoreBackup({ database: this.database, sealer: this.sealer }, backup).finally(
      () => {
        this.peers.assumeAllStale();
        return this.peers.catchUp();
      },
    );
    await this.configLoader.start();
    await this.automatic.flush();
    return report;
  }
}

function assertLoggedIn({ loginId }: Principal): void {
  if (!loginId) throw new Problem('backup_needs_login');
}
