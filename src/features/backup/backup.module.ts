import { Module } from '@nestjs/common';
import { SnapshotWriter } from './snapshot-writer.js';

@Module({
  providers: [SnapshotWriter],
})
export class BackupModule {}
