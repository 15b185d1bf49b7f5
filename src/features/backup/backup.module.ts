import { Module } from '@nestjs/common';
import { ConfigFilesModule } from '../config-files/config-files.module.js';
import { AutomaticBackupWriter } from './automatic-backup-writer.js';
import { BackupController } from './backup.controller.js';
import { BackupService } from './backup.service.js';

@Module({
  imports: [ConfigFilesModule],
  controllers: [BackupController],
  providers: [AutomaticBackupWriter, BackupService],
})
export class BackupModule {}
