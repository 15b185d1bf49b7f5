import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Announcer } from '../../platform/cluster/announcer.js';
import { addAutomaticBackup } from '../../platform/database/automatic-backups.js';
import { Batcher } from '../../platform/database/batcher.js';
import { digestOf, readConfiguration } from '../../platform/database/configuration.js';
import { Database } from '../../platform/database/database.js';
import { TABLES } from '../../platform/database/tables.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { Settings } from '../../platform/settings/settings.js';
import { DAY_MS } from '../../platform/time.js';

/** A series of edits costs one backup, and a slow board still has it written within a minute. */
const DELAY_MS = 45_000;
const FIRST_DELAY_MS = 1000;

/**
 * On the embedded database, writes a backup at the start and the stop, daily, and after changes. Any change counts, since so many
 * kinds of them take a right away: a deletion, a switch, a role, a profile, an end to sharing.
 */
@Injectable()
export class AutomaticBackupWriter implements OnModuleInit, OnApplicationShutdown {
  /** When the last one of this process was written. */
  writtenAt?: Date;
  private readonly batcher = new Batcher('the automatic backup', DELAY_MS, () => this.save(), DELAY_MS);
  private writtenDigest?: string;

  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly settings: Settings,
    private readonly announcer: Announcer,
  ) {}

  get isFailing(): boolean {
    return this.batcher.isFailing;
  }

  onModuleInit(): void {
    if (this.settings.databaseUrl) return;
    // The backup is written while the database is still awake. One of what a chore has changed must not keep it awake.
    const delayMs = Math.min(DELAY_MS, this.settings.idleMs / 2);
    this.announcer.on((changes) => {
      if (!changes || TABLES.some(({ name }) => changes[name]))
        this.batcher.scheduleChore(this.database.sleep, delayMs);
    });
    setInterval(() => void this.writeNow(), DAY_MS).unref();
    this.batcher.schedule(FIRST_DELAY_MS);
  }

  /** Even with nothing changed, its number shows a database that is rolled back past a logout or a decision. */
  onApplicationShutdown(): Promise<void> {
    this.writtenDigest = undefined;
    return this.flush();
  }

  /** Writes one now, if anything has changed. */
  async flush(): Promise<void> {
    if (!this.settings.databaseUrl) await this.batcher.flush();
  }

  /** Writes one even if nothing has changed. @returns whether that worked */
  writeNow(): Promise<boolean> {
    this.writtenDigest = undefined;
    return this.batcher.flush();
  }

  private async save(): Promise<void> {
    const { pool } = this.database;
    const configuration = await readConfiguration(pool);
    const digest = digestOf(configuration);
    if (digest === this.writtenDigest) return;
    await addAutomaticBackup(this.settings.home, { database: pool, sealer: this.sealer }, configuration);
    this.writtenDigest = digest;
    this.writtenAt = new Date();
  }
}
